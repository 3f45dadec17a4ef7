#include "proof/loop_watch.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "memory/frames.hpp"
#include "program/random.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

// Fewer are searched one by one.
constexpr std::uint32_t kRoundsOfLoop = 8;

std::uint64_t print_of_site(const void* pc, const volatile void* address) {
  return mix(reinterpret_cast<std::uintptr_t>(pc), reinterpret_cast<std::uintptr_t>(address));
}

std::uint64_t place_of_loop(void* pc, const void* stack_top) {
  std::array<void*, 3> callers{};
  walk_frames(pc, stack_top, callers);
  auto place = reinterpret_cast<std::uint64_t>(pc);
  for (const void* caller : callers) place = mix(place, reinterpret_cast<std::uintptr_t>(caller));
  return place;
}

// In four lanes, since a library's hash of bytes would take a fifth of a search.
std::uint64_t digest_of_stack(std::span<const std::byte> stack) {
  std::array<std::uint64_t, 4> lanes{};
  std::array<std::uint64_t, 4> words{};
  const auto absorb = [&](std::size_t at, std::size_t size) {
    std::memcpy(words.data(), stack.data() + at, size);
    for (std::size_t i = 0; i < lanes.size(); ++i)
      lanes[i] = std::rotl((lanes[i] ^ words[i]) * kGoldenGamma, 29);
  };
  std::size_t at = 0;
  for (; at + sizeof words <= stack.size(); at += sizeof words) absorb(at, sizeof words);
  absorb(at, stack.size() - at);
  return mix(mix(lanes[0], lanes[1]), mix(lanes[2], lanes[3]));
}

Word128 change_by(const Access& access) {
  if (is_atomic(access.act)) return access.after - access.before;
  return access.act == Act::Lock ? 1 : access.act == Act::Unlock ? -Word128{1} : 0;
}

Word128 bytes_at(const volatile void* address, std::size_t size) {
  Word128 bytes = 0;
  std::memcpy(&bytes, const_cast<const void*>(address), size);
  return bytes;
}

bool undo_each_other(std::span<const LoopWatch::Change> changes) {
  return std::ranges::all_of(changes, [&](const LoopWatch::Change& one) {
    Word128 sum = 0;
    for (const LoopWatch::Change& other : changes) {
      if (other.address == one.address && other.size == one.size) sum += other.by;
    }
    return sum == 0;
  });
}

}  // namespace

std::optional<Lessons::Kind> Lessons::kind_at(std::uint64_t place) const {
  const auto known = std::ranges::find(loops(), place, &Loop::place);
  if (known != loops().end()) return known->kind;
  return count_ == loops_.size() ? std::optional(Kind::Work) : std::nullopt;
}

void Lessons::add(const Loop& loop) {
  const std::size_t index = std::ranges::find(loops(), loop.place, &Loop::place) - loops().begin();
  if (index == loops_.size()) return;
  loops_[index] = loop;
  count_ += index == count_ ? 1 : 0;
}

void LoopWatch::clear() {
  sites_.clear();
  visits_.clear();
  changes_.clear();
  overwritten_.clear();
  prints_.clear();
  run_.reset();
  moved_on_ = true;
}

LoopWatch::Seen LoopWatch::end_run(Lessons& known) {
  const std::optional<Run> run = std::exchange(run_, std::nullopt);
  if (!run || run->is_known) return Seen::Nothing;
  known.add(
      {run->loop.place, run->loop.pc, run->changes ? Lessons::Kind::Work : Lessons::Kind::Bounded});
  return Seen::Lesson;
}

LoopWatch::Seen LoopWatch::had_effect(Lessons& known) {
  const Seen seen = end_run(known);
  clear();
  return seen;
}

LoopWatch::Seen LoopWatch::writes_plainly(Lessons& known, const volatile void* address,
                                          std::size_t size) {
  constexpr std::size_t kMostInRound = 32;
  if (size > sizeof(Word128) || overwritten_.size() == kMostInRound) return had_effect(known);
  if (!visits_.empty()) overwritten_.push_back({address, size, bytes_at(address, size)});
  prints_.clear();
  moved_on_ = true;
  return end_run(known);
}

