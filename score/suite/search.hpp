// Runs `refrace test` on a planted test or its twin.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "manifest.hpp"

namespace refrace::score::suite {

struct Search {
  // None: the output and the exit status disagree, or nothing was executed.
  enum class Verdict { Clean, Found, None };

  Verdict verdict = Verdict::None;
  // Of the first finding.
  std::string kind;
  double seconds = 0;
  std::uint64_t executions = 0;
  std::uint64_t decisions = 0;  // the lines of its reproducer's schedule

  bool clean() const { return verdict == Verdict::Clean; }
  bool found() const { return verdict == Verdict::Found; }
};

struct Searcher {
  // Each says how it went on standard error, and passes on what refrace said if it has no verdict.
  Search find_bug(const PlantedTest& test, unsigned seed, unsigned seconds) const;
  Search check_twin(const PlantedTest& test, std::uint64_t executions) const;

  fs::path refrace;
  fs::path folder;    // each test gets a folder in it, for reproducers
  unsigned jobs = 0;  // 0 leaves it to refrace

 private:
  Search run(const PlantedTest& test, Variant variant, const std::string& name,
             const std::vector<std::string>& options) const;
};

}  // namespace refrace::score::suite
