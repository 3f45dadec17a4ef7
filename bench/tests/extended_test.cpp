#include <thread>

#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST_F(BenchTest, GivesTheSameVerdictTwentyTimesBesideABusyCore) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
    }
  });
  const std::vector<Slowdown> all = slowdowns();
  for (int i = 0; i < 20; ++i) {
    EXPECT_TRUE(exits(bench({"--against", "base.json"}), 0));
    for (const auto& [flag, regression] : all) {
      const Finished run = bench({"--against", "base.json", "--json", "--", flag});
      ASSERT_TRUE(exits(run, 1)) << flag;
      EXPECT_THAT(regressions(run), Contains(regression)) << flag;
    }
  }
}

TEST_F(BenchTest, MeasuresDeclaredOperationsInPairs) {
  const Finished run = refrace({"bench", source("examples/aba_queue/adapter.cpp"), "--rounds", "1",
                                "--json", "--", "-DFIXED"});
  ASSERT_TRUE(exits(run, 0));
  const Json results = Json::parse(run.out);
  EXPECT_EQ(measurement(results, "push()+pop()").at("allocations"), 0);
  EXPECT_GE(measurement(results, "push()+pop()").at("locked"), 4);
}

TEST_F(BenchTest, BuildsWithAnotherCompiler) {
  const Finished run = bench({"--cxx", "g++", "--json"});
  ASSERT_TRUE(exits(run, 0));
  const Json results = Json::parse(run.out);
  EXPECT_THAT(results["targets"]["slowed"]["compiler"], testing::Not(HasSubstr("Clang")));
  EXPECT_EQ(measurement(results, "clone_drop").at("atomics"), 2);
}

TEST_F(BenchTest, CountsTheRuntimesOwnSuitesAndPrebuiltLibraries) {
  for (const char* target : {"runtime-lockfree", "glib-object", "rust-arc", "libcxx-shared-ptr"}) {
    const Finished run = refrace({"bench", target, "--rounds", "1", "--json"});
    ASSERT_TRUE(exits(run, 0)) << target;
    const Json results = Json::parse(run.out);
    EXPECT_EQ(measurement(results, "clone_drop").at("locked"), 2) << target;
    if (target != std::string("runtime-lockfree")) continue;
    // The handoff saves the pool's retain and release.
    EXPECT_EQ(measurement(results, "handoff").at("locked"), 2);
    EXPECT_EQ(measurement(results, "send").at("locked"), 0);
  }
}

TEST_F(BenchTest, BuildsALibraryByItsOwnMakefile) {
  fs::copy(source("examples/c_library"), folder, fs::copy_options::recursive);
  const Finished run = refrace({"bench", "blob-static", "--rounds", "0", "--json"});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_EQ(measurement(Json::parse(run.out), "clone_drop").at("atomics"), 2);
}

TEST_F(RevisionTest, ComparesTheWorkingTreeAndLeavesItAlone) {
  commit(".");
  EXPECT_TRUE(exits(against("adapter.cpp"), 0));
  slow_down();
  const std::string status = git({"status", "--short"});
  const Finished run = against("adapter.cpp", "8");
  ASSERT_TRUE(exits(run, 1));
  EXPECT_THAT(regressions(run), Contains("clone_drop atomics"));
  EXPECT_TRUE(Json::parse(run.out).at("times").at(0).contains("ratio_low"));
  EXPECT_EQ(git({"status", "--short"}), status);
}

TEST_F(RevisionTest, GivesAnUncommittedAdapterTheOldHeaders) {
  commit("my lib");
  slow_down();
  EXPECT_TRUE(exits(against("adapter.cpp"), 1));
}

TEST_F(RevisionTest, TakesTheOldEntryOfANamedTarget) {
  const auto catalogue = [&](const Words& flags) {
    write("refrace.json",
          Json{{"version", 1},
               {"targets", {{"mine", {{"adapter", "adapter.cpp"}, {"flags", flags}}}}}}
              .dump());
  };
  catalogue({});
  commit(".");
  catalogue({"-DADD_ALLOCATION"});
  EXPECT_THAT(regressions(against("mine")), Contains("clone_drop allocations"));
}

TEST_F(RevisionTest, RefusesWhatItCannotRewind) {
  EXPECT_TRUE(refuses(against("adapter.cpp"), "has no revision `HEAD`"));
  fs::remove_all(folder / ".git");
  EXPECT_TRUE(refuses(against("adapter.cpp"), "not in a git repository"));
}

}  // namespace
}  // namespace refrace::test
