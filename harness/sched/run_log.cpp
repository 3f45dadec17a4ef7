#include "sched/run_log.hpp"

#include <algorithm>

namespace refrace {
namespace {

bool is_same_step(const TraceEntry& a, const TraceEntry& b) {
  return a.access.pc == b.access.pc && a.access.act == b.access.act &&
         a.access.address == b.access.address && a.access.age == b.access.age && a.name == b.name &&
         a.clock == b.clock && a.callers == b.callers;
}

void absorb(TraceEntry& earlier, const TraceEntry& later) {
  earlier.repeats += later.repeats + 1;
  earlier.omitted += later.omitted;
  earlier.ordinal = later.ordinal;
  earlier.access.after = later.access.after;
}

}  // namespace

void Trace::add(const TraceEntry& entry) {
  if (fold_spin(entry)) return;
  make_room(entry.clock);
  entries_[count_++] = entry;
  while (fold_loop()) {
  }
}

// While nothing changes, the order of the steps tells nothing.
bool Trace::fold_spin(const TraceEntry& entry) {
  constexpr std::uint32_t kLongestSpin = 8;
  if (entry.access.changes()) return false;
  for (std::uint32_t back = 1; back <= count_ && back <= kLongestSpin; ++back) {
    TraceEntry& earlier = entries_[count_ - back];
    if (earlier.clock != entry.clock || earlier.access.changes()) break;
    if (is_same_step(earlier, entry) && earlier.access == entry.access) {
      absorb(earlier, entry);
      return true;
    }
  }
  return false;
}

// Two rounds stay apart, since the values of a single retry may be what explains a finding.
bool Trace::fold_loop() {
  constexpr std::uint32_t kLongestRound = 16;
  for (std::uint32_t size = 1; size <= kLongestRound && 2 * size <= count_; ++size) {
    const auto round = [&](std::uint32_t back) {
      return std::span(entries_).subspan(count_ - back * size, size);
    };
    if (!std::ranges::equal(round(2), round(1), is_same_step)) continue;
    const bool goes_on = std::ranges::count(round(2), 0U, &TraceEntry::repeats) == 0;
    if (!goes_on && (3 * size > count_ || !std::ranges::equal(round(3), round(2), is_same_step))) {
      continue;
    }
    for (int folds = goes_on ? 1 : 2; folds > 0; --folds, count_ -= size) {
      for (std::uint32_t i = 0; i < size; ++i) absorb(round(2)[i], round(1)[i]);
    }
    return true;
  }
  return false;
}

void Trace::drop_middle() {
  const std::span middle = std::span(entries_).subspan(entries_.size() / 2, entries_.size() / 4);
  for (const TraceEntry& entry : middle) {
    middle.data()[-1].omitted += 1 + entry.repeats + entry.omitted;
  }
  std::shift_left(middle.data(), entries_.data() + count_, std::ssize(middle));
  count_ -= middle.size();
}

// For a long run of accesses that is no loop. What goes wrong in one is mostly at its end.
void Trace::make_room(std::uint32_t clock) {
  constexpr std::uint32_t kMostBetweenEvents = 64;
  constexpr std::uint32_t kLatestKept = 48;
  if (count_ == entries_.size()) return drop_middle();
  if (count_ < kMostBetweenEvents || entries_[count_ - kMostBetweenEvents].clock != clock) return;
  const auto oldest = entries_.begin() + (count_ - kLatestKept);
  if (oldest->access.act == Act::Wait) return;
  oldest[-1].omitted += 1 + oldest->repeats + oldest->omitted;
  std::shift_left(oldest, oldest + kLatestKept, 1);
  --count_;
}

}  // namespace refrace
