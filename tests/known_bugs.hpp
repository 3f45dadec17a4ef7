// The real bugs of docs/findings.md. A test requires one only of the version that is known to have
// it.
#pragma once

#include <version>

#include "tests/support.hpp"

namespace refrace::test {

// libstdc++ tells its version by the day of its release. This is 12.2.0.
inline constexpr bool kLibstdcxxHasKnownBugs = __GLIBCXX__ == 20220819;

inline std::string reproducer_of_known_bug(const std::string& target, const std::string& kind) {
  return source("corpus/libraries/" + target + "." + kind + ".ops");
}

}  // namespace refrace::test
