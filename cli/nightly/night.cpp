#include "cli/nightly/night.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>
#include <list>
#include <random>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/coverage.hpp"
#include "cli/campaign/publish.hpp"
#include "cli/campaign/summarise.hpp"
#include "cli/campaign/target_names.hpp"
#include "cli/nightly/bench_gate.hpp"
#include "cli/nightly/checkout.hpp"
#include "cli/nightly/fuzzing.hpp"
#include "cli/nightly/minimise.hpp"
#include "cli/nightly/night_target.hpp"
#include "cli/nightly/searches.hpp"
#include "cli/nightly/test_night.hpp"
#include "cli/search/search.hpp"
#include "cli/targets/source_kind.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

// Of the budget. Minimising has the rest.
constexpr double kFuzzingShare = 0.7;
constexpr double kStressShare = 0.1;
// A round on real threads costs as much as many executions under the scheduler.
constexpr double kStressShareOfExecutions = 0.01;
constexpr double kLeastSecondsToMinimise = 20;
constexpr std::size_t kMostNotes = 50;

// Of all that its workers load, and of the environment that its entry gives them.
std::uint64_t fingerprint_of(BuiltTarget& built) {
  const Record& record = built.replay_worker(built.profiles().front()).record();
  std::uint64_t all = fingerprint(fmt::format("{}", built.target().environment));
  for (const Module& module : std::span(record.modules).first(record.module_count)) {
    const fs::path file = module.path.view();
    // These are many megabytes, for which fingerprint() is too slow.
    if (fs::is_regular_file(file))
      all = mix(all, std::hash<std::string>()(read_file(file, SIZE_MAX)));
  }
  return all;
}

class NightRun {
 public:
  explicit NightRun(const NightOptions& options)
      : options_(options),
        search_(options.search),
        folder_(options.folder, Folder::Use::Write),
        past_(load_runs(folder_)),
        findings_(load_findings(folder_, past_)) {}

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
    const int status = publish(summary(load_findings(folder_, past_)), folder_, search_.json);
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
    run_.label = as_stored(options_.label);
    record_commit(run_, places_of_the_project(), folder_.path());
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
    write_report(summary(findings_), folder_);
  }

 private:
  CampaignSummary summary(const StoredFindings& findings) {
    bring_run_up_to_date();
    std::vector<Run> runs = past_;
    runs.push_back(run_);
    return summarise(folder_, std::move(runs), findings);
  }

  Outset outset() { return {folder_, run_.mark(), past_, findings_, search_.liberties}; }

  std::vector<fs::path> places_of_the_project() const {
    std::vector<fs::path> places;
    for (const std::string& given : options_.targets) {
      const std::optional<Target> target = look_for(given);
      if (target && !target->built_in) places.push_back(target->adapter.parent_path());
    }
    places.emplace_back(".");
    return places;
  }

  // The findings know too, should the runs' records be lost.
  Night last_night() const {
    Night last = 0;
    for (const Run& run : past_) last = std::max(last, run.night);
    for (const FindingRecord& found : findings_.records) {
      last = std::max({last, found.fixed_on(), found.last_failed});
    }
    return last;
  }

  std::unique_ptr<BuiltTarget> build(TargetRecord& record) const {
    try {
      Target target = find_target_or_test(record.given, options_.compiler_arguments, ".");
      if (target.name.empty()) {
        const Profile first = search_.profiles.empty() ? Profile::Full : search_.profiles.front();
        target.is_test = !is_adapter(target, build_of(first));
      }
      auto built = std::make_unique<BuiltTarget>(std::move(target), search_.profiles);
      // This builds it now. By the time that it is needed, the sources may have changed.
      if (!built->target().is_test) built->allows(Profile::Race);
      record.build = fingerprint_of(*built);
      return built;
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
      if (built_targets[i]->target().is_test) {
        tests_.emplace_back(std::move(built_targets[i]), outset(), run_.targets[i], search_);
        continue;
      }
      night_targets_.push_back(
          std::make_unique<NightTarget>(std::move(built_targets[i]), outset(), run_.targets[i]));
      add_seeds(*night_targets_.back());
    }
    checkpoint();
  }

  void add_seeds(NightTarget& night_target) const {
    const OpSet missing = ~night_target.built().supported() | search_.excluded();
    for (const NamedProgram& seed : options_.seeds) {
      if ((seed.file.program.ops_used() & missing).any() || night_target.corpus().is_full())
        continue;
      night_target.corpus().add(as_entry(seed.file));
    }
  }

  void search() {
    std::map<const NightTarget*, BenchGate> gates = measure();
    const Budget whole = search_tests({search_.time_limit(), search_.executions});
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
    for_each_night_target([&](NightTarget& night_target) {
      if (gates.contains(&night_target)) gates.at(&night_target).conclude();
      note_unchecked_regressions(night_target.record());
    });
  }

  // Each target has an equal share, and what a test does not use goes to those after it. Returns
  // what is left for the adapters.
  Budget search_tests(Budget left) {
    std::size_t waiting = tests_.size() + night_targets_.size();
    for (TestNight& test : tests_) {
      const Budget share = left.part(1 / static_cast<double>(waiting--));
      const Budget unused = test.run(share, [&] { checkpoint(); });
      left = left.after(share.seconds.value_or(0) - unused.seconds.value_or(0),
                        share.executions - unused.executions);
      checkpoint();
    }
    return left;
  }

  // On every shard, since any other may be lost.
  std::map<const NightTarget*, BenchGate> measure() {
    std::map<const NightTarget*, BenchGate> gates;
    if (options_.no_bench) return gates;
    const std::vector<Baseline> baselines = load_baselines(folder_);
    for_each_night_target([&](NightTarget& night_target) {
      const auto own = std::ranges::find(baselines, night_target.record().name, &Baseline::target);
      gates.try_emplace(&night_target, outset(), night_target,
                        own == baselines.end() ? nullptr : &*own, options_.new_baseline,
                        options_.compiler_arguments);
    });
    return gates;
  }

  void note_unchecked_regressions(TargetRecord& record) const {
    const std::optional<PastNight> last = last_gated(past_, record.name, run_.night);
    if (record.gate != Gate::NotRun || !last ||
        std::ranges::none_of(last->target->regressions, &TrackedRegression::fails)) {
      return;
    }
    record.notes.push_back(
        fmt::format("its gate failed on night {}, and has not run since", last->run->night));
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
  StoredFindings findings_;  // as the night found them
  TargetNames names_;
  Run run_;
  NightTargets night_targets_;
  std::list<TestNight> tests_;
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
