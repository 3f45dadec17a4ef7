#include "hooks/steady_heap.hpp"

#include <algorithm>
#include <cstring>

#include "hooks/process.hpp"
#include "sched/scheduler.hpp"

namespace refrace {

void* SteadyHeap::allocate(ThreadId thread, const Shape& shape, Allocate really_allocate) {
  constexpr std::size_t kLargestBlock = 16 << 10;
  constexpr std::size_t kMostBlocks = 8192;
  // As ASan fills a new block.
  constexpr int kFill = 0xbe;
  constexpr std::size_t kMostFilled = 4096;
  if (shape.size == 0 || shape.size > kLargestBlock)
    return really_allocate(shape.size, shape.alignment);
  const std::uint64_t run = Scheduler::runs_begun();
  Lane& lane = lanes_[{thread, reinterpret_cast<std::uintptr_t>(shape.really_free), shape.size,
                       shape.alignment}];
  if (std::exchange(lane.run, run) != run) lane.used = 0;
  if (lane.used == lane.blocks.size()) {
    if (entries_.size() >= kMostBlocks) return really_allocate(shape.size, shape.alignment);
    lane.blocks.push_back(nullptr);
  }
  void*& block = lane.blocks[lane.used++];
  if (const auto found = entries_.find(block); found != entries_.end()) {
    Entry& entry = found->second;
    if (entry.is_free && entry.shape == shape && entry.run != run) {
      entry = {shape, run, false};
      sanitizer::unpoison(block, shape.size);
      std::memset(block, kFill, std::min(shape.size, kMostFilled));
      count_allocation(block, shape.size);
      return block;
    }
    // The target has kept it.
    if (!entry.is_free && entry.run != run) entries_.erase(found);
  }
  void* const fresh = really_allocate(shape.size, shape.alignment);
  if (fresh != nullptr) entries_[fresh] = {shape, run, false};
  return block = fresh;
}

bool SteadyHeap::take_back(void* block, const Shape& shape) {
  const auto found = entries_.find(block);
  if (found == entries_.end()) return false;
  Entry& entry = found->second;
  if (entry.is_free || entry.run != Scheduler::runs_begun() ||
      entry.shape != Shape{shape.really_free, shape.size != 0 ? shape.size : entry.shape.size,
                           shape.alignment}) {
    return false;
  }
  entry.is_free = true;
  const std::size_t size = entry.shape.size;
  count_free(block, size);
  sanitizer::poison(block, size);
  return true;
}

bool SteadyHeap::forget(const volatile void* block) {
  const auto found = entries_.find(block);
  if (found == entries_.end()) return false;
  const bool was_free = found->second.is_free;
  entries_.erase(found);
  return was_free;
}

}  // namespace refrace
