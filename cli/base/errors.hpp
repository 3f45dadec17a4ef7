// The command's exit statuses, and the errors that end it with them.
#pragma once

#include <stdexcept>

namespace refrace {

enum ExitStatus : int {
  kNothingFound = 0,
  kFound = 1,
  kBadUsage = 2,
  kNoVerdict = 3,  // any other exception also ends here
  kInterrupted = 130,
};

// What the user gave is at fault: a flag, a file, an adapter.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct NoVerdict : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Ctrl-C came before there was anything to sum up.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};

}  // namespace refrace
