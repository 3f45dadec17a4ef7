#include "cli/nightly/night.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/coverage.hpp"
#include "cli/campaign/publish.hpp"
#include "cli/campaign/summarise.hpp"
#include "cli/campaign/target_names.hpp"
#include "cli/nightly/bench_gate.hpp"
#include "cli/nightly/fuzzing.hpp"
#include "cli/nightly/minimise.hpp"
#include "cli/nightly/night_target.hpp"
#include "cli/search/search.hpp"
#include "cli/search/stress_triage.hpp"
#include "cli/search/triage.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

// An ordinary search of one target, whose findings go to its tracker. Throws NoVerdict.
void search_for_tracker(NightTarget& night_target, SearchOptions options, const Budget& budget,
                        SearchPlan plan, const FindingTracker::Confirm& confirm) {
  options.seconds = budget.seconds;
  options.executions = budget.executions;
  options.jobs = 1;
  options.accepted.clear();
  plan.saves_reproducers = false;
  plan.confirm = [&](BuiltTarget&, Finding found) {
    night_target.tracker().follow_up(found, confirm);
    return found;
  };
  const Summary summary = search(night_target.built(), options, plan);
  TargetRecord& record = night_target.record();
  record.seconds += summary.seconds;
  record.executions += summary.statistics.executions;
  night_target.add_notes(summary);
  if (!summary.no_verdict.empty()) throw NoVerdict(summary.no_verdict);
}

// A moment of `refrace check`, for its verdict on whether this target can be checked at all.
void try_out(NightTarget& night_target, const SearchOptions& options) {
  constexpr std::uint64_t kExecutions = 600;
  SearchPlan plan{.executions_per_turn = kExecutions / 2};
  plan.request.job.assign("fuzz");
  search_for_tracker(night_target, options, {.executions = kExecutions}, plan, {});
}

void get_second_opinion(NightTarget& night_target, const SearchOptions& options,
                        const Budget& budget) {
  SearchPlan plan{.keep_going = true};
  if (has_second_opinion(night_target.built())) plan.profiles = {Profile::Race};
  plan.request.job.assign("fuzz");
  for (const Corpus::Entry& entry : night_target.corpus().entries())
    plan.programs.push_back(entry.text);
  try {
    search_for_tracker(night_target, options, budget, plan, {});
  } catch (const NoVerdict& error) {
    // A small share may not get past the corpus's simplest programs. The fuzzing's verdict stands.
    night_target.add_notes({.notes = {std::string("no second opinion: ") + error.what()}});
  }
}

void stress(NightTarget& night_target, const SearchOptions& options, const Budget& budget) {
  StressTriage stress_triage(options.without, options.liberties);
  SearchPlan plan = stress_plan(kDefaultStressThreads);
  plan.keep_going = true;
  for (const Profile profile : {Profile::Race, Profile::Memory}) {
    if (night_target.built().allows(profile)) plan.profiles.push_back(profile);
  }
  plan.examine = std::bind_front(&StressTriage::examine, &stress_triage);
  search_for_tracker(night_target, options, budget, plan, [&](Finding found) {
    Finding small = stress_triage.confirm(night_target.built(), std::move(found));
    if (!small.confirmed) return small;
    // The stacks of a hang under stress would give it a signature that no replay has.
    const OpsFile& file = small.observed.file;
    return replay(night_target.built(), file, profile_named(file.profile)).value_or(small);
  });
}

// Of the budget. Minimising has the rest.
constexpr double kFuzzingShare = 0.7;
constexpr double kStressShare = 0.1;
// A round on real threads costs as much as many executions under the scheduler.
constexpr double kStressShareOfExecutions = 0.01;
constexpr double kLeastSecondsToMinimise = 20;
constexpr std::size_t kMostNotes = 50;

class NightRun {
 public:
  explicit NightRun(const NightOptions& options)
      : options_(options),
        search_(options.search),
        folder_(options.folder, Folder::Use::Write),
        past_(load_runs(folder_)),
        finding_records_(load_finding_records(folder_)) {}

