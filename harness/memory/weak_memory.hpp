// Which old values a load may see under the C++20 memory model, in the manner of tsan11 (Lidbury
// and Donaldson, POPL 2017): each location keeps its recent writes, and vector clocks say which of
// them a thread has left behind.
//
// Assembly and volatile accesses are also bound by x86-TSO. Each store stays in its thread's buffer
// until it must drain: when another thread reads it, or its own thread fences. It takes with it the
// earlier stores of its thread and of its location. Such a load sees nothing that a drained store
// has replaced.
//
// It never offers a value that those rules forbid. docs/memory-model.md lists the allowed ones that
// it does not offer.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/access.hpp"
#include "program/program.hpp"

namespace refrace {

class WeakMemory {
 public:
  // Including thread 0.
  static constexpr std::size_t kThreads = 7;
  static constexpr std::size_t kMostLocations = 256;

  // The last component counts seq_cst accesses, as if they were one more thread's: a thread that
  // has it at N cannot read behind what the first N of them saw.
  using Clock = std::array<std::uint32_t, kThreads + 1>;

  void reset();
  const Clock& tick(ThreadId thread) {
    ++threads_[thread].now[thread];
    return threads_[thread].now;
  }

  // The values older than `newest` that this load may see, newest first. `newest` is what memory
  // holds.
  const std::vector<Word128>& older_values(ThreadId thread, const Access& load, Word128 newest);
  // Every atomic access, after it has happened. For a load of an old value, `age` is its place,
  // from 1, in the list above.
  void record(ThreadId thread, const Access& access);

  void fence(ThreadId thread, Order order);
  // membarrier(2): a full fence on every thread at once.
  void fence_all_threads();
  void drain(ThreadId thread);
  // All that `other` has done or seen is now in the thread's past.
  void catch_up(ThreadId thread, ThreadId other);
  // Locks and once calls.
  void release(ThreadId thread, const volatile void* address);
  void acquire(ThreadId thread, const volatile void* address);
  // The memory is being used anew, so its old values are gone.
  void forget(const volatile void* begin, std::size_t size);

  // Too many locations: from then on every load saw the newest value.
  bool gave_up() const { return gave_up_; }
  // Whether a load could have seen a value older than those that are kept.
  bool dropped_an_old_value() const { return dropped_an_old_value_; }

 private:
  static constexpr std::size_t kSeqCst = kThreads;

  struct Write {
    Word128 value;
    Clock released;    // what a reader that acquires it gains
    Clock first_seen;  // when each thread wrote or first read it; 0 is never
    Clock drains;      // the stores that leave their buffers before it, or with it
    ThreadId writer;
    bool for_x86;
  };
  struct Location {
    std::uintptr_t address;
    std::uint32_t size;
    bool cut;                   // its oldest writes are gone
    std::vector<Write> writes;  // in modification order
  };
  struct Thread {
    Clock now;
    Clock read;    // what its next acquire fence gains
    Clock fenced;  // what its relaxed writes release
    Clock stored;  // what drains with its last store
  };

  std::span<Location> locations() { return {locations_.data(), location_count_}; }
  Location* find(const Access& access, Word128 newest);
  Clock view(ThreadId thread, Order order) const;
  void see(ThreadId thread, Write& write, Order order);

  std::array<Thread, kThreads> threads_{};
  std::vector<Location> locations_;  // those past the count are kept for their memory
  std::size_t location_count_ = 0;
  std::vector<std::pair<const volatile void*, Clock>> locks_;
  std::vector<Word128> older_;
  Clock seq_cst_fences_{};
  std::uint32_t seq_cst_accesses_ = 0;
  Clock drained_{};
  bool has_mixed_sizes_ = false;  // so locations may overlap
  bool gave_up_ = false;
  bool dropped_an_old_value_ = false;
};

}  // namespace refrace
