// A search of each test of a test's files, with the time shared among them.
#pragma once

#include "cli/search/options.hpp"
#include "cli/workers/built_target.hpp"
#include "report/summary.hpp"

namespace refrace {

struct TestsPlan {
  std::string filter;       // see list_tests()
  bool keep_going = false;  // within one test; the other tests are searched in any case
  bool saves_reproducers = true;
};

// Each finding comes back shrunk. Throws UsageError.
Summary search_tests(BuiltTarget& built, const SearchOptions& options, const TestsPlan& plan);

}  // namespace refrace
