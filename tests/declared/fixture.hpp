#pragma once

#include "tests/support.hpp"

namespace refrace::test {

// The adapters of this folder, in a mode: see mode.hpp.
class Declared : public CommandTest {
 protected:
  static constexpr int kClean = 5000;
  static constexpr int kBug = 20'000;

  static std::string own_oracle() { return source("tests/declared/own_oracle.cpp"); }
  static std::string with_reference() { return source("tests/declared/with_reference.cpp"); }

  Finished own(const std::string& mode, int executions, const Words& more = {}) const {
    return check(own_oracle(), executions, more, {{"MODE", mode}});
  }
  Finished referred(const std::string& mode, int executions, const Words& more = {}) const {
    return check(with_reference(), executions, more, {{"MODE", mode}});
  }
};

}  // namespace refrace::test