  int run() {
    begin("");
    try {
      enter_targets();
      search();
    } catch (const Interrupted&) {
      // What has been found so far is reported.
      clear_progress();
    }
    run_.state = interrupted() ? Run::State::Interrupted : Run::State::Finished;
    const int status = publish(summary(load_finding_records(folder_)), folder_, search_.json);
    // Only now has it reported what it found.
    try {
      save(folder_, run_);
    } catch (const CannotSave&) {
      folder_.withdraw_report();
      throw;
    }
    return run_.state == Run::State::Interrupted && status != kFound ? kInterrupted : status;
  }

  // A night that never ended has reported nothing. It keeps its number, so that what it found is
  // still new. Until it ends, the report says that it has not.
  void begin(const std::string& refusal) {
    folder_.withdraw_report();
    const auto unfinished = std::ranges::find_if(past_, [&](const Run& run) {
      return run.state == Run::State::Running && !run.superseded && run.shard == options_.shard &&
             run.shards == options_.shards;
    });
    if (unfinished != past_.end()) {
      run_ = {.id = unfinished->id,
              .night = unfinished->night,
              .revision = unfinished->revision,
              .notes = unfinished->notes};
      names_.remember(*unfinished);
      past_.erase(unfinished);
      const std::string note =
          fmt::format("resumed night {}, which had been cut short", run_.night);
      remark(note);
      if (std::ranges::count(run_.notes, note) == 0) run_.notes.push_back(note);
    } else {
      run_.night = last_night() + 1;
      run_.id =
          fmt::format("{:05}-{:03}-{:08x}", run_.night, options_.shard, std::random_device()());
    }
    run_.shard = options_.shard;
    run_.shards = options_.shards;
    run_.seed = search_.seed;
    run_.refusal = refusal;
    run_.accepted = search_.accepted;
    search_.seed = mix(mix(mix(search_.seed, run_.night), run_.shard), run_.revision);
    std::ranges::for_each(past_.rbegin(), past_.rend(),
                          [&](const Run& run) { names_.remember(run); });
    for (const std::string& given : options_.targets) {
      run_.targets.push_back({.name = names_.before_building(given), .given = given});
    }
    checkpoint();
    for (const Run* run : supersede(past_)) save(folder_, *run);
    remove_old_runs(folder_, past_);
    write_report(summary(finding_records_), folder_);
  }

 private:
  CampaignSummary summary(const std::vector<FindingRecord>& finding_records) {
    bring_run_up_to_date();
    std::vector<Run> runs = past_;
    runs.push_back(run_);
    return summarise(folder_, std::move(runs), finding_records);
  }

  // The findings know too, should the runs' records be lost.
  Night last_night() const {
    Night last = 0;
    for (const Run& run : past_) last = std::max(last, run.night);
    for (const FindingRecord& found : finding_records_) {
      last = std::max({last, found.last_passed(), found.last_failed()});
    }
    return last;
  }

  std::unique_ptr<BuiltTarget> build(TargetRecord& record) const {
    try {
      return std::make_unique<BuiltTarget>(
          find_target(record.given, options_.compiler_arguments, "."), search_.profiles);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      set_problem(record, error.what());
      return nullptr;
    }
  }

  // All are built before any is named, so that their order makes no difference.
  void enter_targets() {
    std::vector<std::unique_ptr<BuiltTarget>> built_targets;
    built_targets.reserve(run_.targets.size());
    for (TargetRecord& record : run_.targets) built_targets.push_back(build(record));
    for (std::size_t i = 0; i < built_targets.size(); ++i) {
      if (built_targets[i] != nullptr)
        run_.targets[i].name = names_.once_built(*built_targets[i], built_targets);
    }
    checkpoint();
    for (std::size_t i = 0; i < built_targets.size(); ++i) {
      if (built_targets[i] == nullptr) continue;
      night_targets_.push_back(std::make_unique<NightTarget>(std::move(built_targets[i]), folder_,
                                                             run_.targets[i], run_.night,
                                                             finding_records_, search_.liberties));
      add_seeds(*night_targets_.back());
    }
    checkpoint();
  }

