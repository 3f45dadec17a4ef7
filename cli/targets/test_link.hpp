// What the link of a worker needs if it has a test in place of an adapter.
#pragma once

#include "cli/targets/compiler_arguments.hpp"

namespace refrace {

// They go last. GoogleTest's libraries are among them if `objects` need those.
Arguments link_arguments_of_test(const Arguments& objects);

// For the path of a library.
bool is_google_test_library(const fs::path& file);

}  // namespace refrace
