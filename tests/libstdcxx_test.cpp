// The three real bugs in libstdc++.
#include "tests/known_bugs.hpp"

namespace refrace::test {
namespace {

class Libstdcxx : public KnownBugTest {
 protected:
  void SetUp() override {
    if (!kLibstdcxxHasKnownBugs) GTEST_SKIP() << "this is not libstdc++ 12.2";
  }

  // `wait` has two bugs, and either may come first.
  Words searching_past(const std::string& kind) const {
    return {"--profile", "memory", "--accept",
            write("accepted", "refrace-accept 1\n" + kind + " * -- another test's\n")};
  }
};

TEST_F(Libstdcxx, LoadRacesWithStore) { expect_bug("std-atomic-shared-ptr", "data-race", {2}); }

TEST_F(Libstdcxx, WaitSleepsThroughTheStoreOfAnAlias) {
  expect_bug("std-atomic-wait", "deadlock", {14'600}, searching_past("wrong-result"));
}

TEST_F(Libstdcxx, WaitReturnsThoughNothingChanged) {
  expect_bug("std-atomic-wait", "wrong-result", {850}, searching_past("deadlock"));
}

}  // namespace
}  // namespace refrace::test
