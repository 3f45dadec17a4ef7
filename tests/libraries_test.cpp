// The built-in targets for real libraries, of which most are optional.
#include "tests/known_bugs.hpp"

namespace refrace::test {
namespace {

using Libraries = KnownBugTest;

// For a bug that the version on this system may or may not have.
testing::AssertionResult is_clean_or_finds(const Finished& run, const std::string& kind) {
  return run.status == 0 ? testing::AssertionSuccess() : finds(run, kind);
}

TEST_F(Libraries, AllAreAvailable) {
  const Finished run = refrace({"targets"});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::Not(testing::HasSubstr("unavailable")));
}

TEST_F(Libraries, ThoseWithNoKnownBugAreClean) {
  for (const char* target : {"std-shared-from-this", "std-atomic-load", "libcxx-shared-ptr",
                             "libcxx-atomic-load", "boost-shared-ptr", "boost-atomic-shared-ptr",
                             "boost-intrusive-ptr", "qt-shared-pointer", "glib-object"}) {
    EXPECT_TRUE(exits(check(target, 3000), 0)) << target;
  }
}

TEST_F(Libraries, RustsArcIsCleanButForUnwinding) {
  EXPECT_TRUE(exits(check("rust-arc", 3000, {"--without", "drop_throwing"}), 0));
  EXPECT_TRUE(is_clean_or_finds(check("rust-arc", 3000), "leak"));
}

TEST_F(Libraries, ToggleReferencesAreCleanButForTheirDeadlock) {
  const Median median{6200};
  EXPECT_TRUE(exits(check("glib-toggle-ref", median.for_twin(), {"--without", "load_weak"}), 0));
  const Finished version = run_process({.arguments = {"pkg-config", "--modversion", "glib-2.0"}});
  ASSERT_TRUE(exits(version, 0));
  if (!version.out.starts_with("2.74.")) GTEST_SKIP() << "this is not GLib 2.74";
  expect_bug("glib-toggle-ref", "deadlock", median);
}

TEST_F(Libraries, ReproducersShowTheirBugOrNothing) {
  int reproducers = 0;
  for (const auto& file : std::filesystem::directory_iterator(source("corpus/libraries"))) {
    // Each is named TARGET.KIND.ops.
    const std::string kind = file.path().stem().extension().string().substr(1);
    const std::string target = file.path().stem().stem();
    const Words more = {"--programs", file.path(), "--profile",
                        kind == "data-race" ? "race" : "memory"};
    EXPECT_TRUE(is_clean_or_finds(check(target, 2000, more), kind)) << file.path();
    ++reproducers;
  }
  EXPECT_GT(reproducers, 0);
}

}  // namespace
}  // namespace refrace::test
