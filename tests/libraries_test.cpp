// The built-in targets for real libraries. A library with a known bug may have been fixed on this
// system, so for those either verdict passes, but no other finding does.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using Libraries = CommandTest;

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
  EXPECT_TRUE(exits(check("glib-toggle-ref", 3000, {"--without", "load_weak"}), 0));
}

TEST_F(Libraries, ReproducersShowTheirBugOrNothing) {
  int reproducers = 0;
  for (const auto& file : fs::directory_iterator(source("corpus/libraries"))) {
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
