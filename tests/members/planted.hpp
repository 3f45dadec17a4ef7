// For tests of an adapter of this folder, in which MODE plants a fault.
#pragma once

#include "tests/support.hpp"

namespace refrace::test {

class PlantedTest : public CommandTest {
 protected:
  explicit PlantedTest(const std::string& name) : adapter(source("tests/members/" + name)) {}

  Finished with_fault(const std::string& fault, Median median, const Words& more = {}) const {
    return check(adapter, median.for_bug(), more, {{"MODE", fault}});
  }

  static testing::AssertionResult says(const Finished& run, const std::string& kind,
                                       const std::string& cause) {
    std::string text = run.out;
    std::ranges::replace(text, '\n', ' ');
    if (text.find(cause) != std::string::npos) return finds(run, kind);
    return testing::AssertionFailure() << "no word of " << cause << ":\n" << run.out << run.err;
  }

  std::string program(const std::string& text) const {
    return write("program.ops", "refrace 2\ntarget \"" + adapter + "\"\nprofile full\n" + text);
  }

  std::string adapter;
};

}  // namespace refrace::test
