#include "memory/access_table.hpp"

#include <algorithm>
#include <utility>

#include "memory/frames.hpp"

namespace refrace {

void AccessTable::reset(std::uint32_t stack_depth) {
  first_entries_.clear();
  entries_.resize(1);
  wide_.clear();
  unused_entries_ = 0;
  any_write_after_fence_ = false;
  stack_depth_ = stack_depth;
}

void AccessTable::drop(std::uint32_t& link) {
  const std::uint32_t index = std::exchange(link, entries_[link].next);
  entries_[index].next = std::exchange(unused_entries_, index);
}

void AccessTable::save_stack(std::uint32_t index, const MemoryUse& use) {
  const std::size_t first = std::size_t{index} * stack_depth_;
  if (first + stack_depth_ > stacks_.size()) stacks_.resize(2 * (first + stack_depth_));
  stacks_[first] = use.pc;
  walk_frames(use.pc, stack_tops_[use.thread], {&stacks_[first + 1], stack_depth_ - 1});
}

void AccessTable::describe_race(const MemoryUse& use, std::uintptr_t granule, std::uint32_t index) {
  const Entry& entry = entries_[index];
  void* const* stack = &stacks_[std::size_t{index} * stack_depth_];
  race_ = {.later = use,
           .earlier = {.address = reinterpret_cast<void*>(granule + __builtin_ctz(entry.bytes)),
                       .size = entry.size,
                       .pc = stack[0],
                       .thread = entry.thread,
                       .writes = entry.writes,
                       .atomic = entry.atomic}};
  race_.earlier_thread_is_gone = order_.is_of_an_earlier_thread(entry.thread, entry.epoch);
  race_.earlier_stack.depth = std::find(stack, stack + stack_depth_, nullptr) - stack;
  std::copy_n(stack, race_.earlier_stack.depth, race_.earlier_stack.return_addresses.begin());
}

// A loop comes by again and again. Its callers are looked up anew only for a report.
bool AccessTable::has_stack_of(std::uint32_t index, const MemoryUse& use) const {
  return stack_depth_ < CallStack::kDeepest && stacks_[std::size_t{index} * stack_depth_] == use.pc;
}

// The unused entry `same_place`, unless that is 0, has the right stack already.
[[gnu::always_inline]] inline void AccessTable::add_entry(const MemoryUse& use,
                                                          std::uint32_t& first, std::uint8_t bytes,
                                                          std::uint32_t same_place) {
  std::uint32_t index = unused_entries_;
  if (index != 0) {
    unused_entries_ = entries_[index].next;
  } else {
    index = entries_.size();
    entries_.emplace_back();
  }
  entries_[index] = {std::exchange(first, index),
                     order_.epoch(use.thread),
                     0,
                     static_cast<std::uint32_t>(use.size),
                     static_cast<std::uint8_t>(use.thread),
                     bytes,
                     use.writes,
                     use.atomic,
                     use.speculative};
  if (index != same_place) save_stack(index, use);
}

// Most accesses are the first to their granule, or follow only their own thread's of the same
// shape.
[[gnu::always_inline]] inline bool AccessTable::add_alone(const MemoryUse& use,
                                                          std::uint32_t& first,
                                                          std::uint8_t bytes) {
  if (first == 0) {
    add_entry(use, first, bytes, 0);
    return true;
  }
  Entry& entry = entries_[first];
  if (entry.next != 0 || entry.thread != use.thread || entry.bytes != bytes || entry.atomic ||
      entry.speculative || use.atomic || use.speculative) {
    return false;
  }
  const Epoch now = order_.epoch(use.thread);
  if (entry.writes >= use.writes && entry.epoch == now) return true;
  if (entry.writes > use.writes) return false;
  entry.epoch = now;
  entry.size = use.size;
  entry.writes = use.writes;
  if (!has_stack_of(first, use)) save_stack(first, use);
  return true;
}

[[gnu::always_inline]] inline bool AccessTable::add_part(const MemoryUse& use,
                                                         std::uintptr_t granule,
                                                         std::uint8_t bytes) {
  std::uint32_t& first = first_entries_[granule];
  if (add_alone(use, first, bytes)) return false;
  const Epoch now = order_.epoch(use.thread);
  bool races = false;
  bool stood_for = false;
  std::uint32_t same_place = 0;
  for (std::uint32_t* link = &first; *link != 0;) {
    Entry& entry = entries_[*link];
    if ((entry.bytes & bytes) == 0) {
      link = &entry.next;
      continue;
    }
    if (entry.thread == use.thread && entry.epoch == now && entry.once_met == 0 &&
        (bytes & ~entry.bytes) == 0 && entry.writes >= use.writes && entry.atomic <= use.atomic &&
        entry.speculative <= use.speculative) {
      stood_for = true;
    } else if (entry.thread != use.thread && !precedes(entry, use.thread)) {
      if ((entry.writes || use.writes) && !(entry.atomic && use.atomic) && !excuses(entry, use)) {
        describe_race(use, granule, *link);
        races = true;
      }
    } else if ((entry.bytes & ~bytes) == 0 && use.writes >= entry.writes &&
               use.speculative <= entry.speculative &&
               (!use.atomic || (entry.atomic && entry.thread == use.thread))) {
      if (has_stack_of(*link, use)) same_place = *link;
      drop(*link);
      continue;
    }
    link = &entry.next;
  }
  if (!stood_for) add_entry(use, first, bytes, same_place);
  return races;
}

bool AccessTable::add(const MemoryUse& use) {
  const auto address = reinterpret_cast<std::uintptr_t>(use.address);
  const std::uintptr_t offset = address % kGranule;
  if (use.size == 0 || use.size > kGranule - offset || !wide_.empty()) return add_in_parts(use);
  return add_part(use, address - offset, ((1U << use.size) - 1) << offset);
}

[[gnu::noinline]] bool AccessTable::add_in_parts(const MemoryUse& use) {
  constexpr std::size_t kWideBytes = std::size_t{32} << 10;
  // Every access looks through them all.
  constexpr std::size_t kMostWide = 256;
  bool races = !wide_.empty() && races_with_wide(use);
  if (use.size >= kWideBytes && !use.atomic && wide_.size() < kMostWide) [[unlikely]] {
    return add_wide(use) || races;
  }
  for_each_granule(
      reinterpret_cast<std::uintptr_t>(use.address), use.size,
      [&](std::uintptr_t granule, std::uint8_t bytes) { races |= add_part(use, granule, bytes); });
  return races;
}

bool AccessTable::free(const MemoryUse& use) {
  bool races = races_with_wide(use);
  first_entries_.for_each_set(
      reinterpret_cast<std::uintptr_t>(use.address), use.size,
      [&](std::uintptr_t granule, std::uint32_t& first) {
        for (; first != 0; drop(first)) {
          if (races || precedes(entries_[first], use.thread) || excuses(entries_[first], use)) {
            continue;
          }
          describe_race(use, granule, first);
          races = true;
        }
      });
  return races;
}

template <class Visit>
void AccessTable::for_each_entry(const MemoryUse& use, Visit visit) {
  for_each_granule(reinterpret_cast<std::uintptr_t>(use.address), use.size,
                   [&](std::uintptr_t granule, std::uint8_t bytes) {
                     for (std::uint32_t index = first_entries_[granule]; index != 0;
                          index = entries_[index].next) {
                       if ((entries_[index].bytes & bytes) != 0) visit(granule, index);
                     }
                   });
}

bool AccessTable::find_other_writer(const MemoryUse& use) {
  bool found = false;
  for_each_entry(use, [&](std::uintptr_t granule, std::uint32_t index) {
    if (found || !entries_[index].writes || entries_[index].thread == use.thread) return;
    describe_race(use, granule, index);
    found = true;
  });
  return found;
}

void AccessTable::note_write_after_fence(const MemoryUse& write, Epoch fence) {
  any_write_after_fence_ = true;
  for_each_entry(write, [&](std::uintptr_t, std::uint32_t index) {
    Entry& entry = entries_[index];
    if (entry.atomic && entry.thread == write.thread && entry.once_met == 0) entry.once_met = fence;
  });
}

void AccessTable::note_newest_value_met(const MemoryUse& use) {
  if (!any_write_after_fence_) return;
  for_each_entry(use, [&](std::uintptr_t, std::uint32_t index) {
    Entry& entry = entries_[index];
    if (entry.once_met != 0 && entry.thread != use.thread)
      entry.epoch = std::min(entry.epoch, entry.once_met);
  });
}

void AccessTable::forget(const volatile void* begin, std::size_t size) {
  if (!wide_.empty()) {
    const auto address = reinterpret_cast<std::uintptr_t>(begin);
    forget_wide(address, address + size);
  }
  first_entries_.for_each_set(reinterpret_cast<std::uintptr_t>(begin), size,
                              [&](std::uintptr_t, std::uint32_t& first) {
                                while (first != 0) drop(first);
                              });
}

}  // namespace refrace
