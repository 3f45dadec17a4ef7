// UBSan's reports.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

// All that are on, but for shift-base, which C++20 leaves nothing to find.
const Words kUbsanChecks = {"alignment",
                            "array-bounds",
                            "bool",
                            "builtin",
                            "enum",
                            "float-cast-overflow",
                            "integer-divide-by-zero",
                            "nonnull-attribute",
                            "null",
                            "object-size",
                            "pointer-overflow",
                            "return",
                            "returns-nonnull-attribute",
                            "shift-exponent",
                            "signed-integer-overflow",
                            "unreachable",
                            "vla-bound"};

class Undefined : public CommandTest {
 protected:
  static std::string adapter() { return source("tests/adapters/undefined.cpp"); }

  Finished replay(const std::string& mode, const Words& flags = {},
                  const std::string& heading = "refrace 2\nprofile full\n") const {
    Words arguments = {"replay", write("a.ops", heading + "setup:\n a = make\n b = clone a\n"),
                       "--target", adapter(), "--"};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    return refrace(arguments, {{"MODE", mode}});
  }
};

TEST_F(Undefined, EachReportNamesTheFlagThatTurnsItOff) {
  Words flags;
  for (const std::string& check : kUbsanChecks) {
    const Finished run = replay(check);
    EXPECT_TRUE(finds(run, "undefined-behaviour")) << check;
    EXPECT_THAT(run.out,
                testing::ContainsRegex(flags.emplace_back("-fno-sanitize=" + check) + "[ \n]"));
  }
  // What is undefined may still crash.
  for (const std::string& check : kUbsanChecks) {
    const Finished run = replay(check, flags);
    EXPECT_TRUE(exits(run, 0) || finds(run, "crash")) << run.out << run.err;
  }
  EXPECT_TRUE(exits(replay("signed-integer-overflow", flags), 0));
}

TEST_F(Undefined, FilesThatCallItACrashStillMatch) {
  const Finished old = replay("builtin", {}, "refrace 1\nprofile memory\nfinding crash\n");
  EXPECT_TRUE(finds(old, "undefined-behaviour"));
  EXPECT_THAT(old.out, testing::Not(HasSubstr("Note:")));

  write("a.ops", "refrace 2\nsetup:\n c = make\n drop c\n a = make\n b = clone a\n");
  write("known", "refrace-accept 1\ncrash undefined.cpp:* -- not ours\n");
  const Finished run =
      check(adapter(), 20, {"--profile", "full", "--accept", "known", "--programs", "a.ops"},
            {{"MODE", "builtin"}});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(unwrapped(run), HasSubstr("undefined-behaviour undefined.cpp:"));
}

}  // namespace
}  // namespace refrace::test
