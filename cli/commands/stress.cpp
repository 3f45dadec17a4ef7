#include "cli/base/errors.hpp"
#include "cli/search/compare_targets.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/stress_triage.hpp"

namespace refrace {
namespace {

class Stress final : public Command {
 public:
  // One worker's threads want every core.
  Stress() { options_.jobs = 1; }

  About about() const override {
    return {"stress", "Race free-running threads on a target; shrink and report the first finding",
            "refrace stress runtime-lockfree --threads 8 --against runtime-spinlock"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.value("TARGET", "", "A built-in target's name, or an adapter's source file",
                  [this](Text text) { target_ = text; });
    options.value("--threads", "N", "Threads in each round, from 2 to 64 (default: 4)",
                  [this](Text text) { threads_ = parse_number(text, 2, kMaxThreads); });
    options.flag("--no-jitter", "Add no delays at atomics and locks", no_jitter_);
    options.values("--programs", "PATH", "Run only these .ops files or folders, as they stand",
                   [this](Text text) { programs_.emplace_back(text); });
    second_target_.declare(options);
    options_.declare(options);
  }

  int run(const Arguments& compiler_arguments) override {
    if (threads_ && !programs_.empty()) throw UsageError("give --programs or --threads, not both");
    const std::vector<NamedProgram> given = load_programs(programs_);
    if (options_.profiles.empty() || options_.profiles[0] == Profile::Full) {
      options_.profiles = {Profile::Race, Profile::Memory};
    }
    BuiltTarget built(find_target(target_, compiler_arguments, "."), options_.profiles);
    second_target_.build(built, compiler_arguments, options_);

    StressTriage stress_triage(options_.excluded(), options_.liberties);
    SearchPlan plan = plan_for(runnable_texts(given, built, options_.excluded()));
    plan.examine = std::bind_front(&StressTriage::examine, &stress_triage);
    plan.confirm = std::bind_front(&StressTriage::confirm, &stress_triage);
    Summary summary = second_target_.search(built, options_, plan);
    summary.free_threads = plan.request.threads;
    require_enough(summary, options_);
    if (summary.findings.empty() && summary.no_verdict.empty() &&
        summary.statistics.contended_executions == 0) {
      summary.notes.emplace_back("no two calls were ever in flight at once");
    }
    return conclude(summary, options_);
  }

 private:
  SearchPlan plan_for(std::vector<std::string> programs) const {
    if (!programs_.empty() && programs.empty()) {
      throw UsageError("--programs: there is no .ops file there that this run can use");
    }
    std::uint32_t threads = programs_.empty() ? threads_.value_or(kDefaultStressThreads) : 1;
    for (const std::string& text : programs) {
      threads = std::max(threads, parse_ops(text).program.threads);
    }
    SearchPlan plan = stress_plan(threads);
    if (!programs_.empty()) plan.request.job.assign("stress-programs");
    plan.request.jitter = !no_jitter_;
    plan.programs = std::move(programs);
    return plan;
  }

  std::string target_;
  SearchOptions options_;
  SecondTarget second_target_;
  std::optional<std::uint32_t> threads_;
  bool no_jitter_ = false;
  std::vector<fs::path> programs_;
};

const Registered<Stress> kStress;

}  // namespace
}  // namespace refrace
