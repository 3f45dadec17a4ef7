// Only a hang that is the target's own doing fails a run.
#include <unistd.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "tests/verdicts/running.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Stopped : public CommandTest {
 protected:
  static Words search(const std::string& command) {
    return {command,        source("tests/verdicts/demanding.cpp"),
            "--jobs",       "1",
            "--seed",       "1",
            "--profile",    "memory",
            "--executions", "1500",
            "--json"};
  }

  static void nap() { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }

  // Returns its id, or 0 if the command ended first.
  static int stop_a_job(Running& running, bool with_its_worker) {
    for (; running.goes_on(); nap()) {
      for (const int job : running.jobs()) {
        std::error_code gone;
        const fs::directory_iterator threads("/proc/" + std::to_string(job) + "/task", gone);
        if (std::distance(threads, {}) < 3) continue;
        const int stopped = with_its_worker ? -getpgid(job) : job;
        if (kill(stopped, SIGSTOP) == 0) return stopped;
      }
    }
    return 0;
  }
};

TEST_F(Stopped, AStoppedWorkerIsWaitedFor) {
  // Compiled first, so that the only processes are those of the search.
  ASSERT_TRUE(exits(check(source("tests/verdicts/demanding.cpp"), 100), 0));
  Running checking(search("check"), {{"MODE", "busy"}}, folder);
  const int job = stop_a_job(checking, false);
  Running stressing(search("stress"), {{"MODE", "busy"}}, folder);
  const int group = stop_a_job(stressing, true);
  for (const auto& [running, stopped] : {std::pair(&checking, job), std::pair(&stressing, group)}) {
    ASSERT_NE(stopped, 0);
    // By then it has been silent for as long as a deadlock takes.
    while (running->goes_on() && running->remarks().find("been stopped") == std::string::npos)
      nap();
    kill(stopped, SIGCONT);
    const Finished run = running->finish();
    EXPECT_TRUE(exits(run, 0));
    EXPECT_THAT(run.err, HasSubstr("has been stopped"));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("hung")));
  }
}

TEST_F(Stopped, AHangThatNoFreshProcessRepeatsIsANote) {
  for (const char* command : {"check", "stress"}) {
    fs::remove(folder / "marker");
    const Finished run = refrace(search(command), {{"MODE", "blocks-once"}});
    ASSERT_TRUE(exits(run, 0)) << command;
    const auto summary = nlohmann::json::parse(run.out);
    EXPECT_EQ(summary.at("executions"), 1500);
    EXPECT_THAT(summary.at("notes").dump(), HasSubstr("hung, but no fresh process did"));
  }
}

TEST_F(Stopped, NorDoesSuchAHangFailANight) {
  Words night = search("nightly");
  night.emplace_back("--no-bench");
  const Finished run = refrace(night, {{"MODE", "blocks-once"}});
  ASSERT_TRUE(exits(run, 0));
  const auto summary = nlohmann::json::parse(run.out);
  EXPECT_THAT(summary.at("findings"), testing::IsEmpty());
  EXPECT_THAT(summary.at("targets").at(0).at("notes").dump(),
              HasSubstr("hung, but no fresh process did"));
}

TEST_F(Stopped, AHangThatOnlyFreeThreadsRepeatIsAFinding) {
  const Finished run = refrace(search("stress"), {{"MODE", "blocks-freely"}});
  ASSERT_TRUE(exits(run, 1));
  const auto finding = nlohmann::json::parse(run.out).at("findings").at(0);
  EXPECT_EQ(finding.at("kind"), "deadlock");
  EXPECT_EQ(finding.at("confirmed"), true);
}

}  // namespace
}  // namespace refrace::test
