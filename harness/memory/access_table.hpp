// The accesses of one execution with which a later one could race. None is ever evicted: one goes
// only when a newer one follows it and would race with all that it would.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "memory/happens_before.hpp"
#include "memory/race.hpp"
#include "memory/shadow.hpp"
#include "program/limits.hpp"

namespace refrace {

class AccessTable {
 public:
  explicit AccessTable(const HappensBefore& order) : order_(order) {}

  // Each access keeps up to `stack_depth` return addresses.
  void reset(std::uint32_t stack_depth);
  // The thread's frames lie beneath this.
  void set_stack_top(ThreadId thread, const void* top) { stack_tops_[thread] = top; }
  const void* stack_top(ThreadId thread) const { return stack_tops_[thread]; }

  // Both return whether it races, and race() then says with what.
  bool add(const MemoryUse& use);
  // A write, after which the memory has no past.
  bool free(const MemoryUse& use);
  // Whether another thread has written there. race() then names such a write.
  bool find_other_writer(const MemoryUse& use);
  const Race& race() const { return race_; }
  // Those with a speculative read on one side are none for the three above.
  void count_speculative_races_in(std::uint64_t& count) { speculative_races_ = &count; }
  // The threads with whose writes a speculative read has raced, since this was last asked.
  std::bitset<kThreadSlots> take_writers_met() { return std::exchange(writers_met_, {}); }

  // By the letter of C++20, the decrement in `fence(release); count.fetch_sub(1, relaxed)` races
  // with the last owner's delete, since it comes after the fence. But that owner has read it. So
  // once another thread has met such a write, it and its thread's earlier accesses to that atomic
  // count as made before the fence.
  void note_write_after_fence(const MemoryUse& write, Epoch fence);
  void note_newest_value_met(const MemoryUse& use);

  void forget(const volatile void* begin, std::size_t size);

 private:
  struct Entry {
    std::uint32_t next;  // in its granule, or among the unused
    Epoch epoch;
    Epoch once_met;      // what its epoch then becomes, unless this is 0
    std::uint32_t size;  // of the whole access
    std::uint8_t thread;
    std::uint8_t bytes;
    bool writes;
    bool atomic : 1;
    bool speculative : 1;
  };

  // What is left of an access that is too large to keep by granules, such as a buffer's memset.
  struct Wide {
    std::uintptr_t begin;
    std::uintptr_t end;
    std::uint32_t entry;  // whose `bytes` is 1
  };

  bool add_wide(const MemoryUse& use);
  bool races_with_wide(const MemoryUse& use);
  void forget_wide(std::uintptr_t begin, std::uintptr_t end);
  bool add_in_parts(const MemoryUse& use);
  // Returns false, and does nothing, unless it is plain to see that there is no race.
  bool add_alone(const MemoryUse& use, std::uint32_t& first, std::uint8_t bytes);
  void add_entry(const MemoryUse& use, std::uint32_t& first, std::uint8_t bytes,
                 std::uint32_t same_place);
  bool has_stack_of(std::uint32_t index, const MemoryUse& use) const;
  bool add_part(const MemoryUse& use, std::uintptr_t granule, std::uint8_t bytes);
  bool precedes(const Entry& entry, ThreadId thread) const {
    return order_.precedes(entry.thread, entry.epoch, entry.atomic, thread);
  }
  // For two that race.
  bool excuses(const Entry& entry, const MemoryUse& use) {
    if (!entry.speculative && !use.speculative) return false;
    ++*speculative_races_;
    if (use.speculative) writers_met_.set(entry.thread);
    return true;
  }
  template <class Visit>
  void for_each_entry(const MemoryUse& use, Visit visit);
  void drop(std::uint32_t& link);
  void save_stack(std::uint32_t index, const MemoryUse& use);
  void describe_race(const MemoryUse& use, std::uintptr_t granule, std::uint32_t index);

  const HappensBefore& order_;
  Shadow first_entries_;
  std::vector<Entry> entries_;  // the one at 0 ends a list
  std::uint32_t unused_entries_ = 0;
  std::vector<Wide> wide_;
  bool any_write_after_fence_ = false;
  std::uint32_t stack_depth_ = 0;
  std::vector<void*> stacks_;  // so many for each entry, ended by a null if there are fewer
  std::array<const void*, kThreadSlots> stack_tops_{};
  Race race_{};
  std::uint64_t* speculative_races_ = nullptr;
  std::bitset<kThreadSlots> writers_met_;
};

}  // namespace refrace
