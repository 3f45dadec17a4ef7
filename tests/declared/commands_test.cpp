// One adapter of a container, unchanged, under every command.
#include <nlohmann/json.hpp>

#include "fixture.hpp"

namespace refrace::test {
namespace {

class AbaQueue : public CommandTest {
 protected:
  Finished run(const std::string& command, const Words& more) const {
    Words arguments = {command, adapter, "--seed", "1", "--jobs", "1"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments);
  }

  const std::string adapter = source("examples/aba_queue/adapter.cpp");
};

TEST_F(AbaQueue, AShrunkFindingReplaysAndIsExplored) {
  const Finished found = check(adapter, Median{1000}.for_bug());
  ASSERT_TRUE(finds_one_of(found, {"wrong-result", "livelock"}));
  EXPECT_THAT(found.out, testing::HasSubstr("queue.hpp:"));
  const std::string saved = reproducer_of(found);
  EXPECT_LE(std::ranges::count(read(saved), '('), 2 + 6) << read(saved);
  EXPECT_TRUE(exits(refrace({"replay", saved}), 1));
  EXPECT_TRUE(exits(refrace({"explore", saved}), 1));
  EXPECT_TRUE(exits(refrace({"explore", saved, "--", "-DFIXED"}), 0));
  EXPECT_TRUE(exits(check(adapter, Median{1000}.for_twin(), {"--", "-DFIXED"}), 0));
}

TEST_F(AbaQueue, AnAuditFindsOrdersThatItNeeds) {
  const Finished audit = run("audit", {"--executions", "1000", "--json", "--", "-DFIXED"});
  ASSERT_TRUE(exits(audit, 0));
  EXPECT_THAT(audit.out, testing::HasSubstr("wrong-result"));
}

TEST_F(AbaQueue, ANightHasTheFinding) {
  const Finished night = run("nightly", {"--executions", "20000", "--no-bench", "--json"});
  ASSERT_TRUE(exits(night, 1));
  EXPECT_THAT(night.out, testing::HasSubstr("pop()"));
}

TEST_F(Declared, FreeThreadsWaitAndAreJudged) {
  const auto stress = [&](const char* mode) {
    return refrace({"stress", own_oracle(), "--profile", "memory", "--threads", "3", "--executions",
                    "600", "--seed", "1", "--jobs", "1"},
                   {{"MODE", mode}});
  };
  EXPECT_TRUE(exits(stress("waits roles"), 0));
  EXPECT_TRUE(finds(stress("queue destroys_twice"), "double-free"));
}

}  // namespace
}  // namespace refrace::test