bool LoopWatch::is_as_before(std::span<const Overwritten> writes) {
  return std::ranges::all_of(writes, [&](const Overwritten& write) {
    const Overwritten& first = *std::ranges::find_if(writes, [&](const Overwritten& other) {
      return other.address == write.address && other.size == write.size;
    });
    return bytes_at(first.address, first.size) == first.bytes;
  });
}

// What comes after a loop is a move of its own, since giving up is often the start of a race.
LoopWatch::Seen LoopWatch::comes_to(Lessons& known, const Intent& intent) {
  if (!run_) return Seen::Nothing;
  const bool is_in_loop =
      intent.synchronises &&
      std::ranges::count(prints_, print_of_site(intent.pc, intent.address), &Print::of_site) != 0;
  return is_in_loop ? Seen::Nothing : end_run(known);
}

LoopWatch::Seen LoopWatch::run_on(Lessons& known, std::uint64_t print) {
  if (run_->is_known && run_->loop.kind == Lessons::Kind::Endless) {
    return print == run_->first_print ? Seen::Waiting : Seen::Nothing;
  }
  if (++run_->steps < kEndlessSteps) return Seen::Nothing;
  known.add({run_->loop.place, run_->loop.pc, Lessons::Kind::Endless});
  return Seen::Lesson;
}

LoopWatch::Seen LoopWatch::observe(Lessons& known, const Access& access, std::uint32_t move,
                                   const void* stack_top) {
  // A store ends a release sequence even if it changes no value.
  const bool changes = access.changes() || access.act == Act::Store;
  if (changes) changes_.push_back({access.address, access.size, move, change_by(access)});
  // A fence's point knows neither.
  const std::uint64_t site = access.act == Act::Fence ? print_of_site(nullptr, nullptr)
                                                      : print_of_site(access.pc, access.address);
  const std::uint64_t print = mix(print_of_site(access.pc, access.address),
                                  static_cast<std::uint64_t>(access.before ^ access.before >> 64));
  const auto earlier = std::ranges::find(prints_, print, &Print::of_access);
  if (earlier == prints_.end()) {
    prints_.push_back({print, site, 1, prints_.size() + 1});
    moved_on_ = true;
    return end_run(known);
  }
  if (std::exchange(earlier->known, prints_.size()) != prints_.size()) earlier->times = 0;
  ++earlier->times;
  if (run_) {
    run_->changes |= changes;
    return run_on(known, print);
  }
  if (earlier->times < (known.loops().empty() ? kRoundsOfLoop : 2)) return Seen::Nothing;
  const std::uint64_t place = place_of_loop(access.pc, stack_top);
  const std::optional<Lessons::Kind> kind = known.kind_at(place);
  if (kind ? kind != Lessons::Kind::Work : earlier->times >= kRoundsOfLoop) {
    run_ = Run{{place, access.pc, kind.value_or(Lessons::Kind::Work)},
               kind.has_value(),
               print,
               0,
               changes};
  }
  return Seen::Nothing;
}

std::optional<std::span<const LoopWatch::Change>> LoopWatch::round_ended_by(
    Lessons& known, const CallerState& caller) {
  if (caller.stack.empty()) return std::nullopt;
  if (!known.may_begin_round(caller.pc)) {
    if (std::ranges::count(sites_, caller.pc) != 0)
      known.add_head(caller.pc);
    else
      sites_.push_back(caller.pc);
    return std::nullopt;
  }
  // Code that we cannot see may keep a count of its own.
  const std::uint64_t state =
      mix(caller.arguments + this_thread.unseen_calls, digest_of_stack(caller.stack));
  const auto earlier = std::ranges::find(visits_, state, &Visit::state);
  if (earlier == visits_.end()) {
    visits_.push_back({state, changes_.size(), overwritten_.size()});
    return std::nullopt;
  }
  const auto changes =
      std::span<const Change>(changes_).subspan(std::exchange(earlier->changes, changes_.size()));
  const auto writes =
      std::span(overwritten_).subspan(std::exchange(earlier->overwritten, overwritten_.size()));
  return undo_each_other(changes) && is_as_before(writes) ? std::optional(changes) : std::nullopt;
}

}  // namespace refrace
