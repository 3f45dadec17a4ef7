// For tests that run the built command as a user would.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "cli/base/process.hpp"

namespace refrace::test {

using Words = std::vector<std::string>;
using Environment = std::map<std::string, std::string>;

// A file of the checkout.
std::string source(const std::string& relative);
std::string command_path();

// For CMAKE_CXX_COMPILER_LAUNCHER, in a test of how refrace is built again: clang then leaves out
// optimisation, which is half of that time.
inline constexpr const char* kUnoptimised = "env;CCC_OVERRIDE_OPTIONS=#O0";

// The executions that a search takes to find a bug: the median of seeds 1 to 5.
struct Median {
  int executions;

  // A search that gets much worse fails. A small median says little, since one input has a dozen.
  int for_bug() const { return std::max(20 * executions, 1000); }
  // Code without the bug is not clean merely because the search never got there.
  int for_twin() const { return std::max(5 * executions, 10'000); }
};

// Each test runs in an empty folder of its own, which goes when it ends.
class CommandTest : public testing::Test {
 protected:
  CommandTest();
  ~CommandTest() override;

  // Runs refrace in that folder.
  Finished refrace(const Words& arguments, const Environment& environment = {}) const;
  // `refrace check` with a fixed seed, one job and this many executions; `more` follows.
  Finished check(const std::string& target, int executions, const Words& more = {},
                 const Environment& environment = {}) const;
  // Returns the name, which is relative to the folder.
  std::string write(const std::string& name, const std::string& text) const;
  std::string read(const std::string& name) const;
  // The reproducer that a report's last line replays.
  static std::string reproducer_of(const Finished& run);

  fs::path folder;
};

// What it printed, with each row or note that was wrapped on one line again.
std::string unwrapped(const Finished& run);

// The exit status, and on failure all that was printed.
testing::AssertionResult exits(const Finished& run, int status);
// Exit status 1 and a report that starts with this kind.
testing::AssertionResult finds(const Finished& run, const std::string& kind);
// For a bug that shows in several ways. Any change to the engine gives a seed another search.
testing::AssertionResult finds_one_of(const Finished& run, const Words& kinds);
// Exit status 2 and this text on standard error.
testing::AssertionResult refuses(const Finished& run, const std::string& cause);

}  // namespace refrace::test
