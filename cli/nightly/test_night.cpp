#include "cli/nightly/test_night.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/nightly/night_target.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

// Turns grow by this factor, so that a case which only ever fails is noticed early, and few
// executions go to searches that start afresh.
constexpr std::uint64_t kGrowthOfTurns = 8;

Liberties with_those_of(const std::vector<OpsFile>& files, Liberties liberties) {
  using Kind = Decision::Kind;
  for (const OpsFile& file : files) {
    for (const Decision& decision : file.schedule) {
      liberties.weak_memory |= decision.kind == Kind::Stale || decision.kind == Kind::Fail;
      liberties.early_timeouts |= decision.kind == Kind::Timeout || decision.kind == Kind::Leap;
      liberties.spurious_wakeups |= decision.kind == Kind::Wake;
    }
  }
  return liberties;
}

}  // namespace

bool TestNight::Case::is_worth_more() const {
  constexpr std::uint64_t kFewestTelling = 80;
  return can_be_searched() && (failures < kFewestTelling || failures < result.executions);
}

TestNight::TestNight(std::unique_ptr<BuiltTarget> built, const Outset& outset, TargetRecord& record,
                     SearchOptions options)
    : built_(std::move(built)),
      record_(record),
      options_(std::move(options)),
      earlier_tests_(last_tests_of(outset.past, record.name, outset.night.night)),
      tracker_(outset, *built_, record) {
  // The report applies the first, and the others are for adapters.
  options_.accepted.clear();
  options_.required.clear();
  options_.without.clear();
}

Budget TestNight::run(const Budget& budget, const std::function<void()>& checkpoint) {
  Budget left = budget;
  try {
    list_cases();
    for (Case& one : cases_) begin(one);
    left = share_out(budget, checkpoint);
    for (Case& one : cases_) conclude(one);
    report_problems();
  } catch (const NoVerdict& error) {
    set_problem(record_, error.what());
  } catch (const UsageError& error) {
    set_problem(record_, error.what());
  }
  return left;
}

void TestNight::list_cases() {
  record_.tests = list_tests(*built_, "");
  for (const std::string& name : record_.tests) cases_.push_back({.result = {.name = name}});
  tracker_.note_orphans(record_.tests);
  std::erase_if(earlier_tests_, [&](const std::string& name) {
    return std::ranges::count(record_.tests, name) != 0;
  });
  if (!earlier_tests_.empty()) {
    add_note(
        fmt::format("gone or disabled since it last ran: {}", fmt::join(earlier_tests_, ", ")));
  }
}

// However short the night's time, a case gets all that a verdict takes.
void TestNight::begin(Case& one) {
  if (interrupted()) throw Interrupted();
  try {
    tracker_.recheck(one.result.name);
    show_progress(record_.name + ": running " + one.result.name);
    one.probed = probe_test(*built_, one.result.name, options_.liberties);
  } catch (const NoVerdict& error) {
    one.result.no_verdict = error.what();
    return;
  }
  if (!one.probed.repeats) {
    add_note(one.result.name +
             " does not repeat under one schedule, so a failure of it may not replay");
  }
  one.has_schedules = one.probed.has_threads || !one.probed.repeats;
  if (one.has_schedules) {
    take_turn(one, {.executions = kFewestOfTest}, options_.liberties);
  } else {
    ++record_.executions;
  }
}

Budget TestNight::share_out(const Budget& budget, const std::function<void()>& checkpoint) {
  // A finding is saved when its turn ends.
  constexpr double kLongestTurnSeconds = 600;
  constexpr double kShortestTurnSeconds = 0.05;
  constexpr std::uint64_t kLongestTurn = 1'000'000'000;
  const Stopwatch clock;
  for (std::uint64_t most = kFewestOfTest; std::ranges::any_of(cases_, &Case::is_worth_more);) {
    most = std::min(most * kGrowthOfTurns, kLongestTurn);
    auto waiting = std::ranges::count_if(cases_, &Case::is_worth_more);
    for (Case& one : cases_) {
      const Budget left = budget.after(clock.seconds(), record_.executions);
      if (budget.is_spent(clock.seconds(), record_.executions)) return left;
      if (!one.is_worth_more()) continue;
      Budget turn = left.part(1 / static_cast<double>(waiting--));
      turn.executions = turn.executions == 0 ? most : std::min(turn.executions, most);
      if (turn.seconds) {
        turn.seconds = std::clamp(*turn.seconds, kShortestTurnSeconds, kLongestTurnSeconds);
      }
      take_turn(one, turn, options_.liberties);
    }
    checkpoint();
  }
  return budget.after(clock.seconds(), record_.executions);
}

