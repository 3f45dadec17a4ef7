// The calls of declared operations in one execution, with all that the oracle needs of them.
#pragma once

#include <vector>

#include "declared/request.hpp"
#include "memory/weak_memory.hpp"

namespace refrace {

enum class Phase : std::uint8_t { Setup, Threads, Drain };

struct LoggedCall {
  static constexpr std::uint32_t kPending = UINT32_MAX;

  Request request;
  Words result;
  std::uint32_t id;  // in the history
  Phase phase;
  // How many events the history had, just after its begin and just before its end.
  std::uint32_t begin;
  std::uint32_t end = kPending;
  // With weak memory: what happens before its begin, and its thread's own time at its end.
  WeakMemory::Clock seen{};
  std::uint32_t ended_at = 0;
  bool threw = false;  // bad_alloc, and so has had no effect

  // Whether the oracle has anything to say of it.
  bool counts() const { return end != kPending && !threw && !request.operation->unchecked; }
};

// In the order of their begins.
using CallLog = std::vector<LoggedCall>;

enum class Ordering : std::uint8_t { RealTime, HappensBefore };

// Whether `a` ends before `b` begins.
bool precedes(const LoggedCall& a, const LoggedCall& b, Ordering ordering);
// Whether it gave a failure that `may_fail` allows in any state.
bool is_excused(const LoggedCall& call, const CallLog& log, Ordering ordering);

}  // namespace refrace
