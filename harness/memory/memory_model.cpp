#include "memory/memory_model.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace refrace {

void MemoryModel::begin_concurrency(ThreadId last, Checks checks) {
  constexpr std::uint32_t kShortStack = 4;
  concurrent_ = true;
  ++phases_;
  races_ = checks.races;
  weak_ = checks.weak;
  if (weak_) weak_memory_.reset();
  if (!races_) return;
  order_.reset(last, weak_);
  table_.reset(checks.whole_stacks ? CallStack::kDeepest : kShortStack);
  for (Thread& thread : std::span(threads_).first(last + 1)) {
    thread.ignoring = 0;
    thread.loads = 0;
  }
}

void MemoryModel::start_thread(ThreadId thread) {
  weak_ &= thread < WeakMemory::kThreads;
  threads_[thread] = {};
  if (races_) order_.start_thread(thread);
}

void MemoryModel::order_after(ThreadId later, ThreadId earlier) {
  if (watcher_ != nullptr) watcher_->ordered_after(later, earlier);
  if (weak_) weak_memory_.catch_up(later, earlier);
  if (races_) order_.order_after(later, earlier);
  threads_[later].loads = threads_[earlier].loads = 0;
}

void MemoryModel::use_speculatively(MemoryUse use) {
  use.speculative = use.address != std::exchange(strict_read_, nullptr);
  check(use);
  if (!use.speculative) return;
  // C++ says nothing of what follows a racing read, so no old value is sure to be legal in the
  // loads that validate it. They see all that the writer has.
  const auto writers = table_.take_writers_met();
  for (ThreadId writer = 0; weak_ && writer < WeakMemory::kThreads; ++writer) {
    if (writers[writer]) weak_memory_.catch_up(running_, writer);
  }
}

void MemoryModel::follow_volatile_updates(const Access& access, const MemoryUse& use) {
  Thread& thread = threads_[running_];
  if (access.source != Source::Volatile) {
    thread.loads = 0;
    return;
  }
  const auto loaded =
      std::span(thread.loaded).first(std::min<std::size_t>(thread.loads, thread.loaded.size()));
  const auto earlier = std::ranges::find(loaded, access.address, &Thread::Loaded::address);
  if (access.act == Act::Load) {
    (earlier != loaded.end() ? *earlier : thread.loaded[thread.loads++ % thread.loaded.size()]) = {
        access.address, access.before};
  } else if (earlier != loaded.end()) {
    earlier->address = nullptr;
    if (access.rewrites && earlier->value != access.before && thread.ignoring <= 0 &&
        table_.find_other_writer(use)) {
      Race race = table_.race();
      race.splits_an_update = true;
      on_race_(race);
    }
  }
}

void MemoryModel::check_atomic(const Access& access) {
  const bool writes = !only_reads(access.act);
  const MemoryUse made{access.address, access.size, access.pc, running_, writes, true};
  follow_volatile_updates(access, made);
  if (access.act != Act::Store) order_.read(running_, access);
  if (access.age == 0) table_.note_newest_value_met(made);
  use(made);
  if (const Epoch fence = order_.last_release_fence(running_);
      writes && fence != 0 && !releases(access.order)) {
    table_.note_write_after_fence(made, fence);
  }
  if (writes) order_.write(running_, access);
  if (access.source == Source::Assembly) order_.compiler_barrier(running_);
}

void MemoryModel::atomic(const Access& access) {
  // A `lock` form is more than a seq_cst update: it also orders the relaxed accesses around it.
  const bool locked =
      access.source == Source::Assembly && access.act != Act::Load && access.act != Act::Store;
  if (locked) fence(Order::SeqCst);
  if (weak_) weak_memory_.record(running_, access);
  if (races_) check_atomic(access);
  if (locked) fence(Order::SeqCst);
}

void MemoryModel::freed(const volatile void* block, std::size_t size, void* pc) {
  if (races_ && threads_[running_].ignoring <= 0 &&
      table_.free({block, size, pc, running_, true, false, true})) {
    on_race_(table_.race());
  }
  forget(block, size);
}

void MemoryModel::forget(const volatile void* begin, std::size_t size) {
  if (weak_) weak_memory_.forget(begin, size);
  if (!races_) return;
  table_.forget(begin, size);
  order_.forget(begin, size);
}

void MemoryModel::fence(Order order) {
  if (watcher_ != nullptr && weak_ && order == Order::SeqCst) watcher_->fenced_with_seq_cst();
  if (weak_) weak_memory_.fence(running_, order);
  if (races_ && order != Order::Relaxed) order_.fence(running_, order);
}

void MemoryModel::compiler_barrier() {
  if (races_) order_.compiler_barrier(running_);
}

void MemoryModel::drain_all_threads() {
  if (watcher_ != nullptr) watcher_->reached_all_threads();
  if (weak_) weak_memory_.fence_all_threads();
}

void MemoryModel::fence_all_threads() {
  drain_all_threads();
  if (races_) order_.fence_all_threads();
}

void MemoryModel::drain() {
  if (watcher_ != nullptr && weak_) watcher_->drained();
  if (weak_) weak_memory_.drain(running_);
  compiler_barrier();
}

void MemoryModel::release(const volatile void* key) {
  consult(key, true);
  if (watcher_ != nullptr && weak_) watcher_->drained();
  if (weak_) weak_memory_.release(running_, key);
  if (races_) order_.release(running_, key);
  threads_[running_].loads = 0;
}

void MemoryModel::acquire(const volatile void* key) {
  consult(key, false);
  if (watcher_ != nullptr && weak_) watcher_->drained();
  if (weak_) weak_memory_.acquire(running_, key);
  if (races_) order_.acquire(running_, key);
  threads_[running_].loads = 0;
}

}  // namespace refrace
