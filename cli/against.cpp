#include "cli/against.hpp"

#include "cli/disagreement.hpp"

namespace refrace {

void Against::declare(OptionSet& options) {
  options.value("--against", "TARGET", "Run the same programs on this target too, and compare",
                [this](const std::string& text) { name_ = text; });
}

void Against::build(const Subject& subject, const Arguments& compiler_arguments,
                    SearchOptions& options) {
  if (!name_) return;
  other_.emplace(find_target(*name_, compiler_arguments, "."), options.profiles);
  options.without |= subject.supported() ^ other_->supported();
}

Summary Against::search(Subject& subject, const SearchOptions& options, Plan plan) {
  if (!other_) return refrace::search(subject, options, plan);
  subject.require(options.required);
  constexpr int kStages = 3;
  SearchOptions share = options;
  if (const auto limit = options.time_limit()) share.seconds = *limit / kStages;
  share.executions = (options.executions + kStages - 1) / kStages;
  // Feedback would lead the two targets to different programs.
  plan.orders.coverage = false;

  const std::array<Subject*, 2> subjects = {&subject, &*other_};
  Summary summary = compare_sequential_programs(subjects, share, plan);
  for (std::size_t i = 0; i < subjects.size(); ++i) {
    const bool found = !summary.findings.empty() && !plan.keep_going;
    if (found || summary.interrupted || !summary.no_verdict.empty()) break;
    Summary stage = refrace::search(*subjects[i], share, plan);
    summary.comparison->sides[i] = {stage.target, stage.statistics.executions, stage.operations(),
                                    stage.seconds};
    summary.add(std::move(stage));
  }
  return summary;
}

}  // namespace refrace
