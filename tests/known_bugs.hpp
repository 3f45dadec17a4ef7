// The real bugs of docs/findings.md. A test requires one only of the version that is known to have
// it.
#pragma once

#include <version>

#include "tests/support.hpp"

namespace refrace::test {

// libstdc++ tells its version by the day of its release. This is 12.2.0.
inline constexpr bool kLibstdcxxHasKnownBugs = __GLIBCXX__ == 20220819;

class KnownBugTest : public CommandTest {
 protected:
  // Generated programs find the bug, and both its new reproducer and the stored one show it.
  void expect_bug(const std::string& target, const std::string& kind, Median median,
                  const Words& more = {}) const {
    const Finished run = check(target, median.for_bug(), more);
    ASSERT_TRUE(finds(run, kind));
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}), kind));
    const std::string stored = source("corpus/libraries/" + target + "." + kind + ".ops");
    EXPECT_TRUE(finds(refrace({"replay", stored}), kind));
  }
};

}  // namespace refrace::test
