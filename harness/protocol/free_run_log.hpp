// What jobs on free-running threads leave for the driver. Plain data, which outlasts the job.
#pragma once

#include <array>
#include <cstdint>

#include "program/limits.hpp"
#include "program/program.hpp"

namespace refrace {

// Where the watchdog found one thread.
struct HungThread {
  ThreadId thread;
  bool spinning;  // else it is blocked
  std::uint32_t depth;
  std::array<const void*, 64> return_addresses;
};

// The result of one operation of a sequential program, outside destructors.
struct Answer {
  std::uint16_t block;
  std::uint16_t index;
  bool rejected;  // the model blames this call
  std::int64_t result;
  std::uint64_t effects;  // a hash of all that destructors had done when it returned
};

// A run of answers, for one program.
struct Transcript {
  std::uint32_t first;
  std::uint32_t count;
  bool rejected;  // the model has no explanation of the history
};

struct FreeRunLog {
  static constexpr std::size_t kMaxTranscripts = 256;
  static constexpr std::size_t kMaxAnswers = 4 * kMaxOps;

  std::uint32_t hung_count = 0;
  std::array<HungThread, kMaxThreads + 1> hung;

  bool leak_only_suspected = false;     // the fault stands only if the scheduler bears it out
  std::uint32_t suspicions_raised = 0;  // over all of a worker's jobs

  std::array<Transcript, kMaxTranscripts> transcripts;
  std::array<Answer, kMaxAnswers> answers;
};

}  // namespace refrace
