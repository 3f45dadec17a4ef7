#include "cli/nightly/night_target.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"

namespace refrace {

NightTarget::NightTarget(std::unique_ptr<BuiltTarget> built, const Outset& outset,
                         TargetRecord& record)
    : built_(std::move(built)),
      record_(record),
      corpus_(outset.folder, outset.folder.corpora() / file_name_for(record.name)),
      tracker_(outset, *built_, record) {
  for (const Profile profile : built_->profiles())
    record.profiles.push_back({.profile = name_of(profile)});
}

void NightTarget::attempt(const std::function<void()>& step) {
  if (is_out()) return;
  try {
    step();
  } catch (const NoVerdict& error) {
    set_problem(record_, error.what());
  } catch (const UsageError& error) {
    set_problem(record_, error.what());
  }
}

ProfileRecord& NightTarget::record_of(Profile profile) {
  return *std::ranges::find(record_.profiles, name_of(profile), &ProfileRecord::profile);
}

std::size_t NightTarget::add_features(Profile profile, std::span<const std::uint32_t> features) {
  std::vector<std::uint32_t>& in_order = record_of(profile).features;
  const std::size_t before = in_order.size();
  for (const std::uint32_t feature : features) {
    if (features_[profile].insert(feature).second) in_order.push_back(feature);
  }
  return in_order.size() - before;
}

void NightTarget::add_notes(const Summary& summary) {
  for (const std::string& note : summary.notes) {
    if (std::ranges::count(record_.notes, note) == 0) record_.notes.push_back(note);
  }
  // Each search may name another line.
  if (!summary.x86_place.empty() && !std::exchange(holds_only_for_x86_, true)) {
    record_.notes.push_back(all_notes(summary).back());
  }
}

void NightTarget::add_effort(Profile profile, double seconds, std::uint64_t executions) {
  // Coverage grows with the logarithm of time, and so do the points.
  constexpr double kSpacing = 1.2;
  record_.seconds += seconds;
  record_.executions += executions;
  ProfileRecord& fuzzed = record_of(profile);
  fuzzed.seconds += seconds;
  std::vector<CoveragePoint>& curve = fuzzed.curve;
  if (curve.size() >= 2 &&
      curve.back().searched_seconds < curve[curve.size() - 2].searched_seconds * kSpacing) {
    curve.pop_back();
  }
  curve.push_back({std::time(nullptr), fuzzed.seconds, fuzzed.features.size()});
}

void set_problem(TargetRecord& record, std::string_view problem) {
  constexpr std::size_t kLongest = 8000;
  record.problem = problem.substr(0, kLongest);
  remark(fmt::format("no verdict on {}: {}", record.name, record.problem));
}

void attend(const std::vector<std::pair<NightTarget*, Worker*>>& running) {
  std::vector<Worker*> workers;
  workers.reserve(running.size());
  for (const auto& [night_target, worker] : running) workers.push_back(worker);
  try {
    Worker::attend(workers);
  } catch (const NoVerdict& error) {
    if (std::ranges::none_of(workers, &Worker::is_lost)) throw;
    for (const auto& [night_target, worker] : running) {
      if (worker->is_lost()) set_problem(night_target->record(), error.what());
    }
  }
}

}  // namespace refrace
