#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/reproducer_paths.hpp"
#include "cli/search/older_reproducer.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/search.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/workers/debugger.hpp"
#include "cli/workers/examine.hpp"
#include "cli/workers/instrumentation.hpp"
#include "cli/workers/unseen_notes.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

std::string explain_divergence(const GivenFile& given, std::uint32_t decision) {
  return fmt::format(
      "{}: the replay diverged: it could not follow `{}`, line {} of the schedule. {} searches its "
      "schedules afresh",
      given.path.string(), print_decision(given.file.schedule.at(decision)), decision + 1,
      given.target.is_test
          ? "The test has changed since, or does not repeat under one schedule; `refrace test`"
          : "The target or the program has changed since, or the finding needed state that the "
            "target had kept; `refrace check TARGET --programs FILE`");
}

std::string print_clean_replay(const BuiltTarget& built, const Worker& worker, const char* under) {
  const Observed observed = observe(worker);
  std::string verdict = fmt::format("{}: nothing found under {}\n", built.name(), under);
  if (!observed.file.test.empty()) return verdict;
  return verdict + "\nProgram\n" + print_program_table(listings_of(observed));
}

bool is_fuzzer_input(const OpsFile& file) { return file.seed != 0; }

// The schedules that the fuzzer ran come first. More follow, since its target may have been built
// by another compiler, or have kept state from earlier inputs.
std::optional<Finding> replay_fuzzer_input(BuiltTarget& built, const OpsFile& file,
                                           Profile profile) {
  Worker& worker = built.replay_worker(profile);
  JobRequest request{.seed = file.seed, .trace = true, .random_runs = 2000};
  request.job.assign("replay");
  worker.run(request, print_ops(file));
  std::optional<Finding> finding = examine(worker);
  if (finding) add_source_lines(*finding, worker);
  return finding && is_false_alarm(built, *finding) ? std::nullopt : finding;
}

class Replay final : public Command {
 public:
  About about() const override {
    return {"replay", "Run a reproducer exactly",
            "refrace replay refrace-out/my-ptr/use-after-free-1f3a.ops"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.value("FILE", "", "An .ops file; with no schedule it gets the default one",
                  [this](Text text) { path_ = text; });
    options.value("--target", "TARGET", "Run it on this target instead",
                  [this](Text text) { target_ = text; });
    declare_profile(options, options_.profiles);
    options.flag("--json", "Print one JSON object on standard output, and nothing else",
                 options_.json);
    options.flag("--gdb", "After the report, run it again in gdb and stop at the failure", gdb_);
  }

  int run(const Arguments& compiler_arguments) override {
    if (gdb_ && options_.json) throw UsageError("give --gdb or --json, not both");
    GivenFile given = with_target(path_, load_reproducer(path_), target_, compiler_arguments);
    // Line tables alone would show no variables.
    if (gdb_) given.target.user_flags.emplace_back("-g");
    const int status = report_on(given);
    if (debugged_) debugged_->become_gdb();
    return status;
  }

 private:
  int report_on(const GivenFile& given) {
    if (options_.profiles.empty() && !given.file.profile.empty()) {
      options_.profiles = {profile_named(given.file.profile)};
    }
    BuiltTarget built(given.target, options_.profiles);
    require_support(built, given.file, path_);

    Summary summary{.target = built.name(), .capabilities = built.capabilities()};
    std::string text;
    const bool seeded = is_fuzzer_input(given.file);
    const bool older = is_older_reproducer(given.file);
    for (const Profile profile : {built.profiles().front(), Profile::Race}) {
      if (summary.executions_by_profile.contains(name_of(profile)) || !built.allows(profile)) break;
      Worker& worker = built.replay_worker(profile);
      std::optional<Finding> finding = seeded ? replay_fuzzer_input(built, given.file, profile)
                                              : replay_stored(built, given.file, profile);
      add_work(summary, worker);
      if (finding) {
        if (finding->kind == FindingKind::DataRace && !built.target().is_test &&
            counting_of(built) == Counting::Unseen) {
          throw NoVerdict(kNotInstrumented);
        }
        if (gdb_) debugged_.emplace(built, worker, *finding);
        attribute(*finding, built);
        finding->reproducer = path_;
        text = print_finding(*finding);
        summary.findings.push_back(std::move(*finding));
        break;
      }
      require_weakened_site(built, path_);
      if (!older && worker.record().job_end == JobEnd::Diverged) {
        throw NoVerdict(explain_divergence(given, worker.record().diverged_at));
      }
      text =
          print_clean_replay(built, worker,
                             seeded  ? "the schedules of its seed"
                             : older ? "this schedule, which is of an older format, or in a search"
                                     : "this schedule");
    }
    for (const std::string& note : built.caveats()) summary.note(note);
    if (summary.findings.empty()) {
      for (const std::string& note : all_notes(summary)) text += "\n" + wrapped(note, "Note: ");
    }
    if (options_.json) {
      print_result_text(summary_json(summary));
    } else {
      print_report(text, summary.findings.empty() ? Tone::Good : Tone::Bad);
    }
    return summary.findings.empty() ? kNothingFound : kFound;
  }

  fs::path path_;
  std::string target_;
  SearchOptions options_;
  bool gdb_ = false;
  std::optional<DebuggedJob> debugged_;
};

const Registered<Replay> kReplay;

}  // namespace
}  // namespace refrace
