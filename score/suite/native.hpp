// The yardstick: a test built with ThreadSanitizer and rerun, as its author would without refrace.
#pragma once

#include <cstdint>
#include <string>

#include "manifest.hpp"

namespace refrace::score::suite {

struct Reruns {
  std::string failure;  // of the last run, or empty if all passed
  std::uint64_t runs = 0;
  double seconds = 0;
  // False if the twin fails under ThreadSanitizer too, as all do that use C11 threads. Its reports
  // then say nothing about the bug, so the test is rerun without it.
  bool sanitized = true;

  bool found() const { return !failure.empty(); }
};

// Until a run fails or the time is up. The program goes in the test's own folder in `folder`.
// Throws std::runtime_error if the test does not compile.
Reruns rerun_natively(const PlantedTest& test, const fs::path& folder, unsigned seconds);

}  // namespace refrace::score::suite
