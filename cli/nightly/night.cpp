#include "cli/nightly/night.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <random>

#include "cli/errors.hpp"
#include "cli/nightly/coverage.hpp"
#include "cli/nightly/fuzzing.hpp"
#include "cli/nightly/gate.hpp"
#include "cli/nightly/minimise.hpp"
#include "cli/nightly/publish.hpp"
#include "cli/nightly/stages.hpp"
#include "cli/nightly/sum_up.hpp"
#include "cli/reproducer.hpp"
#include "cli/terminal.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

// Of the budget. Minimising has the rest.
constexpr double kFuzzingShare = 0.8;
constexpr double kStressShare = 0.1;
// A round on real threads costs as much as many executions under the scheduler.
constexpr double kStressShareOfExecutions = 0.01;
constexpr double kLeastSecondsToMinimise = 20;
constexpr std::size_t kMostNotes = 50;

// A night whose every target is misspelt is a mistake in the command, and must leave no trace.
void require_a_known_target(const NightOptions& options) {
  std::optional<UsageError> first;
  for (const std::string& given : options.targets) {
    try {
      find_target(given, options.compiler_arguments, ".");
      return;
    } catch (const UsageError& error) {
      if (!first) first = error;
    }
  }
  throw UsageError(first->what());
}

class NightRun {
 public:
  explicit NightRun(const NightOptions& options)
      : options_(options),
        search_(options.search),
        seeds_(load_programs(options.seeds)),
        folder_(options.folder, Folder::Use::Write),
        past_(load_runs(folder_)),
        cases_(load_cases(folder_)) {}

  int run() {
    begin();
    try {
      for (TargetRecord& record : run_.targets) enter(record);
      search();
    } catch (const Interrupted&) {
      // What has been found so far is reported.
      clear_progress();
    }
    run_.state = interrupted() ? Run::State::Interrupted : Run::State::Finished;
    const std::vector<Case> cases = load_cases(folder_);
    checkpoint();
    past_.push_back(run_);
    const int status = publish(sum_up(folder_, past_, cases), folder_, search_.json);
    return interrupted() && status != kFound ? kInterrupted : status;
  }

