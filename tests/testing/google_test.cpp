// `refrace test` on GoogleTest's cases.
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

class Google : public CommandTest {
 protected:
  Finished test(const std::string& file, Words more) const {
    more.insert(more.begin(),
                {"test", source(file), "--seed", "1", "--jobs", "1", "--executions", "400"});
    return refrace(more);
  }

  static std::map<std::string, bool> passed(const Finished& run) {
    std::map<std::string, bool> by_name;
    for (const auto json = nlohmann::json::parse(run.out); const auto& each : json.at("tests")) {
      EXPECT_GT(each.at("executions"), 0);
      by_name[each.at("name")] = each.at("passed");
    }
    return by_name;
  }
};

TEST_F(Google, TheFlakyOneOfThreeIsNamedAndReplaysEveryTime) {
  const Finished run = test("examples/flaky_test/ticket_test.cpp", {"--json"});
  ASSERT_TRUE(exits(run, 1));
  const std::map<std::string, bool> expected = {{"Tickets.ComeBackFromAnyThread", true},
                                                {"Tickets.TheLastGoesToOneBuyer", false},
                                                {"Tickets.AreEnoughForTwo", true}};
  EXPECT_EQ(passed(run), expected);
  const auto finding = nlohmann::json::parse(run.out).at("findings").at(0);
  EXPECT_EQ(finding.at("test"), "Tickets.TheLastGoesToOneBuyer");
  const std::string reproducer = finding.at("reproducer");
  EXPECT_THAT(read(reproducer), testing::ContainsRegex("schedule:\n[^\n]*\n$"));
  for (int replays = 0; replays < 20; ++replays) {
    ASSERT_TRUE(finds(refrace({"replay", reproducer}), "test-failed"));
  }
}

TEST_F(Google, FixturesParametersMocksAndDeathTestsWork) {
  const std::string file = "tests/testing/google_habits.cpp";
  const std::map<std::string, bool> expected = {{"Assertion.ReturnsPastAThread", false},
                                                {"Others.Mock", true},
                                                {"Typed/std::odd name-1.Fails", false},
                                                {"Others.Death", true},
                                                {"Others.Skipped", false},
                                                {"Atomically/Counter.CountsBoth/0", false},
                                                {"Atomically/Counter.CountsBoth/1", true}};
  EXPECT_EQ(passed(test(file, {"--json", "--junit", "out/result.xml"})), expected);
  const std::string junit = read("out/result.xml");
  EXPECT_THAT(junit, testing::HasSubstr(R"(tests="7" failures="3" errors="0")"));
  EXPECT_THAT(junit, testing::HasSubstr("lost &lt;one&gt; &amp; more"));

  EXPECT_TRUE(finds(test(file, {"--filter", "Assertion.*"}), "test-failed"));
  EXPECT_EQ(passed(test(file, {"--json", "--filter", "*/1:*Mock-Others.*"})).size(), 1);
  EXPECT_THAT(junit, testing::HasSubstr(R"(skipped="1")"));
  EXPECT_TRUE(exits(test(file, {"--filter", "*Skipped"}), 3));
  EXPECT_TRUE(refuses(test(file, {"--filter", "Nothing"}), "matches no test"));
}

}  // namespace
}  // namespace refrace::test
