// A strategy that follows every step, and not only the offers, is one of these too.
#pragma once

#include <span>

#include "memory/memory_watcher.hpp"
#include "sched/thread_set.hpp"

namespace refrace {

struct Wait;

enum class Point : std::uint8_t {
  BeforeAct,  // of synchronisation, or an operation
  AfterWrite,
  Idle,     // it yields, or no other thread may run here
  LongRun,  // of plain accesses
  Settle,   // it waits until no other thread can do anything
  Stop,     // it has blocked or ended
};

// What a thread is about to synchronise on, where that is known.
struct Intent {
  const volatile void* address = nullptr;
  void* pc = nullptr;
  bool synchronises = false;  // at all, which it does not at the point after a write
};

struct Waypoint {
  Point point;
  ThreadId thread;
  Intent intent;
  const ThreadSet& runnable;
  bool is_concurrent;
  bool strategy_decides;    // or else the default is taken, here and for a while
  bool all_waited = false;  // so the clock has jumped
};

// What threads share, beside memory.
enum class Facility : std::uint8_t {
  SeqCstOrder,
  Clock,
  RandomNumbers,
  ThreadSlots,
  Records,  // of the harness's, by which it decides what a thread does next
  Count,
};

// All that the target's code has in hand as it calls a hook.
struct CallerState {
  void* pc;
  std::uint64_t arguments;  // a digest
  // From the registers that the hook has saved to the top. Empty where we do not know their place.
  std::span<const std::byte> stack;
};

class StepWatcher : public MemoryWatcher {
 public:
  // Before any offer at that point.
  virtual void reached(const Waypoint& waypoint) = 0;
  virtual void is_entering(const CallerState& caller) = 0;
  virtual void observed(const Access& access) = 0;
  virtual void blocks(const Wait& wait) = 0;
  virtual void used(Facility facility) = 0;
  using MemoryWatcher::used;

  // The events of a history.
  virtual void call_begins() = 0;
  // It is `judged` if the model or an oracle gives it a meaning.
  virtual void call_ends(bool is_judged) = 0;
  // A point follows.
  virtual void object_dies() = 0;

  // Whether its strategy chooses the threads now, and does not take the default.
  virtual bool leads() const = 0;

 protected:
  ~StepWatcher() = default;
};

}  // namespace refrace
