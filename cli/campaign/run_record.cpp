#include "cli/campaign/run_record.hpp"

#include <algorithm>

namespace refrace {
namespace {

std::vector<PastNight> latest_first(const std::vector<Run>& runs, const std::string& name,
                                    Night before) {
  std::vector<PastNight> nights;
  for (const Run& run : runs) {
    const auto target = std::ranges::find(run.targets, name, &TargetRecord::name);
    if (run.night < before && target != run.targets.end()) nights.push_back({&run, &*target});
  }
  std::ranges::sort(nights, std::greater(),
                    [](const PastNight& past) { return std::tie(past.run->night, past.run->id); });
  return nights;
}

bool was_searched(const PastNight& past) {
  return past.run->state == Run::State::Finished && past.target->problem.empty() &&
         past.target->executions != 0;
}

}  // namespace

std::optional<PastNight> last_gated(const std::vector<Run>& runs, const std::string& target,
                                    Night night) {
  for (const PastNight& past : latest_first(runs, target, night)) {
    if (past.target->gate != Gate::NotRun) return past;
  }
  return std::nullopt;
}

std::vector<std::string> last_tests_of(const std::vector<Run>& runs, const std::string& target,
                                       Night night) {
  for (const PastNight& past : latest_first(runs, target, night)) {
    if (!past.target->tests.empty()) return past.target->tests;
  }
  return {};
}

Precedent precedent_of(const std::vector<Run>& runs, const TargetRecord& target,
                       const NightMark& night) {
  std::vector<PastNight> searched = latest_first(runs, target.name, night.night);
  std::erase_if(searched, std::not_fn(was_searched));
  const auto has_this_build = [&](const PastNight& past) {
    return target.build != 0 && past.target->build == target.build;
  };
  // The build is not all: the environment may differ, say, and a commit or a label may tell of it.
  const auto other = std::ranges::find_if(searched, [&](const PastNight& past) {
    return !has_this_build(past) || past.run->commit != night.commit ||
           past.run->label != night.label;
  });
  return {other == searched.end() ? std::nullopt : std::optional(other->run->mark()),
          searched.empty() || !has_this_build(searched.front())};
}

}  // namespace refrace
