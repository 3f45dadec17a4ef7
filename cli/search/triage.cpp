#include "cli/search/triage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/base/terminal.hpp"
#include "cli/workers/examine.hpp"
#include "generate/generate.hpp"
#include "shrink/shrink.hpp"
#include "shrink/warm_up.hpp"

namespace refrace {
namespace {

// TSan may have evicted the earlier access of a race; each repeat moves what it evicts.
constexpr std::uint32_t kReplayRuns = 32;
constexpr std::uint32_t kSearchRuns = 400;
// Real threads are dear.
constexpr std::uint32_t kSearchRunsOnRealThreads = 120;
constexpr std::uint32_t kLongReplayRuns = 4096;
constexpr std::uint32_t kLongReplayRunsOnRealThreads = 512;
constexpr int kFreshForks = 150;
// One bug can show as another kind on a fresh heap. If ours has not come by then, that one will do.
constexpr int kForksBeforeAnyKind = 19;
constexpr int kForksBeforeAPast = 3;
// While shrinking, a hang is expected, and the final replay checks it with full patience.
constexpr Patience kBriefPatience{.computing_seconds = 0.05, .blocked_seconds = 0.2};

JobRequest replay_request(std::uint32_t guided_runs) {
  JobRequest request;
  request.job.assign("replay");
  request.guided_runs = guided_runs;
  return request;
}

class Triage {
 public:
  Triage(BuiltTarget& built, const Finding& found, Liberties liberties)
      : built_(built),
        profile_(profile_named(found.observed.file.profile)),
        kind_(found.kind),
        hung_(found.hung),
        lost_an_object_(found.kind == FindingKind::Leak && found.object != 0),
        earlier_ops_(found.earlier_ops),
        liberties_(liberties) {}

  // A fresh process may need another schedule: its heap differs, and its caches are cold.
  std::optional<OpsFile> confirm(const OpsFile& file) {
    if (auto failing = still_fails(file, Effort::SearchSchedules)) return failing;
    // It may need a few runs in one process, to fill a batch or a cache.
    follows_ = kReplayRuns;
    if (auto failing = follow(file)) return failing;
    Random random(1);
    Random for_mutations(2);
    for (int fork = 0; fork < kFreshForks && !interrupted(); ++fork) {
      show_progress(fmt::format("confirming a {}", name_of(kind_)));
      if (auto failing = search(file, fork % 10 == 0 ? 4 * kSearchRuns : 1)) return failing;
      // What the target kept from earlier programs may have to become part of this one.
      if (fork >= kForksBeforeAPast && !file.program.states_results()) {
        OpsFile older = file;
        add_warm_up(older.program, random);
        if (auto failing = search(older, kSearchRuns)) return failing;
      }
      if (fork % 5 == 0) {
        if (auto failing = search_on_real_threads(file)) return failing;
      }
      if (fork > kForksBeforeAnyKind && !file.program.states_results()) {
        if (auto failing = search(varied(file, for_mutations), kSearchRuns / 2)) return failing;
      }
      if (fork == kForksBeforeAnyKind) any_kind_ = true;
    }
    // A count that the target keeps may have far to go.
    follows_ = file.conditions.real_threads ? kLongReplayRunsOnRealThreads : kLongReplayRuns;
    return interrupted() ? std::nullopt : follow(file);
  }

  std::optional<OpsFile> still_fails(const OpsFile& file, Effort effort) {
    if (auto failing = follow(file)) return failing;
    if (effort == Effort::ScheduleAsGiven) return std::nullopt;
    // A finding of another kind ends a search early, and may stand in front of ours.
    constexpr int kMostSearches = 8;
    for (int searches = 0; searches < kMostSearches; ++searches) {
      if (auto failing = search(file, kSearchRuns)) return failing;
      if (!cut_short_) break;
    }
    return file.conditions.real_threads ? search_on_real_threads(file) : std::nullopt;
  }

