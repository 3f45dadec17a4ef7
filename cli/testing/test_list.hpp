// Which tests a test's files have, and what a plain run of one is like.
#pragma once

#include <string>
#include <vector>

#include "cli/workers/built_target.hpp"
#include "program/ops_file.hpp"

namespace refrace {

// Those that `filter` chooses, which is a pattern of GoogleTest's or empty. A program that has no
// case of GoogleTest's is one test, kWholeProgram. Throws UsageError if none is left.
std::vector<std::string> list_tests(BuiltTarget& built, const std::string& filter);

struct ProbedTest {
  OpsFile file;  // with no schedule
  bool is_skipped = false;
  bool has_threads = true;
  bool needs_fresh_processes = false;
  bool repeats = true;  // under the default schedule
};

// Of its last job.
bool has_skipped_its_case(const Worker& worker);

// Runs it a few times. Throws NoVerdict.
ProbedTest probe_test(BuiltTarget& built, const std::string& test, Liberties liberties);

}  // namespace refrace
