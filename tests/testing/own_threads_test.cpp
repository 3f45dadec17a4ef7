// Adapters whose targets start threads of their own: see own_threads.cpp and served_counter.cpp.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

class OwnThreads : public CommandTest {
 protected:
  const std::string pointer = source("tests/testing/own_threads.cpp");
};

TEST_F(OwnThreads, AreScheduledHoweverTheyStartAndEnd) {
  for (const char* mode : {"joins", "detaches", "async", "c11", "waits", "polls", "in-process",
                           "in-thread", "before-main"}) {
    EXPECT_TRUE(exits(check(pointer, 1500, {}, {{"MODE", mode}}), 0)) << mode;
  }
  EXPECT_TRUE(
      exits(check(pointer, 100, {}, {{"MODE", "in-process"}, {"REFRACE_NO_FIBERS", "1"}}), 0));
}

TEST_F(OwnThreads, ALongBacklogIsNoLivelock) {
  const std::string program = write("one.ops", "refrace 2\nthread 1:\n  a = make\n  drop a\n");
  EXPECT_TRUE(exits(check(pointer, 3, {"--programs", program}, {{"MODE", "toils"}}), 0));
}

TEST_F(OwnThreads, TheirBugsAreFoundReplayedAndExplored) {
  for (const char* mode : {"waits", "detaches", "before-main"}) {
    const Environment bug = {{"MODE", mode}, {"BUG", "looks-again"}};
    const Finished found = check(pointer, 1000, {}, bug);
    ASSERT_TRUE(finds(found, "use-after-free"));
    EXPECT_THAT(found.out, testing::ContainsRegex("freed in thread [0-9]\\.1"));
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(found)}, bug), "use-after-free"));
    EXPECT_TRUE(exits(refrace({"explore", reproducer_of(found)}, bug), 1));
    EXPECT_TRUE(exits(refrace({"explore", reproducer_of(found)}, {{"MODE", mode}}), 0));
  }
  EXPECT_TRUE(finds(check(pointer, 1000, {}, {{"BUG", "wakes-for-first"}}), "leak"));
}

TEST_F(OwnThreads, RunFreelyUnderStress) {
  const Words words = {"stress",       pointer, "--seed",    "1",
                       "--executions", "100",   "--profile", "memory"};
  for (const char* mode : {"c11", "polls", "in-process", "before-main"}) {
    EXPECT_TRUE(exits(refrace(words, {{"MODE", mode}}), 0)) << mode;
  }
  EXPECT_TRUE(finds(refrace(words, {{"MODE", "joins"}, {"BUG", "looks-again"}}), "use-after-free"));
}

TEST_F(OwnThreads, TheOracleMayHaveOneToo) {
  const std::string counter = source("tests/testing/served_counter.cpp");
  EXPECT_TRUE(exits(check(counter, 1000), 0));
  EXPECT_TRUE(finds(check(counter, 1000, {}, {{"BUG", "1"}}), "wrong-result"));
}

}  // namespace
}  // namespace refrace::test
