#include "cli/campaign/finding_record.hpp"

#include <algorithm>
#include <ctime>
#include <random>
#include <utility>

namespace refrace {
namespace {

// Merging a folder so old that its failure is forgotten only makes the next night check it again.
void forget_the_distant_past(std::set<std::uint64_t>& settled) {
  constexpr std::size_t kKept = 512;
  while (settled.size() > kKept) settled.erase(settled.begin());
}

// The time comes first only so that the oldest are forgotten first.
std::uint64_t number_for_a_failure() {
  return static_cast<std::uint64_t>(std::time(nullptr)) << 32 | std::random_device()();
}

}  // namespace

Standing FindingRecord::standing_on(Night night) const {
  if (is_fixed()) return Standing::Fixed;
  if (first_night >= night) return Standing::New;
  return spell.first_bad.night >= night ? Standing::Returned : Standing::Known;
}

bool FindingRecord::stands_against(const FindingRecord& copy) const {
  return !std::ranges::includes(copy.settled, unsettled);
}

void FindingRecord::fail_on(const NightMark& night, const Precedent& precedent) {
  // One that passed earlier tonight was never fixed.
  if (is_fixed() && fixed_on() != night.night) {
    const bool passed_later = fixed_on() > (precedent.last_good ? precedent.last_good->night : 0);
    spell = {.last_good = passed_later ? spell.fixed : precedent.last_good, .first_bad = night};
    came_with_a_change = precedent.code_has_changed;
  }
  spell.fixed.reset();
  last_failed = night.night;
  last_seen = std::time(nullptr);
  settled.merge(std::exchange(unsettled, {number_for_a_failure()}));
  forget_the_distant_past(settled);
}

void FindingRecord::pass_on(const NightMark& night) {
  spell.fixed = night;
  settled.merge(std::exchange(unsettled, {}));
  forget_the_distant_past(settled);
}

void FindingRecord::add_history(const FindingRecord& copy) {
  // The spell that still lasts and began first, or else the one that ended last.
  const auto rank = [](const FindingRecord& found, const FindingRecord& other) {
    const NightMark& began = found.spell.first_bad;
    return std::tuple(found.stands_against(other), found.fixed_on(), -std::int64_t{began.night},
                      -began.time, found.spell.fixed.value_or(NightMark{}).time);
  };
  if (rank(*this, copy) < rank(copy, *this)) {
    spell = copy.spell;
    came_with_a_change = copy.came_with_a_change;
  }
  first_night = std::min(first_night, copy.first_night);
  last_failed = std::max(last_failed, copy.last_failed);
  first_seen = std::min(first_seen, copy.first_seen);
  last_seen = std::max(last_seen, copy.last_seen);
  settled.insert(copy.settled.begin(), copy.settled.end());
  unsettled.insert(copy.unsettled.begin(), copy.unsettled.end());
  std::erase_if(unsettled, [&](std::uint64_t failure) { return settled.contains(failure); });
  forget_the_distant_past(settled);
}

}  // namespace refrace
