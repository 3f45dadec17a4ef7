#include "cli/nightly/naming.hpp"

#include <algorithm>

#include "cli/errors.hpp"
#include "cli/namesakes.hpp"

namespace refrace {
namespace {

std::optional<Target> look_for(const std::string& given) {
  try {
    return find_target(given, {}, ".");
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

std::string identity_of(const Target& target) { return as_stored(reference_to(target, ".")); }

}  // namespace

std::string identity_of(const std::string& given) {
  const std::optional<Target> target = look_for(given);
  return target ? identity_of(*target) : as_stored(given);
}

void Naming::remember(const Run& run) {
  for (const TargetRecord& record : run.targets) {
    if (!spellings_.insert(record.given).second) continue;
    const std::optional<Target> target = look_for(record.given);
    known_.emplace(identity_of(record.given), Known{record.name, target ? target->adapter : ""});
  }
}

std::string Naming::before_building(const std::string& given) const {
  const auto known = known_.find(identity_of(given));
  return known != known_.end() ? known->second.name : as_stored(given);
}

std::string Naming::once_built(const Subject& subject,
                               const std::vector<std::unique_ptr<Subject>>& tonight) const {
  const std::string own = as_stored(subject.name());
  const auto had_name = [&](const Subject& one, const std::string& name) {
    const auto known = known_.find(identity_of(one.target()));
    return known != known_.end() && known->second.name == name;
  };
  const auto qualified = [](const Subject& one) {
    return as_stored(qualified_name(one.name(), one.target()));
  };
  if (had_name(subject, qualified(subject))) return qualified(subject);

  const bool had_it = had_name(subject, own);
  const bool is_wanted = std::ranges::any_of(tonight, [&](const auto& other) {
    if (other == nullptr || other.get() == &subject || other->name() != subject.name())
      return false;
    return had_name(*other, own) || (!had_it && !had_name(*other, qualified(*other)));
  });
  const bool is_taken = !had_it && std::ranges::any_of(known_, [&](const auto& entry) {
    const Known& other = entry.second;
    return other.name == own && !other.adapter.empty() && other.adapter != subject.target().adapter;
  });
  return is_wanted || is_taken ? qualified(subject) : own;
}

}  // namespace refrace
