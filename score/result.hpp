// What one run of refrace came to.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cli/base/process.hpp"
#include "fault.hpp"

namespace refrace::score {

struct Result {
  // Diverged: a replay could not follow its schedule.
  enum class Verdict { Clean, Found, Diverged, None };

  Verdict verdict = Verdict::None;
  std::uint64_t executions = 0;
  // Of the first finding.
  std::string kind;
  double seconds = 0;
  std::uint64_t ops = 0;
  std::uint64_t threads = 0;
  std::string reproducer;

  bool clean() const { return verdict == Verdict::Clean; }
  bool found() const { return verdict == Verdict::Found; }
};

// Of a command that was given --json. A run whose output and exit status disagree, or that was
// clean without executing anything, has no verdict.
Result parse_result(const Finished& run);
std::string describe(const Result& result);

// A fault's reproducer, run on its twin. A schedule counts the steps of the code that it was found
// on, so the twin may be unable to follow it, or follow it to another interleaving. That is why the
// program's other schedules are searched too.
struct CrossCheck {
  Result replay;
  std::optional<Result> search;  // none if there is one thread, and the replay was clean

  bool clean() const;
};

// Everything measured for one fault.
struct Row {
  Fault fault;
  std::vector<Result> checks;  // one for each seed
  Result twin;
  std::vector<CrossCheck> cross_checks;  // one for each check that found something
  std::vector<Result> comparisons;       // none, or stress and then check without coverage

  // Every seed found it as an expected kind, and its twin is clean, also under those reproducers.
  bool passed() const;
};

}  // namespace refrace::score
