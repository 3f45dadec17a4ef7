#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(BenchTest, CountsAndTimesEachOperationOfTargetsSideBySide) {
  const Finished run = refrace({"bench", source("bench/tests/slowed.cpp"), "std-shared-ptr",
                                "--only", "clone_drop,make_drop", "--rounds", "1", "--json"});
  ASSERT_TRUE(exits(run, 0));
  const Json results = Json::parse(run.out);
  ASSERT_EQ(results.at("measurements").size(), 4U);
  const Json clone = measurement(results, "clone_drop");
  EXPECT_EQ(clone.at("atomics"), 2);
  EXPECT_EQ(clone.at("allocations"), 0);
  EXPECT_GT(clone.at("nanoseconds"), 0);
  EXPECT_EQ(measurement(results, "make_drop").at("allocations"), 1);
  EXPECT_EQ(measurement(results, "make_drop").at("bytes"), 16);
  // libstdc++ would use no atomics in a process that never had a thread.
  EXPECT_EQ(results.at("measurements")[3].at("locked"), 2);
}

TEST_F(BenchTest, CountsAnAtomicOnceWhateverItsWidth) {
  for (const char* flag : {"-mno-cx16", "-mcx16"}) {
    const Finished run = wide({"--", flag});
    ASSERT_TRUE(exits(run, 0));
    const Json results = Json::parse(run.out);
    EXPECT_EQ(measurement(results, "fence_1").at("atomics"), 1) << flag;
    EXPECT_EQ(measurement(results, "under_mutex").at("atomics"), 3) << flag;
    for (const std::string act : {"load_", "store_", "release_", "exchange_", "compare_"}) {
      for (const char* bytes : {"12", "16", "32"}) {
        EXPECT_EQ(measurement(results, act + bytes).at("atomics"), 1) << act << bytes << flag;
      }
    }
  }
}

TEST_F(BenchTest, JudgesWideAtomicsAgainstABaselineThatCountedThemRoughly) {
  Json old = Json::parse(wide({"--", "-mcx16"}).out);
  for (Json& each : old.at("measurements")) {
    each["atomics"] = each.at("rough_atomics");
    each.erase("rough_atomics");
  }
  ASSERT_EQ(measurement(old, "load_16").at("atomics"), 2);
  write("old.json", old.dump());
  const Finished same = wide({"--against", "old.json", "--", "-mcx16"});
  EXPECT_TRUE(exits(same, 0));
  EXPECT_EQ(Json::parse(same.out).at("improvements"), Json::array());
  EXPECT_THAT(regressions(wide({"--against", "old.json", "--", "-mcx16", "-DSECOND_LOAD"})),
              Contains("under_mutex atomics"));
}

TEST_F(BenchTest, IgnoresGoogleBenchmarksVariables) {
  const Finished run = refrace({"bench", source("bench/tests/slowed.cpp"), "--only", "clone_drop",
                                "--rounds", "1", "--json"},
                               {{"BENCHMARK_FILTER", "nothing"},
                                {"BENCHMARK_LIST_TESTS", "true"},
                                {"BENCHMARK_OUT", "theirs.json"}});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_GT(measurement(Json::parse(run.out), "clone_drop").at("nanoseconds"), 0);
  EXPECT_FALSE(fs::exists(folder / "theirs.json"));
}

TEST_F(BenchTest, PassesUnchangedCodeAndCatchesEachSlowdown) {
  std::vector<Slowdown> all = slowdowns();
  all.push_back({"-DADD_LOAD", "clone_drop atomics"});
  EXPECT_TRUE(exits(bench({"--against", "base.json"}), 0));
  for (const auto& [flag, regression] : all) {
    const Finished run = bench({"--against", "base.json", "--json", "--", flag});
    ASSERT_TRUE(exits(run, 1)) << flag;
    EXPECT_THAT(regressions(run), Contains(regression)) << flag;
  }
}

TEST_F(BenchTest, NamesARegressionAndDoesNotSaveItOverItsBaseline) {
  ASSERT_TRUE(exits(bench({"--save", "base.json"}), 0));
  const std::string saved = read("base.json");
  const Finished run =
      bench({"--against", "base.json", "--save", "base.json", "--", "-DADD_ATOMIC"});
  EXPECT_TRUE(exits(run, 1));
  EXPECT_THAT(run.out, testing::ContainsRegex("slowed +clone_drop +atomics +2 -> 3 +\\+50.0%"));
  EXPECT_EQ(read("base.json"), saved);
}

