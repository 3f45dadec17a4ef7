#include "proof/call_shapes.hpp"

#include "memory/arena.hpp"
#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

enum Deed : std::uint8_t { kReads = 100, kWrites, kAllocates, kFrees };

}  // namespace

void ShapeRecorder::add(std::uint64_t what, const volatile void* address, std::size_t size) {
  auto where = reinterpret_cast<std::uint64_t>(address);
  if (const HeapBlocks::Block* block = blocks().find(address)) {
    where = mix(block->size, where - block->begin);
  }
  CallShape& shape = threads_[this_thread.scheduled->id].shape;
  shape = shape.then({mix(mix(what, size), where), kGoldenGamma});
}

void ShapeRecorder::observed(const Access& access) {
  const bool counts = access.act == Act::FetchAdd || access.act == Act::FetchSub;
  add(mix(static_cast<std::uint64_t>(access.act) << 8 | static_cast<std::uint64_t>(access.order),
          counts ? static_cast<std::uint32_t>(access.after - access.before) : 0),
      access.address, access.size);
  Reduction::observed(access);
}

// The handles themselves are in the arena.
void ShapeRecorder::accessed_plainly(const volatile void* address, std::size_t size, bool writes) {
  if (!is_on_own_stack(address) && !Arena::has(address))
    add(writes ? kWrites : kReads, address, size);
  Reduction::accessed_plainly(address, size, writes);
}

void ShapeRecorder::allocated(const volatile void* block, std::size_t size) {
  add(kAllocates, nullptr, size);
  Reduction::allocated(block, size);
}

void ShapeRecorder::freed(const volatile void* block, std::size_t size) {
  add(kFrees, nullptr, size);
  Reduction::freed(block, size);
}

void ShapeRecorder::call_begins() {
  Thread& thread = threads_[this_thread.scheduled->id];
  if (thread.depth++ == 0) thread.shape = {};
  Reduction::call_begins();
}

void ShapeRecorder::call_ends(bool is_judged) {
  const ScheduledThread& self = *this_thread.scheduled;
  Thread& thread = threads_[self.id];
  if (--thread.depth == 0 && self.id != 0 && self.scheduler->memory().is_concurrent()) {
    sink_(self.id, self.op, thread.shape);
  }
  Reduction::call_ends(is_judged);
}

}  // namespace refrace
