// Where a search with dynamic partial-order reduction stands: source sets and sleep sets (Abdulla,
// Aronis, Jonsson and Sagonas, POPL 2014). Plain data that is empty when all zero, so that the
// search can go on in another process.
//
// A move is one act of synchronisation, with the plain code that follows it. A move that only shows
// its thread to be waiting is futile. The thread then counts as not enabled there, and sleeps until
// something that the move touched has changed.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "program/program.hpp"
#include "proof/footprint.hpp"

namespace refrace {

inline constexpr std::size_t kMostReducedThreads = 16;  // with thread 0
using ThreadMask = std::uint16_t;
constexpr ThreadMask mask_of(ThreadId thread) { return 1U << thread; }

// The moves that must come before some moment: for each thread, its latest one's place plus 1.
struct Past {
  using Clock = std::array<std::uint16_t, kMostReducedThreads>;

  Clock of_all;
  Clock of_memory;  // without the order of calls

  void join(const Past& other);
};

// The lines of code at which the search has branched most.
class HotSpots {
 public:
  struct Spot {
    void* pc;
    std::uint64_t branches;
  };

  void count(void* pc);
  std::span<const Spot> spots() const { return spots_; }

 private:
  std::array<Spot, 64> spots_;
};

class ReducedPath {
 public:
  static constexpr std::uint32_t kMostMoves = 8192;

  struct Move {
    Footprint made;
    Footprint tried;  // under all its value choices so far
    Past past;
    void* pc;
    std::uint32_t first_sleeper;
    std::uint32_t end_of_sleepers;
    ThreadMask enabled;
    ThreadMask to_try;
    ThreadMask asleep;
    ThreadMask waiting;  // those of the asleep whose moves are futile
    ThreadId thread;
    bool is_quiet;  // every thread waits, so none is chosen, and what follows is after all before
    bool is_open;
    bool got_anywhere;  // this thread, under some value choice
  };
  struct Value {
    std::uint32_t moves_before;
    std::uint16_t taken;
    std::uint16_t options;
    std::uint32_t exchange;  // which weak compare-exchange it lets fail; else 0
    bool is_spent;           // its other options add nothing
  };
  enum class Growth : std::uint8_t { Added, Redundant, Full };

  void clear();
  std::uint32_t size() const { return size_; }
  Move& operator[](std::uint32_t place) { return moves_[place]; }
  // Whether an earlier execution has made this move just so.
  bool is_repeated(std::uint32_t place) const { return place < repeated_; }
  std::span<Value> values() { return {values_.data(), value_count_}; }
  const HotSpots& hot_spots() const { return hot_spots_; }

  // `after_all` is whether the move can come only once no other is possible.
  Growth add_move(ThreadMask enabled, ThreadId preferred, bool after_all);
  bool add_value(std::uint32_t options, std::uint32_t exchange);
  // Ends the last move, whose `made` is set, and whose `past` is so far only its thread's.
  // Returns whether it raced with another in memory.
  bool close(bool is_futile);
  // For an execution that has left the path there.
  void cut(std::uint32_t moves, std::uint32_t values);
  // Turns the path into that of the next execution. Returns false if there is none.
  bool advance();

 private:
  struct Sleeper {
    Footprint footprint;
    ThreadId thread;
  };

  void reverse(std::uint32_t earlier);
  bool try_another_thread(Move& move);

  std::uint32_t size_;
  std::uint32_t repeated_;
  std::uint32_t value_count_;
  HotSpots hot_spots_;
  std::array<Move, kMostMoves> moves_;
  std::array<Value, kMostMoves> values_;
  std::array<Sleeper, kMostMoves * kMostReducedThreads> sleepers_;
};

}  // namespace refrace
