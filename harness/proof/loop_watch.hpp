// Tells when a thread is only waiting, so that a loop adds no executions for each of its rounds.
//
// A round is futile if it leaves the registers and the stack as they were, and memory too. A loop
// that counts its rounds, to back off or to give up, has no such round. It is known by accesses
// that repeat with the same values, and all its rounds after the first are made as one move.
#pragma once

#include <array>
#include <bitset>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "memory/access.hpp"
#include "sched/step_watcher.hpp"

namespace refrace {

// What a search has found out about the target's code. Plain data, and empty when all zero.
class Lessons {
 public:
  enum class Kind : std::uint8_t {
    Bounded,  // it only reads, and gives up by itself
    Endless,
    Work,  // it ends by itself, and other threads can see its rounds
  };
  struct Loop {
    std::uint64_t place;  // a digest of `pc` and its callers
    void* pc;
    Kind kind;
  };

  // A write after which, within its move, the thread has used a freed block or freed one.
  bool precedes_heap_use(void* pc) const { return before_heap_uses_[slot_of(pc)]; }
  void add_write_before_heap_use(void* pc) { before_heap_uses_[slot_of(pc)] = true; }

  // A call that has been made twice with no effect between.
  bool may_begin_round(void* pc) const { return heads_[slot_of(pc)]; }
  void add_head(void* pc) { heads_[slot_of(pc)] = true; }

  std::span<const Loop> loops() const { return {loops_.data(), count_}; }
  std::optional<Kind> kind_at(std::uint64_t place) const;
  void add(const Loop& loop);

 private:
  static constexpr std::size_t kHeads = 8192;
  static std::size_t slot_of(void* pc) { return reinterpret_cast<std::uintptr_t>(pc) % kHeads; }

  std::bitset<kHeads> heads_;
  std::bitset<kHeads> before_heap_uses_;
  std::uint32_t count_;
  std::array<Loop, 256> loops_;
};

// One thread's, since it last did anything that lasts.
class LoopWatch {
 public:
  // A write to an atomic, or the taking or giving of a lock, which a later one may undo.
  struct Change {
    const volatile void* address;
    std::uint32_t size;
    std::uint32_t move;
    Word128 by;
  };
  enum class Seen : std::uint8_t {
    Nothing,
    Waiting,  // it has gone once more round an endless loop
    Lesson,   // by which earlier executions had other moves
  };

  // Each step may need a line of a schedule, which has room for kMaxDecisions.
  static constexpr std::uint32_t kEndlessSteps = 1500;

  void clear();
  Seen had_effect(Lessons& known);
  // Before it happens.
  Seen writes_plainly(Lessons& known, const volatile void* address, std::size_t size);
  Seen observe(Lessons& known, const Access& access, std::uint32_t move, const void* stack_top);
  // If the thread has been just so before, gives the changes since, which add up to none.
  std::optional<std::span<const Change>> round_ended_by(Lessons& known, const CallerState& caller);
  // At a point, and at a yield.
  Seen comes_to(Lessons& known, const Intent& intent);
  void yields() {
    if (run_) ++run_->steps;
  }
  // Whether its points are to be passed over.
  bool runs_on() const { return run_.has_value(); }
  // Whether it has done anything new since this was last asked.
  bool has_moved_on() { return std::exchange(moved_on_, false); }

 private:
  struct Visit {
    std::uint64_t state;
    std::size_t changes;
    std::size_t overwritten;
  };
  struct Overwritten {
    const volatile void* address;
    std::size_t size;
    Word128 bytes;
  };
  struct Print {
    std::uint64_t of_access;
    std::uint64_t of_site;  // without the value
    std::uint32_t times;    // with nothing new between
    std::size_t known;      // how many prints there were at the last of them
  };
  struct Run {
    Lessons::Loop loop;
    bool is_known;
    std::uint64_t first_print;
    std::uint32_t steps;
    bool changes;
  };

  static bool is_as_before(std::span<const Overwritten> writes);
  Seen end_run(Lessons& known);
  Seen run_on(Lessons& known, std::uint64_t print);

  std::vector<void*> sites_;
  std::vector<Visit> visits_;
  std::vector<Change> changes_;
  std::vector<Overwritten> overwritten_;
  std::vector<Print> prints_;
  std::optional<Run> run_;
  bool moved_on_ = false;
};

}  // namespace refrace