  // A race with a destructor or with free() is often the mild face of a use after free, which says
  // more. Without the race check, which would end each execution first, this program may show one.
  std::optional<OpsFile> escalate(const OpsFile& file) {
    const Triage as_race = *this;
    profile_ = Profile::Memory;
    JobRequest request = replay_request(1);
    request.random_runs = 2 * kSearchRuns;
    if (const auto harm = run(request, file); harm && (harm->kind == FindingKind::UseAfterFree ||
                                                       harm->kind == FindingKind::DoubleFree)) {
      kind_ = harm->kind;
      if (auto failing = follow(harm->observed.file)) return failing;
    }
    profile_ = as_race.profile_;
    kind_ = as_race.kind_;
    return std::nullopt;
  }

  OpsFile shrunk(const OpsFile& failing) {
    const auto fails = [&](const OpsFile& candidate, Effort effort) -> std::optional<OpsFile> {
      if (interrupted()) return std::nullopt;
      show_progress(
          fmt::format("shrinking a {}: {} operations", name_of(kind_), candidate.program.size()));
      return still_fails(candidate, effort);
    };
    OpsFile smallest = shrink(failing, fails);
    // Such a choice shifts the steps behind it, so only a new schedule shows that it is not needed.
    const auto do_without = [&](bool Liberties::* liberty) {
      const bool had = std::exchange(liberties_.*liberty, false);
      if (const std::optional<OpsFile> plain = search(smallest, kSearchRuns)) {
        smallest = shrink(*plain, fails);
      } else {
        liberties_.*liberty = had;
      }
    };
    const auto decides = [&](Decision::Kind kind) {
      return std::ranges::count(smallest.schedule, kind, &Decision::kind) != 0;
    };
    if (smallest.conditions.weak_memory) do_without(&Liberties::weak_memory);
    if (decides(Decision::Kind::Wake)) do_without(&Liberties::spurious_wakeups);
    if (decides(Decision::Kind::Timeout) || decides(Decision::Kind::Leap)) {
      do_without(&Liberties::early_timeouts);
    }
    return smallest;
  }

  // Match the kind, or a use after free could shrink into an unrelated leak.
  bool is_same_bug(const std::optional<Finding>& finding) const {
    return finding && finding->kind == kind_ && finding->hung == hung_;
  }

  // As the user will.
  std::optional<Finding> replayed(OpsFile file) {
    file.finding = name_of(kind_);
    file.runs = follows_ > kReplayRuns ? follows_ : 0;
    return replay(built_, file, profile_);
  }

 private:
  // An earlier program may have left its state by an operation that this one lacks.
  OpsFile varied(OpsFile file, Random& random) const {
    file.schedule.clear();
    for (std::uint32_t left = random.between(1, 4); left > 0; --left) {
      mutate(file.program, random, earlier_ops_ | file.program.ops_used());
    }
    return file;
  }

  // What exited threads leave for later ones shows only if every run has them, and a schedule found
  // among other runs meets other state when it is followed alone.
  std::optional<OpsFile> search_on_real_threads(OpsFile file) {
    file.conditions.real_threads = true;
    return search(file, kSearchRunsOnRealThreads, true);
  }

  std::optional<Finding> run(JobRequest request, const OpsFile& file) {
    request.seed = ++seed_;
    request.liberties = liberties_;
    request.brief_leak_check = request.seeks_leak = kind_ == FindingKind::Leak;
    request.seeks_only_objects = lost_an_object_;
    Worker& worker = built_.replay_worker(profile_);
    worker.run(request, print_ops(file), hung_ ? kBriefPatience : Patience{});
    return examine(worker);
  }

  std::optional<OpsFile> follow(const OpsFile& file) {
    const JobRequest request = replay_request(
        std::max(follows_, kind_ == FindingKind::DataRace && profile_ == Profile::Race ? 16U : 2U));
    const auto finding = run(request, file);
    if (!finding || !is_same_bug(finding)) return std::nullopt;
    OpsFile taken = finding->observed.file;
    // A later run's choices leave out those that only the earlier runs made, and it may need them.
    // If it was a repeat in a check for leaks, it may have had the other kind of threads too.
    if (built_.replay_worker(profile_).record().runs > 1 &&
        (taken.schedule != file.schedule || taken.conditions != file.conditions) &&
        !is_same_bug(run(request, taken))) {
      taken.schedule = file.schedule;
      taken.conditions = file.conditions;
    }
    return taken;
  }

