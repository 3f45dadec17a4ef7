// A search that checked next to nothing gives no verdict.
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Enough : public CommandTest {
 protected:
  // An execution takes milliseconds, so that no machine gets to a thousand in a short time.
  Finished slow(const std::string& command, const Words& more) const {
    Words arguments = {
        command, source("tests/verdicts/demanding.cpp"), "--jobs", "1", "--seed", "1", "--profile",
        "memory"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments, {{"MODE", "slow"}});
  }
};

TEST_F(Enough, TooFewExecutionsAreNoVerdict) {
  for (const char* command : {"check", "stress", "audit"}) {
    const Finished run = slow(command, {"--time", "0.1", "--json"});
    ASSERT_TRUE(exits(run, 3)) << command;
    const auto summary = nlohmann::json::parse(run.out);
    EXPECT_THAT(summary.at("no_verdict").get<std::string>(),
                HasSubstr("only " + summary.at("executions").dump() + " execution"));
  }
  const Finished cut_short = slow("check", {"--time", "0.1", "--executions", "5000"});
  EXPECT_TRUE(exits(cut_short, 3));
  EXPECT_THAT(cut_short.out, testing::StartsWith("demanding: no verdict"));
  EXPECT_THAT(cut_short.err, HasSubstr("a verdict takes 1,000"));
}

TEST_F(Enough, ANightRunsEnoughHoweverShortItsTime) {
  const Finished run = refrace({"nightly", source("tests/verdicts/demanding.cpp"), "--profile",
                                "memory", "--time", "0.001", "--no-bench", "--json"});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_GE(nlohmann::json::parse(run.out).at("targets").at(0).at("executions"), 1000);
}

TEST_F(Enough, AFastSecondTargetDoesNotMakeUpForASlowOne) {
  const Finished run = slow("check", {"--time", "0.6", "--against", "std-shared-ptr"});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.err, HasSubstr("demanding: only "));
}

TEST_F(Enough, ThreadsThatCannotSwitchInsideAnOperationAreNoVerdict) {
  const Finished run =
      check(source("tests/verdicts/reclaimer.cpp"), 2000, {}, {{"MODE", "unseen-retain"}});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.err, HasSubstr("threads could not switch inside `clone`"));
}

TEST_F(Enough, TheUserMayAskForFew) {
  EXPECT_TRUE(exits(slow("check", {"--executions", "30"}), 0));
  const std::string program =
      write("two.ops", "refrace 2\nsetup:\na = make\nb = clone a\nthread 1:\ndrop b\n");
  EXPECT_TRUE(exits(slow("check", {"--time", "0.1", "--programs", program}), 0));
  EXPECT_TRUE(exits(slow("stress", {"--time", "0.1", "--programs", program}), 0));
}

}  // namespace
}  // namespace refrace::test
