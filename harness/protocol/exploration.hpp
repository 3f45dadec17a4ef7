// What `explore` asks of a worker, and what it has found so far. Plain data, which outlasts a job.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <span>

#include "program/result_value.hpp"
#include "sched/choice_path.hpp"

namespace refrace {

struct ExploreRequest {
  Bounds bounds;
  bool fresh = false;   // a new process for each schedule, from the start
  bool random = false;  // sample schedules with the strategies of `check`, and no bound
};

// What one operation of the program's text gave.
struct OpResult {
  std::uint16_t block;
  std::uint16_t index;
  std::int64_t value;

  auto operator<=>(const OpResult&) const = default;
};

struct Exploration {
  struct Tally {
    std::uint64_t digest;
    std::uint64_t schedules;
    std::uint32_t first;  // of its results
    std::uint32_t size;
  };

  std::uint64_t schedules = 0;
  bool finished = false;
  bool under_way =
      false;  // if a job starts so, the last one ended in an execution, with no finding
  bool keeps_state = false;    // so the search began again, with a new process for each schedule
  bool unrepeatable = false;   // even then, one prefix ran in two ways
  std::uint64_t unlisted = 0;  // schedules for whose outcomes there was no room

  std::uint32_t outcome_count = 0;
  std::uint32_t result_count = 0;
  std::array<Tally, 4096> outcomes;
  std::array<OpResult, 131072> results;
  ResultTexts texts;
  ChoicePath path;

  std::span<const Tally> tallies() const { return {outcomes.data(), outcome_count}; }
  std::span<const OpResult> results_of(const Tally& tally) const {
    return {results.data() + tally.first, tally.size};
  }
};

}  // namespace refrace
