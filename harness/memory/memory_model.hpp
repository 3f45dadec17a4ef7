// What the running thread does to memory goes here, and on to the race check and to weak memory.
// The two share no clock: weak memory adds order to keep to values that are surely legal, and the
// race check must add none.
#pragma once

#include <array>
#include <functional>

#include "memory/access_table.hpp"
#include "memory/happens_before.hpp"
#include "memory/memory_watcher.hpp"
#include "memory/weak_memory.hpp"

namespace refrace {

class MemoryModel {
 public:
  struct Checks {
    bool races = false;
    bool weak = false;
    bool whole_stacks = false;  // for a report; a search needs only enough to tell races apart
  };

  void on_race(std::function<void(const Race&)> handler) { on_race_ = std::move(handler); }

  void set_watcher(MemoryWatcher* watcher) { watcher_ = watcher; }

  // Around the time in which several of the threads 0 to `last` may run. All that comes before it
  // happens before all of it, and that before all that follows, so nothing else need be watched.
  void begin_concurrency(ThreadId last, Checks checks);
  void end_concurrency() { concurrent_ = races_ = weak_ = false; }
  // These two are for that time, once the target has started a thread. See HappensBefore.
  void start_thread(ThreadId thread);
  void order_after(ThreadId later, ThreadId earlier);
  bool is_concurrent() const { return concurrent_; }
  std::uint64_t concurrent_phases() const { return phases_; }
  void set_running(ThreadId thread) { running_ = thread; }
  void set_stack_top(ThreadId thread, const void* top) { table_.set_stack_top(thread, top); }
  const void* stack_top() const { return table_.stack_top(running_); }
  // Code runs whose synchronisation we cannot see, so a race or an old value could be a false one.
  void lose_sight() { races_ = weak_ = false; }

  bool checks_races() const { return races_; }
  bool offers_old_values() const { return weak_; }
  // See WeakMemory.
  const std::vector<Word128>& older_values(const Access& load, Word128 newest) {
    if (watcher_ != nullptr) watcher_->may_read_old_value(load);
    return weak_memory_.older_values(running_, load, newest);
  }
  WeakMemory::Clock tick() { return weak_ ? weak_memory_.tick(running_) : WeakMemory::Clock{}; }
  // Since concurrency last began, with weak memory.
  bool met_too_many_locations() const { return weak_memory_.gave_up(); }
  bool dropped_an_old_value() const { return weak_memory_.dropped_an_old_value(); }

  // After it has happened.
  void atomic(const Access& access);
  void plain(const volatile void* address, std::size_t size, bool writes, void* pc) {
    if (watcher_ != nullptr) [[unlikely]]
      watcher_->accessed_plainly(address, size, writes);
    if (races_) use({address, size, pc, running_, writes, false});
  }
  // A primitive's use of its own memory, which orders nothing and races only with a plain access.
  // It goes after the acquire, and before the release.
  void touch(const volatile void* address, std::size_t size, bool writes, void* pc) {
    if (watcher_ != nullptr) watcher_->used(address, size, writes);
    if (races_) use({address, size, pc, running_, writes, true});
  }
  // A primitive's use of state that is known by this address, and is no access of the target's.
  void consult(const volatile void* key, bool changes) const {
    if (watcher_ != nullptr && key != nullptr) watcher_->used(key, 1, changes);
  }
  void freed(const volatile void* block, std::size_t size, void* pc);
  // The memory is being used anew.
  void forget(const volatile void* begin, std::size_t size);

  void fence(Order order);
  void compiler_barrier();
  // membarrier(2), and what stands in for it.
  void fence_all_threads();
  // What any thread has stored becomes visible, but nothing happens before anything.
  void drain_all_threads();
  // Empties the thread's x86 store buffer, as any locked instruction does.
  void drain();
  // Each release of a key happens before each later acquire of it. Both drain.
  void release(const volatile void* key);
  void acquire(const volatile void* key);

  // While the sum is above 0, the thread's accesses race with nothing.
  void ignore_accesses(int delta) { threads_[running_].ignoring += delta; }

  // For `speculative_reads`: from now on a read that races is only counted.
  void excuse_reads(std::uint64_t& count) {
    speculates_ = true;
    table_.count_speculative_races_in(count);
  }
  // Whether this plain read would be excused, and another thread can reach its memory.
  bool may_speculate(const volatile void* address) const {
    const void* const here = __builtin_frame_address(0);
    return speculates_ && address != strict_read_ && (address < here || address >= stack_top());
  }
  // The next read there is one of an Item or a Payload, which has no such excuse.
  void expect_strict_read(const volatile void* address) { strict_read_ = address; }

 private:
  struct Thread {
    struct Loaded {
      const volatile void* address;
      Word128 value;
    };

    int ignoring;
    // Its latest volatile loads, if it has not synchronised since: an `n++` may be under way.
    std::array<Loaded, 4> loaded;
    std::uint32_t loads;
  };

  void use(const MemoryUse& use) {
    if (speculates_ && !use.writes) [[unlikely]]
      return use_speculatively(use);
    check(use);
  }
  void check(const MemoryUse& use) {
    if (threads_[running_].ignoring <= 0 && table_.add(use)) on_race_(table_.race());
  }
  void use_speculatively(MemoryUse use);
  void check_atomic(const Access& access);
  void follow_volatile_updates(const Access& access, const MemoryUse& use);

  std::function<void(const Race&)> on_race_;
  MemoryWatcher* watcher_ = nullptr;
  ThreadId running_ = 0;
  std::uint64_t phases_ = 0;
  bool concurrent_ = false;
  bool races_ = false;
  bool weak_ = false;
  bool speculates_ = false;
  const volatile void* strict_read_ = nullptr;
  std::array<Thread, kThreadSlots> threads_{};
  HappensBefore order_;
  AccessTable table_{order_};
  WeakMemory weak_memory_;
};

}  // namespace refrace
