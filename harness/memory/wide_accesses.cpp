// The part of the table that keeps a large access as one range. By granules, each megabyte would
// take milliseconds, and ten times its size in memory.
#include <algorithm>

#include "memory/access_table.hpp"

namespace refrace {

bool AccessTable::races_with_wide(const MemoryUse& use) {
  const auto begin = reinterpret_cast<std::uintptr_t>(use.address);
  const auto rival = std::ranges::find_if(wide_, [&](const Wide& wide) {
    const Entry& entry = entries_[wide.entry];
    return std::max(begin, wide.begin) < std::min(begin + use.size, wide.end) &&
           (entry.writes || use.writes) && !precedes(entry, use.thread) && !excuses(entry, use);
  });
  if (rival == wide_.end()) return false;
  describe_race(use, std::max(begin, rival->begin), rival->entry);
  return true;
}

bool AccessTable::add_wide(const MemoryUse& use) {
  const auto begin = reinterpret_cast<std::uintptr_t>(use.address);
  const std::uintptr_t end = begin + use.size;
  bool races = false;
  first_entries_.for_each_set(begin, use.size, [&](std::uintptr_t granule, std::uint32_t first) {
    const std::uintptr_t from = std::max(begin, granule);
    for_each_granule(from, std::min(end, granule + kGranule) - from,
                     [&](std::uintptr_t, std::uint8_t bytes) {
                       for (auto index = first; index != 0; index = entries_[index].next) {
                         const Entry& entry = entries_[index];
                         if ((entry.bytes & bytes) != 0 && (entry.writes || use.writes) &&
                             !precedes(entry, use.thread) && !excuses(entry, use)) {
                           describe_race(use, granule, index);
                           races = true;
                         }
                       }
                     });
  });
  std::erase_if(wide_, [&](const Wide& wide) {
    const Entry& entry = entries_[wide.entry];
    return begin <= wide.begin && wide.end <= end && use.writes >= entry.writes &&
           use.speculative <= entry.speculative && precedes(entry, use.thread);
  });
  const auto index = static_cast<std::uint32_t>(entries_.size());
  entries_.push_back({.epoch = order_.epoch(use.thread),
                      .size = static_cast<std::uint32_t>(use.size),
                      .thread = static_cast<std::uint8_t>(use.thread),
                      .bytes = 1,
                      .writes = use.writes,
                      .speculative = use.speculative});
  save_stack(index, use);
  wide_.push_back({begin, end, index});
  return races;
}

void AccessTable::forget_wide(std::uintptr_t begin, std::uintptr_t end) {
  for (std::size_t i = wide_.size(); i-- > 0;) {
    const Wide whole = wide_[i];
    if (std::max(begin, whole.begin) >= std::min(end, whole.end)) continue;
    wide_[i].end = begin;
    if (end < whole.end) wide_.push_back({end, whole.end, whole.entry});
  }
  std::erase_if(wide_, [](const Wide& wide) { return wide.begin >= wide.end; });
}

}  // namespace refrace
