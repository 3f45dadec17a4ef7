// A target gets the stack that it would have anyway, and a large leak does not fill the machine.
#include <thread>

#include "tests/verdicts/running.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Room : public CommandTest {
 protected:
  static Words search(const std::string& command, int executions, const Words& more,
                      const std::string& adapter = "demanding") {
    Words arguments = {command,        source("tests/verdicts/" + adapter + ".cpp"),
                       "--seed",       "1",
                       "--executions", std::to_string(executions)};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }

  Finished with_stack(const std::string& limit, const char* mode, const Words& arguments,
                      Environment environment = {}) const {
    environment["MODE"] = mode;
    Launch launch{.arguments = {"prlimit", "--stack=" + limit + ":", command_path()},
                  .environment = environment,
                  .directory = folder};
    launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
    return run_process(launch);
  }

  // The command is killed if it takes more.
  Finished within_a_gibibyte(const Words& arguments, const Environment& environment) const {
    Running running(arguments, environment, folder);
    for (; running.goes_on(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (running.resident_bytes() >> 30 != 0) return {-1, "", "it took a gibibyte"};
    }
    return running.finish();
  }
};

TEST_F(Room, EveryKindOfThreadHasTheUsualStack) {
  const std::string usual = std::to_string(8 << 20);
  const Words checking = search("check", 100, {"--jobs", "1"});
  EXPECT_TRUE(exits(with_stack(usual, "frame-of-7", checking), 0));
  EXPECT_TRUE(exits(with_stack(usual, "frame-of-7", checking, {{"REFRACE_NO_FIBERS", "1"}}), 0));
  EXPECT_TRUE(exits(with_stack(usual, "frame-of-7", search("stress", 20, {})), 0));
  EXPECT_TRUE(finds(with_stack(usual, "endless-frames", checking), "crash"));
}

TEST_F(Room, TheStackFollowsItsLimit) {
  const Words checking = search("check", 20, {"--jobs", "1"});
  EXPECT_TRUE(exits(with_stack(std::to_string(48 << 20), "frame-of-40", checking), 0));
  EXPECT_TRUE(exits(with_stack("unlimited", "frame-of-40", checking), 0));
  EXPECT_TRUE(finds(with_stack("unlimited", "endless-frames", checking), "crash"));
}

TEST_F(Room, ALargeLeakIsFoundInLittleMemory) {
  const Finished run =
      within_a_gibibyte(search("check", 2000, {"--jobs", "8"}), {{"MODE", "leaks-1"}});
  ASSERT_TRUE(finds(run, "leak"));
  EXPECT_THAT(run.out, testing::Not(HasSubstr("Unconfirmed")));
  EXPECT_TRUE(finds(within_a_gibibyte(search("stress", 2000, {}), {{"MODE", "leaks-1"}}), "leak"));
  EXPECT_TRUE(finds(
      within_a_gibibyte(search("check", 2000, {"--jobs", "2"}), {{"MODE", "leaks-16"}}), "leak"));
  EXPECT_TRUE(finds(within_a_gibibyte(search("check", 2000, {"--jobs", "2"}, "reclaimer"),
                                      {{"MODE", "never"}, {"LARGE", "1"}}),
                    "leak"));
}

TEST_F(Room, ARunThatWouldFillTheHeapIsNoVerdict) {
  const std::string program =
      write("bulk.ops", "refrace 2\nsetup:\na = make\npile = clone_many a 60000\n");
  const Finished run = within_a_gibibyte(search("check", 3, {"--jobs", "1", "--programs", program}),
                                         {{"MODE", "leaks-in-bulk"}});
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.err, HasSubstr("too much of the heap"));
}

TEST_F(Room, LargeObjectsAndALargeCacheAreNoLeak) {
  for (const char* mode : {"large-objects", "large-cache"}) {
    EXPECT_TRUE(
        exits(within_a_gibibyte(search("check", 300, {"--jobs", "2"}), {{"MODE", mode}}), 0))
        << mode;
  }
}

}  // namespace
}  // namespace refrace::test