TestNight::Tally TestNight::take_turn(Case& one, const Budget& budget, Liberties liberties) {
  SearchOptions options = options_;
  options.seed = mix(mix(options_.seed, fingerprint(one.result.name)), one.result.executions);
  options.seconds = budget.seconds;
  options.executions = budget.executions;
  options.liberties = liberties;
  Tally tally;
  Summary turn = search_test(*built_, options, one.probed,
                             {.keep_going = true,
                              .on_failure = [&] { ++tally.failures; },
                              .is_known = std::bind_front(&TestTracker::knows, &tracker_)});
  tally.executions = turn.statistics.executions;
  one.failures += tally.failures;
  one.result.executions += tally.executions;
  one.result.excused += turn.statistics.excused;
  one.result.no_verdict = turn.no_verdict;
  record_.executions += tally.executions;
  record_.seconds += turn.seconds;
  for (const std::string& note : turn.notes) add_note(note);
  // Each turn may name another line.
  if (!turn.x86_place.empty() && !std::exchange(holds_only_for_x86_, true)) {
    add_note(all_notes(turn).back());
  }
  for (Finding& finding : turn.findings) tracker_.enter(std::move(finding));
  if (interrupted()) throw Interrupted();
  return tally;
}

void TestNight::conclude(Case& one) {
  const bool can_tell = !one.can_be_searched() || search_again(one);
  if (one.has_schedules) one.result.no_verdict = why_no_verdict(one.result, options_);
  if (!one.result.no_verdict.empty()) {
    tracker_.leave_standing(one.result.name, one.result.name + " has no verdict");
  } else if (!can_tell) {
    tracker_.leave_standing(one.result.name,
                            "another failure ends " + one.result.name + " too early to tell");
  } else {
    tracker_.acquit(one.result.name);
  }
}

// For the findings in doubt, since the case's share may have been small, or have lacked what they
// need. Returns whether enough executions ran to their end.
bool TestNight::search_again(Case& one) {
  constexpr Budget kEnough{.seconds = 60, .executions = 8000};
  constexpr std::uint64_t kMostCutShort = 150;
  constexpr std::uint64_t kEnoughBetweenFailures = 200;
  const Stopwatch clock;
  Tally all;
  for (std::uint64_t most = kFewestOfTest; one.can_be_searched() && all.failures < kMostCutShort &&
                                           !kEnough.is_spent(clock.seconds(), all.executions);
       most *= kGrowthOfTurns) {
    const std::vector<OpsFile> doubted = tracker_.in_doubt(one.result.name);
    if (doubted.empty()) break;
    Budget turn = kEnough.after(clock.seconds(), all.executions);
    turn.executions = std::min(turn.executions, most);
    const Tally more = take_turn(one, turn, with_those_of(doubted, options_.liberties));
    all = {all.executions + more.executions, all.failures + more.failures};
  }
  return all.failures == 0 || all.executions >= all.failures + kEnoughBetweenFailures;
}

void TestNight::add_note(const std::string& note) {
  if (std::ranges::count(record_.notes, note) == 0) record_.notes.push_back(note);
}

void TestNight::report_problems() {
  std::vector<std::string> problems;
  for (const Case& one : cases_) {
    const std::string& why = one.result.no_verdict;
    if (!why.empty())
      problems.push_back(one.result.name == kWholeProgram ? why : one.result.name + ": " + why);
  }
  if (!problems.empty()) set_problem(record_, fmt::to_string(fmt::join(problems, "\n")));
  if (std::ranges::none_of(cases_, &Case::has_schedules)) {
    add_note("no test started a thread, so each had only one schedule");
  }
}

}  // namespace refrace
