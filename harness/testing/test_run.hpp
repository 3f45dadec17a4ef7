// One execution of a test is the whole life of its program, within a job's process: fresh statics,
// the initialisers, main(), and the exit. A finding ends the job.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "program/ops_file.hpp"
#include "protocol/record.hpp"
#include "sched/scheduler.hpp"
#include "testing/image.hpp"
#include "testing/leak_check.hpp"

namespace refrace {

enum class Exit : std::uint8_t { Normal, Quick, Immediate };

class TestRun {
 public:
  // There is one in a job. `arguments` follow the program's name.
  TestRun(Record& record, std::string_view text, std::vector<std::string> arguments = {});
  // Null unless the calling thread is one of an execution's.
  static TestRun* current();

  const OpsFile& file() const { return file_; }
  Scheduler& scheduler() { return scheduler_; }
  bool offers_weak_memory() const;

  // Returns false if it has left something that the next execution must not meet.
  bool execute(Strategy& strategy, const Conditions& conditions, bool generous_timeouts = true);

  // `pc` is null if main() has returned.
  [[noreturn]] void exit(int status, Exit way, void* pc);
  int at_exit(Exit way, std::function<void(int status)> handler);

 private:
  static void run_main(ScheduledThread& self);
  void prepare_google_test() const;
  void judge_exit();
  [[noreturn]] void end_stuck(Stuck stuck);
  void note_stuck_threads(bool only_blocked);

  Record& record_;
  OpsFile file_;
  std::vector<std::string> words_;
  std::vector<char*> arguments_;
  Scheduler scheduler_;
  Image image_;
  LeakCheck leaks_;
  std::uint64_t process_state_ = 0;
  std::vector<std::pair<Exit, std::function<void(int)>>> exit_handlers_;
  std::size_t finalisers_left_ = 0;
  bool may_leak_ = false;  // it has left without its destructors
};

}  // namespace refrace
