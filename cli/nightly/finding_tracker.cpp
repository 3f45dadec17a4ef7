#include "cli/nightly/finding_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/nightly/budget.hpp"
#include "cli/nightly/diagnosis.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostRecords = 200;

// Those that every adapter has are in every program, by some name or other.
OpSet optional_ops(const Program& program) {
  OpSet ops = program.ops_used();
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (capabilities_of(op_info(static_cast<OpCode>(code))).empty()) ops.reset(code);
  }
  return ops;
}

}  // namespace

std::string stored_signature(const Finding& finding) { return as_stored(signature(finding)); }

FindingTracker::FindingTracker(const Outset& outset, BuiltTarget& built, TargetRecord& record)
    : outset_(outset),
      built_(built),
      record_(record),
      precedent_(precedent_of(outset.past, record, outset.night)),
      unreadable_(outset.findings.unreadable) {
  for (const FindingRecord& stored : outset.findings.records) {
    if (stored.target == record.name) finding_records_.push_back(stored);
  }
  // A small program seldom shows a larger one's bug, and the reverse is common. So the small one
  // has first claim to a signature that an edit has changed.
  finding_records_.sort([](const FindingRecord& a, const FindingRecord& b) {
    return std::tuple(a.is_fixed(), a.size, a.id) < std::tuple(b.is_fixed(), b.size, b.id);
  });
}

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
  for (const FindingRecord& stored : finding_records_) {
    if (!failing_.contains(&stored) || (failing_.at(&stored) & absent).any()) continue;
    if (stored.signature == now || (sightings != by_unshrunk_signature_.end() &&
                                    std::ranges::count(sightings->second.records, &stored) != 0)) {
      return &stored;
    }
  }
  return nullptr;
}

bool FindingTracker::has_failure_of(Night first, Night last) const {
  return std::ranges::any_of(finding_records_, [&](const FindingRecord& stored) {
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
  const auto found = std::ranges::find_if(finding_records_, [&](const FindingRecord& stored) {
    if (stored.signature != now || failing_.contains(&stored) != failing) return false;
    // The lines of one that has not failed tonight are those of an earlier night.
    return failing ? !are_apart(stored.cause, shrunk.cause)
                   : could_have_become(stored.cause, shrunk.cause);
  });
  return found == finding_records_.end() ? nullptr : &*found;
}

FindingRecord& FindingTracker::enter(Diagnosed shrunk) {
  FindingRecord* stored = find(shrunk, true);
  if (stored != nullptr && (stored->confirmed || !shrunk.finding.confirmed)) return *stored;
  if (stored == nullptr) stored = find(shrunk, false);
  if (stored != nullptr) {
    record_failure(*stored, std::move(shrunk));
    return *stored;
  }
  make_room();
  FindingRecord& fresh =
      finding_records_.emplace_back(FindingRecord{.id = free_id(shrunk),
                                                  .target = record_.name,
                                                  .first_night = outset_.night.night,
                                                  .first_seen = std::time(nullptr)});
  set_aside_unreadable(record_path(reproducer_path(outset_.folder, fresh)));
  record_failure(fresh, std::move(shrunk));
  remark(clipped(fmt::format("{}: found {}", record_.name, fresh.signature), 2 * kColumns));
  return fresh;
}

// Shards that meet it on one night give it one name. A finding whose lines have moved keeps its
// name, which may then be the one that this signature would get.
std::string FindingTracker::free_id(const Diagnosed& shrunk) const {
  const std::string essence =
      fmt::format("{}{}", stored_signature(shrunk.finding), fmt::join(shrunk.cause.parts, ","));
  for (std::uint64_t hash = fingerprint(essence);; hash = mix(hash)) {
    std::string id =
        fmt::format("{}-{:08x}", name_of(shrunk.finding.kind), static_cast<std::uint32_t>(hash));
    if (std::ranges::count(finding_records_, id, &FindingRecord::id) == 0) return id;
  }
}

void FindingTracker::make_room() {
  // recheck() holds on to the old ones.
  if (finding_records_.size() < kMostRecords || !rechecked_) return;
  const auto oldest =
      std::ranges::min_element(finding_records_, {}, [](const FindingRecord& stored) {
        return std::pair(!stored.is_fixed(), stored.last_failed);
      });
  if (!oldest->is_fixed()) {
    throw NoVerdict(fmt::format("it has {} findings, and its search stopped there", kMostRecords));
  }
  remove(outset_.folder, *oldest);
  finding_records_.erase(oldest);
}

void FindingTracker::record_failure(FindingRecord& stored, Diagnosed shrunk) {
  Finding& finding = shrunk.finding;
  attribute(finding, built_);
  OpsFile& file = finding.observed.file;
  file.target = reference_to(built_.target(), ".");
  file.flags = with_relative_paths(built_.target().user_flags, ".");
  file.finding = name_of(finding.kind);
  stored.fail_on(outset_.night, precedent_);
  stored.signature = stored_signature(finding);
  stored.confirmed = finding.confirmed;
  stored.size = static_cast<std::uint32_t>(file.program.size());
  narrow(shrunk.cause, stored.cause);
  stored.cause = std::move(shrunk.cause);
  stored.reproducer = print_ops(file);
  stored.directory = fs::current_path();
  stored.story = view_of(finding);
  failing_[&stored] = finding.confirmed ? optional_ops(file.program) : OpSet();
  try {
    save(outset_.folder, stored);
  } catch (const CannotSave&) {
    remark(
        fmt::format("{} could not be saved. Its reproducer is:\n{}", stored.id, stored.reproducer));
    throw;
  }
}

void FindingTracker::set_aside_unreadable(const fs::path& record) {
  if (auto damaged = unreadable_.extract(record))
    outset_.folder.set_aside(record, damaged.mapped());
}

}  // namespace refrace