 private:
  // A night that never ended has reported nothing. It keeps its number, so that what it found is
  // still new.
  void begin() {
    const auto unfinished = std::ranges::find_if(past_, [&](const Run& run) {
      return run.state == Run::State::Running && !run.superseded && run.shard == options_.shard &&
             run.shards == options_.shards;
    });
    if (unfinished != past_.end()) {
      run_ = {.id = unfinished->id,
              .night = unfinished->night,
              .revision = unfinished->revision,
              .notes = unfinished->notes};
      remember_names(*unfinished);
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
    run_.accepted = search_.accepted;
    search_.seed = mix(mix(mix(search_.seed, run_.night), run_.shard), run_.revision);
    std::ranges::for_each(past_.rbegin(), past_.rend(),
                          [&](const Run& run) { remember_names(run); });
    for (const std::string& given : options_.targets) {
      const auto known = names_.find(as_stored(given));
      run_.targets.push_back(
          {.name = known != names_.end() ? known->second : as_stored(given), .given = given});
    }
    checkpoint();
    for (const Run* run : supersede(past_)) save(folder_, *run);
    remove_old_runs(folder_, past_);
  }

  // The findings know too, should the runs' records be lost.
  Night last_night() const {
    Night last = 0;
    for (const Run& run : past_) last = std::max(last, run.night);
    for (const Case& found : cases_) {
      last = std::max(last, found.is_fixed() ? *found.passed.rbegin() : found.last_failed());
    }
    return last;
  }

  // An adapter tells its name only once it has been built.
  void remember_names(const Run& run) {
    for (const TargetRecord& target : run.targets) names_.emplace(target.given, target.name);
  }

  // Two adapters may give themselves one name.
  std::string name_for(const Subject& subject, const TargetRecord& record) const {
    std::string own = as_stored(subject.name());
    std::string longer = fmt::format("{} ({})", own, as_stored(record.given));
    const auto has_it = [&](const TargetRecord& other) {
      return &other != &record && other.name == own;
    };
    return record.name == longer || std::ranges::any_of(run_.targets, has_it) ? longer : own;
  }

  void enter(TargetRecord& record) {
    std::unique_ptr<Subject> subject;
    try {
      subject = std::make_unique<Subject>(
          find_target(record.given, options_.compiler_arguments, "."), search_.profiles);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::runtime_error& error) {
      return set_problem(record, error.what());
    }
    record.name = name_for(*subject, record);
    contenders_.push_back(std::make_unique<Contender>(std::move(subject), folder_, record,
                                                      run_.night, cases_, !search_.no_weak_memory));
    add_seeds(*contenders_.back());
    checkpoint();
  }

  void add_seeds(Contender& contender) const {
    const OpSet missing = ~contender.subject().supported() | search_.without;
    for (const NamedProgram& seed : seeds_) {
      if ((seed.file.program.ops_used() & missing).any() || contender.corpus().is_full()) continue;
      contender.corpus().add(as_entry(seed.file));
    }
  }

  void search() {
    const Budget whole{search_.time_limit(), search_.executions};
    for_each_contender([&](Contender& contender) {
      contender.casebook().recheck();
      try_out(contender, search_);
    });
    fuzz_by_turns(contenders_, folder_, search_, whole.part(kFuzzingShare), [&] { checkpoint(); });
    const auto in_play =
        static_cast<double>(std::ranges::count(contenders_, false, &Contender::is_out));
    for_each_contender([&](Contender& contender) {
      stress(contender, search_,
             {whole.part(kStressShare / in_play).seconds,
              whole.part(kStressShareOfExecutions / in_play).executions});
    });
    std::optional<double> rest = whole.part(1 - kFuzzingShare - kStressShare).seconds;
    if (rest) rest = std::max(*rest, kLeastSecondsToMinimise);
    minimise_corpora(contenders_, folder_, search_, {rest});
    if (!options_.no_bench) run_gates();
  }

  // Instruction counts are the same on every shard, so each takes its part of the targets.
  void run_gates() {
    const std::vector<Baseline> baselines = load_baselines(folder_);
    for_each_contender([&](Contender& contender) {
      TargetRecord& record = contender.record();
      if ((&record - run_.targets.data()) % run_.shards != run_.shard - 1) return;
      const auto baseline = std::ranges::find(baselines, record.name, &Baseline::target);
      const bool compares = baseline != baselines.end() && !options_.new_baseline;
      try {
        run_gate(contender, folder_, compares ? &*baseline : nullptr, run_.night,
                 options_.compiler_arguments);
      } catch (const NoVerdict& error) {
        // Its bug may well be the cause, and has been reported or accepted.
        if (!contender.casebook().has_failures()) throw;
        record.notes.emplace_back(error.what());
      }
    });
  }

  void for_each_contender(const std::function<void(Contender&)>& stage) {
    for (const auto& contender : contenders_) {
      if (interrupted()) throw Interrupted();
      contender->attempt([&] { stage(*contender); });
    }
    checkpoint();
  }

  void checkpoint() {
    for (std::string& note : folder_.take_notes()) run_.notes.push_back(std::move(note));
    if (const auto excess = std::ssize(run_.notes) - std::ptrdiff_t{kMostNotes}; excess > 0) {
      run_.notes.erase(run_.notes.begin(), run_.notes.begin() + excess);
    }
    ++run_.revision;
    run_.time = std::time(nullptr);
    save(folder_, run_);
  }

  const NightOptions& options_;
  SearchOptions search_;
  std::vector<NamedProgram> seeds_;
  Folder folder_;
  std::vector<Run> past_;
  std::vector<Case> cases_;                   // as the night found them
  std::map<std::string, std::string> names_;  // by what the command line calls them
  Run run_;
  Contenders contenders_;
};

}  // namespace

int run_night(const NightOptions& options) {
  require_a_known_target(options);
  try {
    return NightRun(options).run();
  } catch (const CannotSave& error) {
    throw NoVerdict(fmt::format("{}. All that was saved before is intact, and the next run resumes",
                                error.what()));
  }
}

}  // namespace refrace
