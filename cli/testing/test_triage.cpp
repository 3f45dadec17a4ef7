#include "cli/testing/test_triage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "shrink/shrink.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// The effort is counted in steps, so that one seed gives one reproducer. A new process, or two
// threads in it, cost about as much as so many.
constexpr std::uint64_t kStepsOfFork = 10'000;
constexpr std::uint64_t kStepsOfShrinking = 40'000'000;
constexpr std::uint64_t kStepsOfSearch = 2'000'000;
constexpr std::uint64_t kRunsOfSearch = 100;  // of a long test

class TestTriage {
 public:
  TestTriage(BuiltTarget& built, const Finding& found, const JobRequest& search)
      : built_(built),
        profile_(profile_named(found.observed.file.profile)),
        kind_(found.kind),
        request_(search) {
    request_.job.assign("replay");
  }

  // The schedule that it took, if it fails in the same way.
  std::optional<OpsFile> follow(const OpsFile& file) {
    request_.guided_runs = 1;
    const std::uint64_t before = steps_;
    const std::optional<Finding> finding = run(file);
    steps_of_run_ = steps_ - before;
    return finding && finding->kind == kind_ ? std::optional(finding->observed.file) : std::nullopt;
  }

  // A race with a free is often the mild face of a use after free, which says more.
  std::optional<OpsFile> escalate(const OpsFile& file) {
    const Profile found_in = std::exchange(profile_, Profile::Memory);
    if (const auto harm = search(file, std::nullopt);
        harm &&
        (harm->kind == FindingKind::UseAfterFree || harm->kind == FindingKind::DoubleFree)) {
      kind_ = harm->kind;
      if (auto failing = follow(harm->observed.file)) return failing;
    }
    profile_ = found_in;
    kind_ = FindingKind::DataRace;
    return std::nullopt;
  }

  // To cut lines from a schedule may not lead to the shortest, so a search for shorter ones
  // follows.
  OpsFile shrunk(const OpsFile& failing) {
    constexpr std::uint32_t kFewDecisions = 5;
    const auto fails = [&](const OpsFile& candidate, Effort) -> std::optional<OpsFile> {
      if (interrupted() || steps_ > kStepsOfShrinking) return std::nullopt;
      show_progress(fmt::format("shrinking a {}: {}", name_of(kind_),
                                counted(candidate.schedule.size(), "line")));
      return follow(candidate);
    };
    OpsFile best = shrink(failing, fails);
    const auto improves = [&](std::uint32_t most_decisions) {
      if (interrupted() || steps_ > 2 * kStepsOfShrinking) return false;
      const std::optional<Finding> found = search(best, most_decisions);
      const auto shorter = found ? follow(found->observed.file) : std::nullopt;
      if (!shorter || shorter->schedule.size() > most_decisions) return false;
      best = shrink(*shorter, fails);
      return true;
    };
    while (best.schedule.size() > 1 &&
           ((best.schedule.size() > kFewDecisions + 1 && improves(kFewDecisions)) ||
            improves(best.schedule.size() - 1))) {
    }
    // A failure that needs no more than switches is the more convincing.
    if (!std::ranges::all_of(best.schedule, &Decision::switches)) {
      const Liberties had = std::exchange(request_.liberties, {false, false, false});
      improves(best.schedule.size());
      request_.liberties = had;
    }
    return best;
  }

  std::optional<Finding> replayed(OpsFile file) {
    file.finding = name_of(kind_);
    std::optional<Finding> finding = replay(built_, file, profile_);
    return finding && finding->kind == kind_ ? finding : std::nullopt;
  }

 private:
  std::optional<Finding> run(const OpsFile& file) {
    Worker& worker = built_.replay_worker(profile_);
    const std::uint64_t before = worker.record().log.heartbeat;
    ++request_.seed;
    worker.run(request_, print_ops(file), kPatienceWithTests);
    steps_ += kStepsOfFork * (1 + worker.record().log.last_thread / 2) +
              worker.record().log.heartbeat - before;
    try {
      return examine(worker);
    } catch (const NoVerdict&) {
      // Another schedule of the same test has a finding, which stands.
      return std::nullopt;
    }
  }

  std::optional<Finding> search(OpsFile file, std::optional<std::uint32_t> most_decisions) {
    constexpr std::uint64_t kStepsOfExecution = 200;
    file.schedule.clear();
    file.conditions = {.patience = file.conditions.patience};
    request_.guided_runs = 0;
    request_.most_decisions = most_decisions;
    const Record& record = built_.replay_worker(profile_).record();
    request_.random_runs = 4;
    const std::uint64_t effort =
        std::clamp(kRunsOfSearch * steps_of_run_, kStepsOfSearch, kStepsOfShrinking / 2);
    for (const std::uint64_t end = steps_ + effort; steps_ < end && !interrupted();) {
      const std::uint64_t before = steps_;
      std::optional<Finding> finding = run(file);
      if (finding && (finding->kind == kind_ || !most_decisions)) return finding;
      steps_ += record.runs * kStepsOfExecution;
      const std::uint64_t each = (steps_ - before) / std::max<std::uint64_t>(record.runs, 1);
      request_.random_runs = 1 + (end - std::min(end, steps_)) / each;
    }
    return std::nullopt;
  }

  BuiltTarget& built_;
  Profile profile_;
  FindingKind kind_;
  JobRequest request_;
  std::uint64_t steps_ = 0;
  std::uint64_t steps_of_run_ = 0;
};

}  // namespace

Finding confirm_and_shrink_test(BuiltTarget& built, Finding found, const JobRequest& search) {
  TestTriage triage(built, found, search);
  if (std::optional<OpsFile> failing = triage.follow(found.observed.file)) {
    if (found.kind == FindingKind::DataRace && !failing->schedule.empty() &&
        std::ranges::any_of(found.stacks, frees_memory) && built.allows(Profile::Memory)) {
      failing = triage.escalate(*failing).value_or(*failing);
    }
    for (const OpsFile& file : {triage.shrunk(*failing), *failing}) {
      // A test that fails by chance may do so once more.
      constexpr int kConfirmations = 4;
      int repeats = 0;
      while (repeats < kConfirmations && triage.follow(file)) ++repeats;
      if (repeats < kConfirmations) continue;
      if (std::optional<Finding> replayed = triage.replayed(file)) return std::move(*replayed);
    }
  }
  found.confirmed = false;
  return found;
}

}  // namespace refrace
