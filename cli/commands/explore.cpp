#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/reproducer_paths.hpp"
#include "cli/commands/explore_report.hpp"
#include "cli/search/complete.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/search.hpp"

namespace refrace {
namespace {

class Explore final : public Command {
 public:
  About about() const override {
    return {"explore",
            "Run one program under every schedule, or all within a bound; list the outcomes",
            "refrace explore upgrade.ops --preemptions 3 --target std-shared-ptr"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.value("FILE", "", "An .ops file; its schedule is ignored",
                  [this](Text text) { path_ = text; });
    options.value("--target", "TARGET", "Run it on this target instead",
                  [this](Text text) { target_ = text; });
    options.value("--preemptions", "N", "At most this many in a schedule (default: 2)",
                  [this](Text text) { request_.bounds.preemptions = parse_bound(text); });
    options.value("--weak-choices", "N",
                  "At most this many stale loads, spurious events, early timeouts and choices of "
                  "waiter (default: 1)",
                  [this](Text text) { request_.bounds.weak_choices = parse_bound(text); });
    options.flag("--complete",
                 "Every behaviour, with no bound; exit with 0 only if it gets to the end",
                 complete_);
    options.flag("--fresh", "Give each schedule a new process", request_.fresh);
    options.flag("--random", "Draw schedules at random, with no bound", request_.random);
    options_.generates_programs = false;
    options_.declare(options);
  }

  int run(const Arguments& compiler_arguments) override {
    if (request_.random && (bounded_ || request_.fresh)) {
      throw UsageError("--random does not go with --preemptions, --weak-choices or --fresh");
    }
    if (complete_) {
      if (bounded_ || request_.random)
        throw UsageError("--complete does not go with --preemptions, --weak-choices or --random");
      require_full_profile(options_, "--complete");
      options_.default_seconds = kDefaultSecondsToComplete;
    }
    const GivenFile given = with_target(path_, load_reproducer(path_), target_, compiler_arguments);
    if (given.target.is_test) throw UsageError(path_.string() + kIsOfTest);
    BuiltTarget built(complete_ ? for_complete_search(given.target) : given.target,
                      options_.profiles);
    require_support(built, given.file, path_);
    const std::size_t profiles = built.profiles().size();
    if (options_.executions != 0 && options_.executions < profiles) {
      throw UsageError("--executions: give at least one for each profile");
    }
    // A depth-first search is one worker's job.
    options_.jobs = std::min<std::uint32_t>(options_.jobs, profiles);

    Outcomes outcomes(given.file.program, request_);
    SearchPlan plan{.programs = {print_ops(given.file)}};
    plan.at_end = [&](const Worker& worker) { outcomes.add(worker); };
    plan.request.job.assign("explore");
    plan.request.explore = request_;
    plan.request.complete = complete_;
    plan.request.fresh_processes = request_.fresh;
    Summary summary = search(built, options_, plan);
    if (summary.findings.empty() && !summary.interrupted) require_weakened_site(built, path_);
    for (const std::string& note : outcomes.notes()) summary.notes.push_back(note);

    if (!options_.json && !summary.findings.empty()) return conclude(summary, options_);
    print_result_text(options_.json ? outcomes.json(summary) : outcomes.print(summary));
    return exit_status(summary);
  }

 private:
  std::uint32_t parse_bound(const std::string& text) {
    // Together they stay well within the length of a schedule.
    constexpr std::uint32_t kHighest = kMaxDecisions / 4;
    bounded_ = true;
    return parse_number(text, 0, kHighest);
  }

  fs::path path_;
  std::string target_;
  ExploreRequest request_;
  bool bounded_ = false;
  bool complete_ = false;
  SearchOptions options_;
};

const Registered<Explore> kExplore;

}  // namespace
}  // namespace refrace
