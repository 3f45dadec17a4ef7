#include "cli/workers/built_target.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/targets/build.hpp"
#include "cli/targets/library_build.hpp"
#include "program/declaration.hpp"
#include "program/lines.hpp"
#include "sched/virtual_clock.hpp"

namespace refrace {
namespace {

std::vector<Profile> builds_of(std::vector<Profile> profiles) {
  std::ranges::transform(profiles, profiles.begin(), build_of);
  return profiles;
}

}  // namespace

BuiltTarget::BuiltTarget(Target target, std::vector<Profile> profiles)
    : target_(std::move(target)),
      chosen_(std::move(profiles)),
      profiles_(chosen_.empty() ? std::vector{Profile::Full} : chosen_),
      executables_(build_workers(target_, builds_of(profiles_))),
      description_(&replay_worker(profiles_.back()).record().description),
      name_(target_.name.empty() && !target_.is_test ? std::string(description_->name.view())
                                                     : display_name(target_)) {
  if (const std::string mistake(description_->mistake.view()); !mistake.empty()) {
    throw UsageError(name_ + ": " + mistake);
  }
  if (description_->starts_threads && target_.is_test) {
    throw NoVerdict(
        "a shared library of the test's starts a thread as it is loaded, which no execution would "
        "find fresh. Give its sources, or link it statically");
  }
  if (target_.weakening) weaken(target_.weakening);
  if (has("prebuilt")) {
    std::erase(profiles_, Profile::Race);
    if (profiles_.empty())
      throw UsageError(name_ + " is marked `prebuilt`, so it has no race profile");
    profiles_ = {Profile::Memory};
  } else if (chosen_.empty() && has_stock_instrumentation() && builds(Profile::Race)) {
    profiles_.push_back(Profile::Race);
  }
}

bool BuiltTarget::builds(Profile profile) {
  if (has("prebuilt") && profile != Profile::Memory) return false;
  const Profile build = build_of(profile);
  if (!executables_.contains(build)) {
    try {
      // A run keeps to the code that it began with.
      const bool edited_before = is_outdated(executables_.at(build_of(profiles_.front())));
      const fs::path late = build_workers(target_, {build}).at(build);
      edited_meanwhile_ = edited_before || has_been_edited();
      executables_[build] = edited_meanwhile_ ? "" : late;
    } catch (const UsageError&) {
      executables_[build] = "";
    }
  }
  return !executables_[build].empty();
}

bool BuiltTarget::has_been_edited() const {
  return target_.build.empty() && is_outdated(executables_.at(build_of(profiles_.front())));
}

bool BuiltTarget::allows(Profile profile) {
  const bool wanted = chosen_.empty() || std::ranges::count(chosen_, profile) != 0 ||
                      std::ranges::count(builds_of(chosen_), profile) != 0;
  return wanted && builds(profile);
}

bool BuiltTarget::has_stock_instrumentation() {
  return replay_worker(Profile::Full).record().description.stock_instrumentation;
}

void BuiltTarget::weaken(const std::optional<Weakening>& weakening) {
  if (sites_ == nullptr) sites_ = std::make_unique<AtomicSites>();
  sites_->weaken(weakening);
  target_.weakening = weakening;
  for (const auto& [profile, worker] : replay_workers_) worker->consult(*sites_);
}

bool BuiltTarget::has(std::string_view entry) const {
  const std::string entries = " " + std::string(description_->entries.view());
  return entries.find(" " + std::string(entry) + " ") != std::string::npos;
}

std::vector<std::string> BuiltTarget::capabilities() const {
  static const std::vector<std::pair<std::string, std::string>> kByEntry = {
      {"Strong", "strong"},
      {"Weak", "weak"},
      {"Slot", "slot"},
      {"exchange", "exchange"},
      {"compare_exchange", "compare_exchange"},
      {"compare_exchange_weak", "compare_exchange_weak"},
      {"Guard", "guard"},
      {"promote", "promote"},
      {"writes_under_guard", "writes_under_guard"},
      {"WeakSlot", "weak-slot"},
      {"unique", "unique"},
      {"sole_strong", "sole_strong"},
      {"use_count", "use_count"},
      {"set_associated", "associations"},
      {"retain_this", "retain_this"},
      {"weak_this", "weak_this"},
      {"store_weak_this", "store_weak_this"},
      {"drop_throwing", "drop_throwing"},
      {"upgrade_converted", "upgrade_converted"},
      {"alias", "alias"},
      {"wait", "wait"},
      {"new_shared", "operations"},
      {"new_reference", "reference"},
      {"new_local", "local"},
      {"speculative_reads", "speculative_reads"},
      {"collect", "collect"},
      {"deferred", "deferred"},
      {"weak_keeps_payload", "weak_keeps_payload"},
      {"keeps_on_self_move", "keeps_on_self_move"},
      {"survives_bad_alloc", "survives_bad_alloc"},
      {"prebuilt", "prebuilt"},
      {"lock_free", "lock_free"}};
  std::vector<std::string> found;
  for (const auto& [entry, capability] : kByEntry) {
    if (has(entry)) found.push_back(capability);
  }
  return found;
}

void BuiltTarget::require(const std::vector<std::string>& wanted) const {
  // So that `WeakSlot`, as the adapter has it, is also `weak-slot`.
  const auto letters = [](std::string name) {
    std::erase_if(name, [](char c) { return c == '-' || c == '_'; });
    return lower_case(name);
  };
  const std::vector<std::string> found = capabilities();
  for (const std::string& name : wanted) {
    const auto is_declared = [&](OpCode code) { return (supported() & declared_ops())[code]; };
    if (std::ranges::count(found, letters(name), letters) != 0 || has(name) ||
        std::ranges::any_of(ops_named(name), is_declared)) {
      continue;
    }
    throw UsageError(fmt::format("--require: {} has no capability {}; it has {}", name_,
                                 shown(name), fmt::join(found, ", ")));
  }
}

std::vector<std::string> BuiltTarget::caveats() const {
  std::vector<std::string> notes;
  if (has("prebuilt")) {
    notes.emplace_back(
        "race detection is off: the adapter is marked `prebuilt`, so its atomics are not seen");
  }
  if (has("deferred")) {
    notes.emplace_back(
        "the adapter is marked `deferred`, so blocks other than its objects are checked for leaks "
        "only in a sample of the executions");
  }
  if (has("Thread") && !has("new_shared") && !has("Slot") && !has("WeakSlot") &&
      !has("set_associated")) {
    notes.emplace_back(
        "no object's maker races with its other owners, as the adapter has no shared cell. If the "
        "library favours that thread, add a `Slot`: a Strong under a mutex will do");
  }
  if (!false_alarms_.empty()) {
    notes.push_back(
        "ThreadSanitizer reported races that our own check shows to be ordered, and each ended its "
        "execution: " +
        *false_alarms_.begin() + (false_alarms_.size() > 1 ? ", and more" : ""));
  }
  if (edited_meanwhile_) {
    notes.emplace_back("the target was edited during the run, so no other profile was built");
  }
  if (!description_->fibers) {
    notes.emplace_back(
        "fibers are not available here, so every execution ran on Boost.Thread, which is slower");
  }
  return notes;
}

std::unique_ptr<Worker> BuiltTarget::new_worker(Profile profile,
                                                const std::vector<std::string>& programs,
                                                bool free_threads) const {
  auto environment = environment_of(target_, build_of(profile));
  if (free_threads) environment[kFreeThreadsVariable] = "1";
  auto worker = std::make_unique<Worker>(executables_.at(build_of(profile)), profile, programs,
                                         std::move(environment));
  worker->set_leak_room({.searches = true, .target_keeps_much = keeps_much_});
  if (sites_ != nullptr) worker->consult(*sites_);
  return worker;
}

Worker& BuiltTarget::replay_worker(Profile profile) {
  std::unique_ptr<Worker>& worker = replay_workers_[profile];
  if (worker == nullptr) {
    worker = new_worker(profile);
    worker->set_leak_room({.target_keeps_much = keeps_much_});
  }
  return *worker;
}

}  // namespace refrace