  void add_seeds(NightTarget& night_target) const {
    const OpSet missing = ~night_target.built().supported() | search_.without;
    for (const NamedProgram& seed : options_.seeds) {
      if ((seed.file.program.ops_used() & missing).any() || night_target.corpus().is_full())
        continue;
      night_target.corpus().add(as_entry(seed.file));
    }
  }

  void search() {
    const Budget whole{search_.time_limit(), search_.executions};
    for_each_night_target([&](NightTarget& night_target) {
      night_target.tracker().recheck();
      try_out(night_target, search_);
    });
    fuzz_by_turns(night_targets_, folder_, search_, whole.part(kFuzzingShare),
                  [&] { checkpoint(); });
    const auto in_play =
        static_cast<double>(std::ranges::count(night_targets_, false, &NightTarget::is_out));
    for_each_night_target([&](NightTarget& night_target) {
      get_second_opinion(night_target, search_, whole.part(kSecondOpinionShare / in_play));
    });
    for_each_night_target([&](NightTarget& night_target) {
      stress(night_target, search_,
             {whole.part(kStressShare / in_play).seconds,
              whole.part(kStressShareOfExecutions / in_play).executions});
    });
    std::optional<double> rest =
        whole.part(1 - kFuzzingShare - kSecondOpinionShare - kStressShare).seconds;
    if (rest) rest = std::max(*rest, kLeastSecondsToMinimise);
    minimise_corpora(night_targets_, folder_, search_, {rest});
    if (!options_.no_bench) run_gates();
  }

  bool was_measured(const std::string& name) const {
    return std::ranges::any_of(past_, [&](const Run& run) {
      const auto target = std::ranges::find(run.targets, name, &TargetRecord::name);
      return target != run.targets.end() && !target->measurements.empty();
    });
  }

  // On every shard, since any other may be lost.
  void run_gates() {
    const std::vector<Baseline> baselines = load_baselines(folder_);
    for_each_night_target([&](NightTarget& night_target) {
      TargetRecord& record = night_target.record();
      const auto baseline = std::ranges::find(baselines, record.name, &Baseline::target);
      BenchGate gate(record, folder_, run_.night, options_.compiler_arguments);
      try {
        if (options_.new_baseline || (baseline == baselines.end() && !was_measured(record.name))) {
          gate.save_new_baseline();
        } else if (baseline == baselines.end()) {
          gate.report_lost_baseline();
        } else {
          gate.compare(*baseline);
        }
      } catch (const NoVerdict& error) {
        // Its bug may well be the cause, and has been reported or accepted.
        if (!night_target.tracker().has_failures()) throw;
        record.notes.emplace_back(error.what());
      }
    });
  }

  void for_each_night_target(const std::function<void(NightTarget&)>& stage) {
    for (const auto& night_target : night_targets_) {
      if (interrupted()) throw Interrupted();
      night_target->attempt([&] { stage(*night_target); });
    }
    checkpoint();
  }

  void bring_run_up_to_date() {
    for (std::string& note : folder_.take_notes()) run_.notes.push_back(std::move(note));
    if (const auto excess = std::ssize(run_.notes) - std::ptrdiff_t{kMostNotes}; excess > 0) {
      run_.notes.erase(run_.notes.begin(), run_.notes.begin() + excess);
    }
    ++run_.revision;
    run_.time = std::time(nullptr);
  }

  void checkpoint() {
    bring_run_up_to_date();
    save(folder_, run_);
  }

  const NightOptions& options_;
  SearchOptions search_;
  Folder folder_;
  std::vector<Run> past_;
  std::vector<FindingRecord> finding_records_;  // as the night found them
  TargetNames names_;
  Run run_;
  NightTargets night_targets_;
};

}  // namespace

int run_night(const NightOptions& options) {
  try {
    return NightRun(options).run();
  } catch (const CannotSave& error) {
    throw NoVerdict(fmt::format("{}. All that was saved before is intact, and the next run resumes",
                                error.what()));
  }
}

void record_refusal(const NightOptions& options, const std::string& cause) {
  try {
    if (Folder::is_campaign(options.folder)) NightRun(options).begin(cause);
  } catch (const std::runtime_error& error) {
    remark(error.what());
  }
}

}  // namespace refrace
