// A finding that rests on what earlier executions left in the target is still confirmed.
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

class KeptState : public CommandTest {
 protected:
  // Returns the reproducer's text.
  std::string expect_confirmed(const char* mode, const char* seed, const std::string& kind) const {
    const Finished run = refrace({"check", source("tests/verdicts/remembering.cpp"), "--jobs", "1",
                                  "--seed", seed, "--executions", "100000", "--json"},
                                 {{"MODE", mode}});
    EXPECT_TRUE(exits(run, 1));
    const auto finding = nlohmann::json::parse(run.out).at("findings").at(0);
    EXPECT_EQ(finding.at("confirmed"), true) << seed;
    EXPECT_TRUE(finds(refrace({"replay", finding.at("reproducer")}, {{"MODE", mode}}), kind));
    return read(finding.at("reproducer"));
  }
};

TEST_F(KeptState, ARecordThatAnExitedThreadLeft) {
  for (const char* seed : {"1", "2", "3"}) {
    EXPECT_THAT(expect_confirmed("takes-over", seed, "data-race"),
                testing::HasSubstr("switching threads"));
  }
}

TEST_F(KeptState, ACountThatTakesThousandsOfRuns) {
  EXPECT_THAT(expect_confirmed("wraps", "1", "crash"), testing::HasSubstr("\nruns "));
}

}  // namespace
}  // namespace refrace::test
