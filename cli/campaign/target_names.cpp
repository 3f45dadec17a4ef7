#include "cli/campaign/target_names.hpp"

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/targets/namesakes.hpp"

namespace refrace {
namespace {

std::string identity_of(const Target& target) { return as_stored(reference_to(target, ".")); }

}  // namespace

std::optional<Target> look_for(const std::string& given) {
  try {
    return find_target_or_test(given, {}, ".");
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string identity_of(const std::string& given) {
  const std::optional<Target> target = look_for(given);
  return target ? identity_of(*target) : as_stored(given);
}

void TargetNames::remember(const Run& run) {
  for (const TargetRecord& record : run.targets) {
    if (!spellings_.insert(record.given).second) continue;
    const std::optional<Target> target = look_for(record.given);
    known_.emplace(identity_of(record.given), Known{record.name, target ? target->adapter : ""});
  }
}

std::string TargetNames::before_building(const std::string& given) const {
  const auto known = known_.find(identity_of(given));
  return known != known_.end() ? known->second.name : as_stored(given);
}

std::string TargetNames::once_built(
    const BuiltTarget& built, const std::vector<std::unique_ptr<BuiltTarget>>& tonight) const {
  const std::string own = as_stored(built.name());
  const auto had_name = [&](const BuiltTarget& one, const std::string& name) {
    const auto known = known_.find(identity_of(one.target()));
    return known != known_.end() && known->second.name == name;
  };
  const auto qualified = [](const BuiltTarget& one) {
    return as_stored(qualified_name(one.name(), one.target()));
  };
  if (had_name(built, qualified(built))) return qualified(built);

  const bool had_it = had_name(built, own);
  const bool is_wanted = std::ranges::any_of(tonight, [&](const auto& other) {
    if (other == nullptr || other.get() == &built || other->name() != built.name()) return false;
    return had_name(*other, own) || (!had_it && !had_name(*other, qualified(*other)));
  });
  const bool is_taken = !had_it && std::ranges::any_of(known_, [&](const auto& entry) {
    const Known& other = entry.second;
    return other.name == own && !other.adapter.empty() && other.adapter != built.target().adapter;
  });
  return is_wanted || is_taken ? qualified(built) : own;
}

}  // namespace refrace
