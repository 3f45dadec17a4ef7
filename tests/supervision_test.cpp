// However a target ends, or refrace does, there is a report and no worker is left.
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <thread>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using namespace std::chrono_literals;

struct Misbehaviour {
  const char* mode;
  const char* kind;
  const char* said;
};

void PrintTo(const Misbehaviour& misbehaviour, std::ostream* out) { *out << misbehaviour.mode; }

class Misbehaving : public CommandTest, public testing::WithParamInterface<Misbehaviour> {};

TEST_P(Misbehaving, GivesAFindingThatReplays) {
  const auto [mode, kind, said] = GetParam();
  for (const char* profile : {"full", "race"}) {
    const Finished run = check(source("tests/adapters/misbehaving.cpp"), 5000,
                               {"--profile", profile}, {{"MODE", mode}});
    ASSERT_TRUE(finds(run, kind));
    EXPECT_THAT(run.out, HasSubstr(said));
    EXPECT_THAT(run.out, testing::Not(HasSubstr("Unconfirmed")));
    // A hang is the same to the driver in both profiles, and takes seconds to be sure of.
    if (std::string(kind) != "crash") return;
    EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}, {{"MODE", mode}}), kind));
  }
}

INSTANTIATE_TEST_SUITE_P(Each, Misbehaving,
                         testing::Values(Misbehaviour{"segfault", "crash", "invalid address"},
                                         Misbehaviour{"abort", "crash", "aborted"},
                                         Misbehaviour{"thread", "crash", "aborted"},
                                         Misbehaviour{"throw", "crash", "three is a crowd"},
                                         Misbehaviour{"exit", "crash", "exited"},
                                         Misbehaviour{"_exit", "crash", "exited with status 7"},
                                         Misbehaviour{"kill", "crash", "Killed"},
                                         Misbehaviour{"overflow", "crash", "the target"},
                                         Misbehaviour{"loop", "livelock",
                                                      "without reaching an atomic"},
                                         Misbehaviour{"block", "deadlock", "system call"}));

using Supervision = CommandTest;

std::vector<int> children_of(int process) {
  const std::string id = std::to_string(process);
  std::ifstream list("/proc/" + id + "/task/" + id + "/children");
  return {std::istream_iterator<int>(list), {}};
}

bool is_alive(int process) {
  std::ifstream status("/proc/" + std::to_string(process) + "/stat");
  std::string line;
  return std::getline(status, line) && line.find(") Z ") == std::string::npos;
}

// The limit is only there so that a failure is no hang.
template <class Condition>
bool eventually(Condition holds) {
  for (int looks = 0; looks < 30'000 && !holds(); ++looks) std::this_thread::sleep_for(10ms);
  return holds();
}

class Signalled : public CommandTest {
 protected:
  // Signals a long search once both of its jobs are fuzzing, and sees that they all go.
  Finished signal_a_search(int signal) {
    const MemoryFile out;
    Process driver(
        {.arguments = {command_path(), "check", "std-shared-ptr", "--time", "1h", "--jobs", "2"},
         .descriptors = {{STDOUT_FILENO, out.descriptor()}},
         .directory = folder});
    std::vector<int> workers;
    EXPECT_TRUE(eventually([&] {
      workers = children_of(driver.id());
      int jobs = 0;
      for (const int server : children_of(driver.id())) {
        for (const int job : children_of(server)) {
          workers.push_back(job);
          std::error_code gone;
          const fs::directory_iterator threads("/proc/" + std::to_string(job) + "/task", gone);
          jobs += std::distance(threads, {}) > 3 ? 1 : 0;
        }
      }
      return jobs == 2;
    }));
    kill(driver.id(), signal);
    const int status = driver.wait();
    EXPECT_TRUE(eventually([&] { return std::ranges::none_of(workers, is_alive); }));
    return {status, out.tail(4096), ""};
  }
};

TEST_F(Signalled, CtrlCPrintsTheSummarySoFar) {
  const Finished run = signal_a_search(SIGINT);
  EXPECT_TRUE(exits(run, 130));
  EXPECT_THAT(run.out, testing::ContainsRegex("nothing found in .* s, when interrupted"));
  EXPECT_THAT(run.out, testing::ContainsRegex("executions +[1-9]"));
}

TEST_F(Signalled, SigkillLeavesNoWorker) {
  EXPECT_TRUE(exits(signal_a_search(SIGKILL), 128 + SIGKILL));
}

}  // namespace
}  // namespace refrace::test
