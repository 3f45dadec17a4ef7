// Runs functions as threads under every schedule within a bound, and collects what they note.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <ctime>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "sched/choice_path.hpp"
#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace::test {

using Body = std::function<void()>;
using Outcomes = std::set<std::string>;

// A deadlock or a misuse ends the process, with a message that a death test can match.
class Primitives : public testing::Test {
 protected:
  Primitives();

  // For each schedule, its notes with spaces between. A race is noted as `race`.
  Outcomes outcomes(const std::vector<Body>& threads);
  // The body must note on one scheduled thread what it notes with the real functions. Returns that.
  std::string as_natively(const Body& body);

  void note(const std::string& word);
  // 0 or the name of an error, for a function that returns it.
  void note_error(int error);
  // The result, or the name of errno if it is -1.
  void note_result(long result);

  // Plain accesses, as the compiler pass announces them.
  void write_data();
  void read_data();

  // Returns once each of the other threads has blocked or ended.
  static void let_others_block();
  static timespec from_now(clockid_t clock, Nanoseconds duration);
  static Nanoseconds now(clockid_t clock = CLOCK_MONOTONIC);

  Body before = [] {};  // each schedule, unscheduled
  Body set_up = [] {};  // on thread 0, before the others start
  Body finish = [] {};  // on thread 0, after they have ended
  Bounds bounds{.preemptions = 2, .weak_choices = 1};
  Conditions conditions;
  Liberties liberties{.weak_memory = false, .early_timeouts = false, .spurious_wakeups = false};

 private:
  std::string notes_;
  int data_ = 0;
};

}  // namespace refrace::test
