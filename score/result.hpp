// What one run of refrace came to.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "fault.hpp"

namespace refrace::score {

struct Result {
  enum class Verdict { Clean, Found, None };

  Verdict verdict = Verdict::None;
  std::uint64_t executions = 0;
  // Of the first finding.
  std::string kind;
  double seconds = 0;
  std::uint64_t ops = 0;

  bool found() const { return verdict == Verdict::Found; }
};

// `output` is what the command printed with --json. A run whose output and exit status disagree, or
// that was clean without executing anything, has no verdict.
Result parse_result(int status, const std::string& output);
std::string describe(const Result& result);

// Everything measured for one fault.
struct Row {
  Fault fault;
  std::vector<Result> checks;       // one for each seed
  std::vector<Result> twin;         // one, or none for a fault in the runtime
  std::vector<Result> comparisons;  // none, or stress and then check without coverage

  // Every seed found it as an expected kind, and its twin is clean.
  bool passed() const;
};

}  // namespace refrace::score
