// Happens-before as C++20 defines it ([intro.races], [atomics.order], [atomics.fences]), by vector
// clocks, and no other order. docs/memory-model.md has the rules for code that is written for x86.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "memory/access.hpp"
#include "memory/shadow.hpp"
#include "program/program.hpp"

namespace refrace {

// A moment of one thread. The first is 1.
using Epoch = std::uint32_t;

class HappensBefore {
 public:
  // For threads 0 to `last`, of which none has yet done anything that another could race with.
  // Without `old_values`, every load reads the newest write.
  void reset(ThreadId last, bool old_values);
  // The slot is the next, or one whose thread has ended. The new thread then carries that one's
  // clock on, which is exact if its parent has joined that one.
  void start_thread(ThreadId thread);
  // What `earlier` has done happens before what `later` does next.
  void order_after(ThreadId later, ThreadId earlier);
  bool is_of_an_earlier_thread(ThreadId slot, Epoch epoch) const {
    return epoch < threads_[slot].first;
  }

  Epoch epoch(ThreadId thread) const { return at(threads_[thread].now)[place(thread, true)]; }
  // Whether an access that `other` made at `epoch` happens before what `thread` does now.
  bool precedes(ThreadId other, Epoch epoch, bool atomic, ThreadId thread) const {
    return epoch <= at(threads_[thread].now)[place(other, atomic)];
  }

  // The thread's last moment before a release fence, or 0.
  Epoch last_release_fence(ThreadId thread) const { return threads_[thread].fence; }

  // An update is both. The access itself comes after the first, and before the second.
  void read(ThreadId thread, const Access& access);
  void write(ThreadId thread, const Access& access);

  void fence(ThreadId thread, Order order);
  void compiler_barrier(ThreadId thread);
  // What any thread has done happens before what any does next.
  void fence_all_threads();
  void release(ThreadId thread, const volatile void* key);
  void acquire(ThreadId thread, const volatile void* key);
  void forget(const volatile void* begin, std::size_t size);

 private:
  // Counts the clocks in `clocks_`. The first is all zero.
  using Clock = std::uint32_t;

  struct Thread {
    Clock now;
    Clock read;     // what its next acquire fence gains
    Clock fenced;   // what its relaxed writes release
    Epoch barrier;  // its last before a compiler barrier
    Epoch fence;
    Epoch first;
  };

  // What the latest writes to some bytes of one granule released. Or a lock, which has no bytes.
  struct Word {
    std::uint32_t next;    // in its granule, or among the unused
    std::uint16_t name;    // its bytes; or more than 255, for a lock
    std::uint8_t current;  // those of its bytes that no write of another shape has since replaced
    std::uint32_t writes;
    std::array<Clock, kWritesKept> released;  // a ring; 0 until there is need of one
  };

  // A clock has two places for each thread, since a volatile store releases the thread's atomic
  // accesses, but its plain ones only up to the last compiler barrier.
  static std::size_t place(ThreadId thread, bool atomic) { return 2 * thread + (atomic ? 1 : 0); }

  Epoch* at(Clock clock) { return &clocks_[std::size_t{clock} * width_]; }
  const Epoch* at(Clock clock) const { return &clocks_[std::size_t{clock} * width_]; }
  void widen();
  Clock new_clock();
  void copy(Clock into, Clock from);
  void join(Clock into, Clock from);
  void tick(ThreadId thread);
  // `first` is that of a granule.
  Word& word(std::uint32_t& first, std::uint16_t name);
  Clock lock(const volatile void* key);
  Clock released(const Word& word, std::uint32_t age) const;
  void join_newest(Clock into, std::uint32_t first, std::uint8_t bytes);

  std::uint32_t width_ = 0;
  std::uint32_t ring_mask_ = 0;
  std::vector<Epoch> clocks_;
  std::uint32_t clocks_used_ = 0;
  std::vector<Thread> threads_;
  Clock scratch_ = 0;
  std::vector<Word> words_;  // the one at 0 ends a list
  std::uint32_t unused_words_ = 0;
  Shadow first_words_;
};

}  // namespace refrace