TEST_F(BenchTest, SavesPartOfABaselineAndKeepsTheRest) {
  ASSERT_TRUE(exits(bench({"std-shared-ptr", "--save", "base.json"}), 0));
  const auto size = [&] { return Json::parse(read("base.json")).at("measurements").size(); };
  const std::size_t whole = size();
  ASSERT_TRUE(exits(bench({"--save", "base.json"}), 0));
  EXPECT_EQ(size(), whole);
  const Finished part =
      bench({"--only", "clone_drop", "--save", "base.json", "--", "-DADD_ATOMIC"});
  EXPECT_THAT(part.out, HasSubstr("base.json keeps"));
  EXPECT_EQ(size(), whole);
  EXPECT_THAT(bench({"--only", "clone_drop", "--against", "base.json", "--", "-DADD_ATOMIC"}).out,
              HasSubstr("No regression against base.json, in 1 operation\n"));
  EXPECT_TRUE(
      refuses(bench({"--only", "clone_drop", "--save", write("newer.json", R"({"version": 2})")}),
              "reads version 1"));
}

TEST_F(BenchTest, TellsAdaptersOfOneNameApartByTheirFiles) {
  const std::string text = read_file(source("bench/tests/slowed.cpp"));
  write("fast.cpp", text);
  write("slow.cpp", "#define ADD_ATOMIC\n" + text);
  const auto run = [&](Words words) {
    words.insert(words.begin(), {"bench", "--rounds", "0", "--only", "clone_drop"});
    return refrace(words);
  };
  ASSERT_TRUE(exits(run({"fast.cpp", "slow.cpp", "--save", "base.json"}), 0));
  EXPECT_THAT(run({"./slow.cpp", "fast.cpp", "slow.cpp", "--against", "base.json"}).out,
              HasSubstr("No regression against base.json, in 2 operations"));
  EXPECT_TRUE(exits(run({"slow.cpp", "--against", "base.json"}), 0));
}

TEST_F(BenchTest, ReportsAnOperationThatDisappeared) {
  ASSERT_TRUE(exits(bench({"--save", "base.json"}), 0));
  const Finished run = bench({"--against", "base.json", "--json", "--", "-DNO_COUNT"});
  ASSERT_TRUE(exits(run, 1));
  EXPECT_THAT(regressions(run), ElementsAre("use_count missing"));
}

TEST_F(BenchTest, RefusesABadBaselineByItsCause) {
  ASSERT_TRUE(exits(bench({"--save", "base.json"}), 0));
  const std::string good = read("base.json");
  const auto against = [&](const std::string& text) {
    return bench({"--against", write("bad.json", text), "--save", "new.json"});
  };
  const auto with = [&](const std::string& pointer, const Json& value) {
    Json changed = Json::parse(good);
    changed[Json::json_pointer(pointer)] = value;
    return changed.dump();
  };
  EXPECT_TRUE(refuses(bench({"--against", "absent.json"}), "absent.json: No such file"));
  EXPECT_TRUE(refuses(against(good.substr(0, good.size() / 2)), "bad.json: parse error"));
  EXPECT_TRUE(refuses(against(with("/version", 2)), "reads version 1, not `2`"));
  EXPECT_TRUE(refuses(against(with("/measurements", Json::array())), "a list of measurements"));
  EXPECT_TRUE(refuses(against(with("/measurements/0/atomics", "two")), "expected a number"));
  EXPECT_TRUE(refuses(against(with("/measurements/0/atomics", -1)), "negative"));
  EXPECT_TRUE(refuses(refrace({"bench", "std-shared-ptr", "--against", "base.json"}),
                      "has no target `std-shared-ptr`"));
  EXPECT_FALSE(fs::exists(folder / "new.json"));
  EXPECT_TRUE(exits(against("\xef\xbb\xbf" + good + "\r\n"), 0));
}

TEST_F(BenchTest, RefusesBadOptionsAndGivesNoVerdictOnACrash) {
  EXPECT_TRUE(refuses(bench({"--only", "clone_drip"}), "did you mean `clone_drop`"));
  EXPECT_TRUE(refuses(bench({"--cxx", "no-such-compiler"}), "there is no compiler"));
  EXPECT_TRUE(refuses(bench({"--against", "a", "--against-rev", "HEAD"}), "not both"));
  const Finished crashed = bench({"--", "-DADD_CRASH"});
  EXPECT_TRUE(exits(crashed, 3));
  EXPECT_THAT(crashed.err, HasSubstr("ended with status 134"));
}

}  // namespace
}  // namespace refrace::test
