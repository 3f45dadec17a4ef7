// A search of each test of a test's files, with the time shared among them.
#pragma once

#include <functional>

#include "cli/search/options.hpp"
#include "cli/testing/test_list.hpp"
#include "cli/workers/built_target.hpp"
#include "report/summary.hpp"

namespace refrace {

struct TestsPlan {
  std::string filter;       // see list_tests()
  bool keep_going = false;  // within one test; the other tests are searched in any case
  bool complete = false;
  bool saves_reproducers = true;
  std::function<void()> on_failure = {};              // of any execution
  std::function<bool(const Finding&)> is_known = {};  // such a one is not shrunk
};

// A long test has few in the time, and each of them is worth much.
inline constexpr std::uint64_t kFewestOfTest = 10;

// Of one test. It saves no reproducer, and may be one of several that why_no_verdict() then judges.
Summary search_test(BuiltTarget& built, SearchOptions options, const ProbedTest& test,
                    const TestsPlan& wanted);
std::string why_no_verdict(const TestResult& result, const SearchOptions& options);

// Each finding comes back shrunk. Throws UsageError.
Summary search_tests(BuiltTarget& built, const SearchOptions& options, const TestsPlan& plan);

}  // namespace refrace