  // What a search finds counts only once it has been followed from a fresh start.
  std::optional<OpsFile> search(const OpsFile& file, std::uint32_t runs,
                                bool keeps_conditions = false) {
    JobRequest request = replay_request(0);
    request.random_runs = runs;
    request.keeps_conditions = keeps_conditions;
    const auto finding = run(request, file);
    cut_short_ = finding.has_value();
    if (finding && std::exchange(any_kind_, false)) {
      kind_ = finding->kind;
      hung_ = finding->hung;
    }
    return is_same_bug(finding) ? follow(finding->observed.file) : std::nullopt;
  }

  BuiltTarget& built_;
  Profile profile_;
  FindingKind kind_;
  bool hung_;
  bool lost_an_object_;
  OpSet earlier_ops_;
  Liberties liberties_;
  bool cut_short_ = false;
  bool any_kind_ = false;
  std::uint32_t follows_ = 0;  // runs of a schedule, where the usual few are not enough
  std::uint64_t seed_ = 0;
};

bool may_hide_worse(BuiltTarget& built, const Finding& finding) {
  return finding.kind == FindingKind::DataRace &&
         std::ranges::any_of(
             finding.stacks,
             [](const Stack& stack) { return frees_memory(stack) || touches_payload(stack); }) &&
         built.allows(Profile::Memory);
}

}  // namespace

std::optional<Finding> replay(BuiltTarget& built, const OpsFile& file, Profile profile) {
  JobRequest request = replay_request(std::max(kReplayRuns, file.runs));
  request.trace = true;
  request.seeks_leak = file.finding == name_of(FindingKind::Leak);
  Worker& worker = built.replay_worker(profile);
  const std::uint64_t runs_before = worker.record().statistics.executions;
  worker.run(request, print_ops(file));
  std::optional<Finding> finding = examine(worker);
  if (!finding) return finding;
  add_source_lines(*finding, worker);
  finding->observed.file.runs = file.runs;
  // The earlier runs may have needed choices that this one did not make, or other threads.
  if (worker.record().runs > 1) {
    finding->observed.file.schedule = file.schedule;
    finding->observed.file.conditions = file.conditions;
  }
  const std::uint64_t runs = worker.record().statistics.executions - runs_before;
  // Late objects are followed up only after the last run.
  const bool is_late = finding->kind == FindingKind::Leak && built.has("deferred");
  if (runs > 1 && finding->kind != FindingKind::DataRace && !is_late && finding->note.empty()) {
    finding->note = fmt::format(
        "this is run {} of the program in one process. It needs what the target kept from the "
        "others.",
        runs);
  }
  return finding;
}

Finding confirm_and_shrink(BuiltTarget& built, Finding found, Liberties liberties) {
  Triage triage(built, found, liberties);
  if (std::optional<OpsFile> failing = triage.confirm(found.observed.file)) {
    if (may_hide_worse(built, found)) failing = triage.escalate(*failing).value_or(*failing);
    // The brief checks of a leak or a hang can be fooled where the full ones are not.
    std::optional<Finding> replayed = triage.replayed(triage.shrunk(*failing));
    if (replayed && triage.is_same_bug(replayed)) return std::move(*replayed);
    replayed = triage.replayed(*failing);
    if (replayed && triage.is_same_bug(replayed)) {
      replayed->note += replayed->note.empty() ? "the" : " The";
      replayed->note += " program is not shrunk, because the smaller one did not replay.";
      return std::move(*replayed);
    }
  }
  found.confirmed = false;
  return found;
}

bool is_unconfirmed_hang(const Finding& finding) {
  return !finding.confirmed &&
         (finding.kind == FindingKind::Deadlock || finding.kind == FindingKind::Livelock);
}

std::string note_on_unconfirmed_hang(const Finding& hang) {
  return fmt::format("an execution hung, but no fresh process did, so that is no finding: {}",
                     hang.cause);
}

}  // namespace refrace
