#include "proof/step_recorder.hpp"

#include <algorithm>
#include <utility>

#include "program/random.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kSettled = UINT32_MAX;

std::uint64_t bit_of_size(std::size_t size) { return std::uint64_t{1} << mix(size) % 64; }

}  // namespace

void StepRecorder::begin_execution() {
  blocks_.clear();
  writes_.clear();
  with_buffered_stores_ = 0;
  met_x86_ = met_seq_cst_fence_ = met_stale_load_ = allocated_after_free_ = false;
  heap_uses_ = {};
  sizes_freed_ = 0;
}

void StepRecorder::begin_move(ThreadId thread, std::uint32_t place) {
  thread_ = thread;
  place_ = place;
  made_ = {};
  call_has_begun_ = false;
}

Footprint StepRecorder::end_move() {
  made_.begins_call |= call_has_begun_;
  return made_;
}

// It makes no difference when one runs that has neither an act nor a meaning, as most `read`s.
void StepRecorder::end_call(bool is_judged) {
  const bool had_no_act = std::exchange(call_has_begun_, false);
  if (had_no_act && !is_judged) return;
  made_.begins_call |= had_no_act;
  made_.ends_call = true;
}

void StepRecorder::add(const Footprint& more) {
  made_.begins_call |= std::exchange(call_has_begun_, false);
  made_.add(more);
}

void StepRecorder::add(Facility facility, bool writes) {
  made_.begins_call |= std::exchange(call_has_begun_, false);
  made_.add(static_cast<LocationId>(facility), writes);
  met_seq_cst_fence_ |= facility == Facility::SeqCstOrder && writes;
}

void StepRecorder::add(const volatile void* address, std::size_t size, bool writes) {
  made_.begins_call |= std::exchange(call_has_begun_, false);
  table_.add_memory(made_, blocks_, address, size, writes);
}

Footprint StepRecorder::of_write_to(const volatile void* address, std::size_t size) {
  Footprint footprint;
  table_.add_memory(footprint, blocks_, address, size, true);
  return footprint;
}

void StepRecorder::add_freed_blocks(std::size_t size, bool changes) {
  Footprint footprint;
  footprint.add(table_.of_freed_blocks(size), changes);
  add(footprint);
}

void StepRecorder::add_drain_of(ThreadId thread) {
  made_.drains |= (with_buffered_stores_ & mask_of(thread)) != 0;
  with_buffered_stores_ &= ~mask_of(thread);
}

void StepRecorder::add_settled_write(const Access& access) {
  if (only_reads(access.act)) return;
  writes_.push_back({access.address, kSettled, 0, false, true, access.source != Source::Language});
}

// What a read does to the old values that other threads' loads may see. See WeakMemory.
void StepRecorder::add_weak_read(const Access& access) {
  bool newest_is_seq_cst = true;
  bool is_buffered = false;
  bool for_x86 = access.source != Source::Language;
  for (const Write& write : writes_) {
    if (write.address != access.address) continue;
    newest_is_seq_cst = write.is_seq_cst;
    is_buffered |= write.is_buffered && (write.thread != thread_ || write.place == kSettled);
    for_x86 |= write.for_x86;
  }
  made_.drains |= is_buffered;
  made_.sees_buffers |= is_buffered && for_x86 && only_reads(access.act);
  // No later seq_cst load may see less than this one did.
  if (access.order == Order::SeqCst && !newest_is_seq_cst) add(access.address, access.size, true);
}

void StepRecorder::add_atomic(const Access& access, bool with_weak_memory) {
  const bool writes = !only_reads(access.act);
  add(access.address, access.size, writes);
  if (!with_weak_memory) return;
  const bool is_seq_cst = access.order == Order::SeqCst;
  // Accesses of different locations commute in that order, unless a fence comes between them.
  if (is_seq_cst) add(Facility::SeqCstOrder, false);
  if (access.act != Act::Store) add_weak_read(access);
  const bool is_buffered = access.act == Act::Store && !is_seq_cst;
  if (is_buffered) {
    with_buffered_stores_ |= mask_of(thread_);
  } else if (access.act != Act::Load) {
    add_drain();
  }
  const bool for_x86 = access.source != Source::Language;
  if (writes)
    writes_.push_back({access.address, place_, thread_, is_seq_cst, is_buffered, for_x86});
  met_x86_ |= for_x86;
  met_stale_load_ |= access.age != 0;
}

std::uint32_t StepRecorder::needless_old_values(const Access& load, const Past& past) const {
  // Made earlier, it would bind loads that have come between, or pass a fence.
  const bool is_seq_cst = load.order == Order::SeqCst;
  const bool is_x86 = met_x86_ || load.source != Source::Language;
  if ((met_stale_load_ && (is_seq_cst || is_x86)) || (is_seq_cst && met_seq_cst_fence_) ||
      made_.touches_anything()) {
    return 0;
  }
  std::uint32_t needless = 0;
  for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
    if (write->address != load.address) continue;
    if (write->place == kSettled || write->thread == thread_ ||
        past.of_memory[write->thread] > write->place)
      break;
    ++needless;
  }
  return needless;
}

bool StepRecorder::needs_older_value(const Access& load, const Past& past,
                                     std::uint32_t kept) const {
  const std::uint32_t needed_from = std::max(needless_old_values(load, past), kept - 1);
  std::uint32_t age = 0;
  for (auto write = writes_.rbegin(); write != writes_.rend(); ++write) {
    if (write->address != load.address) continue;
    if (write->thread == thread_ && write->place != kSettled) return false;
    if (age++ == needed_from) return true;
  }
  return false;
}

void StepRecorder::allocated(ThreadId thread, const volatile void* block, std::size_t size,
                             bool in_move) {
  blocks_.add(thread, block, size);
  allocated_after_free_ |= (sizes_freed_ & bit_of_size(size)) != 0;
  if (in_move) heap_uses_[thread_].allocated |= bit_of_size(size);
}

void StepRecorder::freed(std::size_t size, bool in_move) {
  sizes_freed_ |= bit_of_size(size);
  if (in_move) heap_uses_[thread_].freed |= bit_of_size(size);
}

bool StepRecorder::heap_could_be_reused() const {
  HeapUse of_others;
  for (const HeapUse& use : heap_uses_) {
    if ((use.allocated & of_others.freed) != 0 || (use.freed & of_others.allocated) != 0)
      return true;
    of_others = {of_others.allocated | use.allocated, of_others.freed | use.freed};
  }
  return allocated_after_free_;
}

}  // namespace refrace
