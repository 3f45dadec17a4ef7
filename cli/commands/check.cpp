#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "cli/search/compare_targets.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/search.hpp"

namespace refrace {
namespace {

class Check final : public Command {
 public:
  About about() const override {
    return {"check", "Fuzz a target; shrink, confirm and report the first finding",
            "refrace check my_ptr.cpp --time 1m -- -Iinclude src/my_ptr.cpp"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.value("TARGET", "", "A built-in target's name, or an adapter's source file",
                  [this](Text text) { target_ = text; });
    options_.declare(options);
    second_target_.declare(options);
    options.flag("--keep-going", "Report every distinct finding, not only the first", keep_going_);
    options.values("--programs", "PATH", "Search only the schedules of these .ops files or folders",
                   [this](Text text) { programs_.emplace_back(text); });
    options.values("--corpus", "PATH", "Start fuzzing from these .ops files or folders",
                   [this](Text text) { corpus_.emplace_back(text); });
    options.flag("--no-coverage", "Generate programs blindly, with no feedback", no_coverage_);
  }

  int run(const Arguments& compiler_arguments) override {
    if (!programs_.empty() && !corpus_.empty())
      throw UsageError("give --programs or --corpus, not both");
    const bool fuzzes = programs_.empty();
    const std::vector<NamedProgram> given = load_programs(fuzzes ? corpus_ : programs_);
    BuiltTarget built(find_target(target_, compiler_arguments, "."), options_.profiles);
    second_target_.build(built, compiler_arguments, options_);

    SearchPlan plan{.programs = runnable_texts(given, built, options_.excluded()),
                    .keep_going = keep_going_};
    if (!fuzzes && plan.programs.empty()) {
      throw UsageError("--programs: there is no .ops file there that " + built.name() + " can run");
    }
    plan.request.job.assign(fuzzes ? "fuzz" : "programs");
    plan.request.coverage = !no_coverage_;
    Summary summary = second_target_.is_given() ? second_target_.search(built, options_, plan)
                                                : search_with_second_opinion(built, options_, plan);
    if (!fuzzes && plan.programs.size() < given.size()) {
      summary.notes.push_back(fmt::format(
          "{} of the {} programs were left out: they use operations that this run does not have",
          given.size() - plan.programs.size(), given.size()));
    }
    require_enough(summary, options_);
    return conclude(summary, options_);
  }

 private:
  std::string target_;
  SearchOptions options_;
  SecondTarget second_target_;
  bool keep_going_ = false;
  bool no_coverage_ = false;
  std::vector<fs::path> programs_;
  std::vector<fs::path> corpus_;
};

const Registered<Check> kCheck;

}  // namespace
}  // namespace refrace
