#include "proof/reduced_path.hpp"

#include <algorithm>
#include <bit>
#include <boost/container/small_vector.hpp>

namespace refrace {
namespace {

void join_clocks(Past::Clock& into, const Past::Clock& other) {
  for (std::size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], other[i]);
}

ThreadId lowest_of(ThreadMask threads) { return std::countr_zero(threads); }

}  // namespace

void Past::join(const Past& other) {
  join_clocks(of_all, other.of_all);
  join_clocks(of_memory, other.of_memory);
}

// The rarest makes way, and the newcomer takes over its count (Metwally et al., ICDT 2005).
void HotSpots::count(void* pc) {
  auto spot = std::ranges::find(spots_, pc, &Spot::pc);
  if (spot == spots_.end()) spot = std::ranges::min_element(spots_, {}, &Spot::branches);
  *spot = {pc, spot->branches + 1};
}

void ReducedPath::clear() { size_ = repeated_ = value_count_ = 0; }

ReducedPath::Growth ReducedPath::add_move(ThreadMask enabled, ThreadId preferred, bool after_all) {
  if (size_ == kMostMoves) return Growth::Full;
  Move& move = moves_[size_];
  move = {.enabled = enabled};
  if (size_ != 0) {
    const Move& last = moves_[size_ - 1];
    move.first_sleeper = move.end_of_sleepers = last.end_of_sleepers;
    for (std::uint32_t i = last.first_sleeper; i < last.end_of_sleepers; ++i) {
      const Sleeper& sleeper = sleepers_[i];
      if (after_all || last.is_quiet || is_worth_reversing(sleeper.footprint, last.made)) continue;
      sleepers_[move.end_of_sleepers++] = sleeper;
      move.asleep |= mask_of(sleeper.thread);
    }
    move.waiting = last.waiting & move.asleep;
  }
  if (const ThreadMask awake = enabled & ~move.asleep; awake != 0) {
    move.thread = (awake & mask_of(preferred)) != 0 ? preferred : lowest_of(awake);
    move.to_try = mask_of(move.thread);
  } else if ((enabled & ~move.waiting) == 0) {
    move.is_quiet = true;
  } else {
    return Growth::Redundant;
  }
  ++size_;
  return Growth::Added;
}

bool ReducedPath::add_value(std::uint32_t options, std::uint32_t exchange) {
  if (value_count_ == values_.size()) return false;
  values_[value_count_++] = {size_, 0, static_cast<std::uint16_t>(options), exchange, false};
  return true;
}

// Some thread that can lead the moves which do not follow from `earlier`, the last included, must
// be tried in its place.
void ReducedPath::reverse(std::uint32_t earlier) {
  Move& fork = moves_[earlier];
  Past::Clock first{};
  ThreadMask leaders = 0;
  for (std::uint32_t place = earlier + 1; place < size_; ++place) {
    const Move& move = moves_[place];
    const bool follows = place + 1 != size_ && move.past.of_all[fork.thread] > earlier;
    if (move.is_quiet || follows || first[move.thread] != 0) continue;
    bool leads = true;
    for (std::size_t thread = 0; thread < first.size(); ++thread) {
      leads &= first[thread] == 0 || move.past.of_all[thread] < first[thread];
    }
    if (leads) leaders |= mask_of(move.thread);
    first[move.thread] = place + 1;
  }
  if ((leaders & (fork.to_try | fork.asleep)) != 0) return;
  const Move& last = moves_[size_ - 1];
  leaders &= fork.enabled;
  fork.to_try |= leaders == 0                            ? fork.enabled
                 : (leaders & mask_of(last.thread)) != 0 ? mask_of(last.thread)
                                                         : mask_of(lowest_of(leaders));
  if (last.pc != nullptr) hot_spots_.count(last.pc);
}

bool ReducedPath::close(bool is_futile) {
  Move& move = moves_[size_ - 1];
  move.is_open = false;
  if (is_futile) move.made.begins_call = move.made.ends_call = false;
  move.tried.add(move.made);
  move.got_anywhere |= !is_futile;

  Past& past = move.past;
  boost::container::small_vector<std::uint32_t, kMostReducedThreads> races;
  bool raced_in_memory = false;
  for (std::uint32_t place = size_ - 1; place-- > 0;) {
    const Move& other = moves_[place];
    if (other.is_quiet) break;
    if (past.of_memory[other.thread] > place) continue;
    if (conflict(other.made, move.made)) {
      join_clocks(past.of_memory, other.past.of_memory);
      raced_in_memory = true;
    }
    if (past.of_all[other.thread] <= place && is_worth_reversing(other.made, move.made)) {
      join_clocks(past.of_all, other.past.of_all);
      races.push_back(place);
    }
  }
  past.of_all[move.thread] = past.of_memory[move.thread] = size_;
  for (const std::uint32_t earlier : races) reverse(earlier);
  return raced_in_memory;
}

void ReducedPath::cut(std::uint32_t moves, std::uint32_t values) {
  size_ = moves;
  value_count_ = values;
  if (size_ != 0) moves_[size_ - 1].is_open = false;
}

bool ReducedPath::try_another_thread(Move& move) {
  // One that waits for several locations may be let through by a thread that no race points to.
  constexpr std::size_t kGranulesOfPointer = 2;
  if (move.is_quiet) return false;
  sleepers_[move.end_of_sleepers++] = {move.tried, move.thread};
  move.asleep |= mask_of(move.thread);
  if (!move.got_anywhere) {
    move.waiting |= mask_of(move.thread);
    if ((move.tried.reads | move.tried.writes).count() > kGranulesOfPointer) {
      move.to_try = move.enabled;
    }
  }
  ThreadMask left = move.to_try & ~move.asleep;
  if (left == 0 && (move.to_try & ~move.waiting) == 0) left = move.enabled & ~move.asleep;
  if (left == 0) {
    move.is_quiet = (move.enabled & ~move.waiting) == 0;
    return move.is_quiet;
  }
  move.thread = lowest_of(left);
  move.to_try |= mask_of(move.thread);
  move.tried = {};
  move.got_anywhere = false;
  return true;
}

bool ReducedPath::advance() {
  // The execution ended within it, as at an exit, and so kept every other thread from going on.
  if (size_ != 0 && moves_[size_ - 1].is_open) {
    Move& last = moves_[size_ - 1];
    last.made = {.touches_all = true};
    last.to_try = last.enabled;
    close(false);
  }
  for (;; --size_) {
    repeated_ = std::max(size_, 1U) - 1;
    for (; value_count_ != 0 && values_[value_count_ - 1].moves_before == size_; --value_count_) {
      Value& value = values_[value_count_ - 1];
      if (!value.is_spent && ++value.taken < value.options) return true;
    }
    if (size_ == 0) return false;
    if (try_another_thread(moves_[size_ - 1])) return true;
  }
}

}  // namespace refrace
