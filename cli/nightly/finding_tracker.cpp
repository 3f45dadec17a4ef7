#include "cli/nightly/finding_tracker.hpp"

#include <algorithm>
#include <utility>

#include "cli/nightly/budget.hpp"
#include "cli/nightly/diagnosis.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

// Those that every adapter has are in every program, by some name or other. One that was not
// confirmed is not known to need any.
OpSet optional_ops(const Finding& finding) {
  OpSet ops = finding.confirmed ? finding.observed.file.program.ops_used() : OpSet();
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (capabilities_of(op_info(static_cast<OpCode>(code))).empty()) ops.reset(code);
  }
  return ops;
}

}  // namespace

FindingTracker::FindingTracker(const Outset& outset, BuiltTarget& built, TargetRecord& record)
    : outset_(outset), built_(built), record_(record), findings_(outset, built, record) {}

const FindingRecord* FindingTracker::follow_up(const Worker& worker) {
  std::optional<Finding> found = examine(worker);
  if (!found) return nullptr;
  add_source_lines(*found, worker);
  return is_false_alarm(built_, *found) ? nullptr : follow_up(std::move(*found));
}

// A second bug may have the signature of a known one. So a program that lacks an operation which
// the known one has always needed is shrunk too, and so is a dwindling sample of the others.
const FindingRecord* FindingTracker::follow_up(Finding found, const Confirm& confirm) {
  constexpr std::uint64_t kSampleSpacing = 4;
  Sightings& sightings = by_unshrunk_signature_[stored_signature(found)];
  if (++sightings.count == sightings.next_sample) {
    sightings.next_sample *= kSampleSpacing;
  } else if (const FindingRecord* known = explanation_of(found)) {
    return known;
  }
  const Stopwatch clock;
  const OpSet ops = found.observed.file.program.ops_used();
  Finding small = confirm ? confirm(std::move(found))
                          : confirm_and_shrink(built_, std::move(found), outset_.liberties);
  const FindingRecord* stored = nullptr;
  if (!is_unconfirmed_hang(small)) {
    stored = &enter(diagnosed(std::move(small)));
    failing_.at(stored) &= ops;
    sightings.records.push_back(stored);
  } else if (!std::exchange(has_noted_a_hang_, true)) {
    record_.notes.push_back(note_on_unconfirmed_hang(small));
  }
  seconds_spent_ += clock.seconds();
  return stored;
}

const FindingRecord* FindingTracker::explanation_of(const Finding& found) const {
  const std::string now = stored_signature(found);
  const auto sightings = by_unshrunk_signature_.find(now);
  const OpSet absent = ~found.observed.file.program.ops_used();
  for (const FindingRecord& stored : findings_.records()) {
    if (!failing_.contains(&stored) || (failing_.at(&stored) & absent).any()) continue;
    if (stored.signature == now || (sightings != by_unshrunk_signature_.end() &&
                                    std::ranges::count(sightings->second.records, &stored) != 0)) {
      return &stored;
    }
  }
  return nullptr;
}

bool FindingTracker::has_failure_of(Night first, Night last) const {
  return std::ranges::any_of(findings_.records(), [&](const FindingRecord& stored) {
    const Night began = stored.spell.first_bad.night;
    return !stored.is_fixed() && began >= first && began <= last;
  });
}

FindingTracker::Diagnosed FindingTracker::diagnosed(Finding finding) {
  Cause cause = diagnose(finding, built_);
  return {std::move(finding), std::move(cause)};
}

FindingRecord* FindingTracker::find(const Diagnosed& shrunk, bool failing) {
  const std::string now = stored_signature(shrunk.finding);
  const auto found = std::ranges::find_if(findings_.records(), [&](const FindingRecord& stored) {
    if (stored.signature != now || failing_.contains(&stored) != failing) return false;
    // The lines of one that has not failed tonight are those of an earlier night.
    return failing ? !are_apart(stored.cause, shrunk.cause)
                   : could_have_become(stored.cause, shrunk.cause);
  });
  return found == findings_.records().end() ? nullptr : &*found;
}

FindingRecord& FindingTracker::enter(Diagnosed shrunk) {
  FindingRecord* stored = find(shrunk, true);
  if (stored != nullptr && (stored->confirmed || !shrunk.finding.confirmed)) return *stored;
  if (stored == nullptr) stored = find(shrunk, false);
  if (stored != nullptr) {
    record_failure(*stored, std::move(shrunk));
    return *stored;
  }
  // recheck() holds on to the old ones.
  if (rechecked_) findings_.make_room();
  const OpSet ops = optional_ops(shrunk.finding);
  FindingRecord& fresh = findings_.add(std::move(shrunk.finding), std::move(shrunk.cause));
  failing_[&fresh] = ops;
  return fresh;
}

void FindingTracker::record_failure(FindingRecord& stored, Diagnosed shrunk) {
  failing_[&stored] = optional_ops(shrunk.finding);
  findings_.record_failure(stored, std::move(shrunk.finding), std::move(shrunk.cause));
}

}  // namespace refrace
