#include "cli/nightly/target_findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/reproducer.hpp"
#include "text/layout.hpp"

namespace refrace {

std::string stored_signature(const Finding& finding) { return as_stored(signature(finding)); }

TargetFindings::TargetFindings(const Outset& outset, const BuiltTarget& built,
                               const TargetRecord& record)
    : outset_(outset),
      built_(built),
      target_(record.name),
      precedent_(precedent_of(outset.past, record, outset.night)),
      unreadable_(outset.findings.unreadable) {
  for (const FindingRecord& stored : outset.findings.records) {
    if (stored.target == target_) records_.push_back(stored);
  }
  // A small program seldom shows a larger one's bug, and the reverse is common. So the small one
  // has first claim to a signature that an edit has changed.
  records_.sort([](const FindingRecord& a, const FindingRecord& b) {
    return std::tuple(a.is_fixed(), a.size, a.id) < std::tuple(b.is_fixed(), b.size, b.id);
  });
}

void TargetFindings::make_room() {
  constexpr std::size_t kMostRecords = 200;
  if (records_.size() < kMostRecords) return;
  const auto oldest = std::ranges::min_element(records_, {}, [](const FindingRecord& stored) {
    return std::pair(!stored.is_fixed(), stored.last_failed);
  });
  if (!oldest->is_fixed()) {
    throw NoVerdict(fmt::format("it has {} findings, and its search stopped there", kMostRecords));
  }
  remove(outset_.folder, *oldest);
  records_.erase(oldest);
}

FindingRecord& TargetFindings::add(Finding finding, Cause cause) {
  FindingRecord& fresh = records_.emplace_back(FindingRecord{.id = free_id(finding, cause),
                                                             .target = target_,
                                                             .first_night = outset_.night.night,
                                                             .first_seen = std::time(nullptr)});
  set_aside_unreadable(record_path(reproducer_path(outset_.folder, fresh)));
  record_failure(fresh, std::move(finding), std::move(cause));
  remark(clipped(fmt::format("{}: found {}", target_, fresh.signature), 2 * kColumns));
  return fresh;
}

// Shards that meet it on one night give it one name. A finding whose lines have moved keeps its
// name, which may then be the one that this signature would get.
std::string TargetFindings::free_id(const Finding& finding, const Cause& cause) const {
  const std::string essence = fmt::format("{}{}{}", stored_signature(finding),
                                          fmt::join(cause.parts, ","), finding.observed.file.test);
  for (std::uint64_t hash = fingerprint(essence);; hash = mix(hash)) {
    std::string id =
        fmt::format("{}-{:08x}", name_of(finding.kind), static_cast<std::uint32_t>(hash));
    if (std::ranges::count(records_, id, &FindingRecord::id) == 0) return id;
  }
}

void TargetFindings::record_failure(FindingRecord& stored, Finding finding, Cause cause) {
  attribute(finding, built_);
  OpsFile& file = finding.observed.file;
  file.target = reference_to(built_.target(), ".");
  file.flags = with_relative_paths(built_.target().user_flags, ".");
  file.finding = name_of(finding.kind);
  stored.fail_on(outset_.night, precedent_);
  stored.signature = stored_signature(finding);
  stored.confirmed = finding.confirmed;
  stored.size = static_cast<std::uint32_t>(file.program.size());
  narrow(cause, stored.cause);
  stored.cause = std::move(cause);
  stored.reproducer = print_ops(file);
  stored.directory = fs::current_path();
  stored.story = view_of(finding);
  try {
    save(outset_.folder, stored);
  } catch (const CannotSave&) {
    remark(
        fmt::format("{} could not be saved. Its reproducer is:\n{}", stored.id, stored.reproducer));
    throw;
  }
}

void TargetFindings::record_pass(FindingRecord& stored) {
  stored.pass_on(outset_.night);
  save(outset_.folder, stored);
}

std::vector<fs::path> TargetFindings::lone_reproducers() const {
  std::vector<fs::path> own = outset_.findings.lone_reproducers;
  std::erase_if(own, [&](const fs::path& reproducer) {
    return reproducer.parent_path().filename() != file_name_for(target_);
  });
  return own;
}

// One that passes beside a damaged record stays, and fails the night, since nothing shows that it
// is whole itself.
void TargetFindings::settle(const fs::path& lone_reproducer, const FindingRecord* found) {
  if (found == nullptr) {
    if (!unreadable_.contains(record_path(lone_reproducer))) {
      outset_.folder.set_aside(lone_reproducer, "it has no record, and does not fail");
    }
  } else if (reproducer_path(outset_.folder, *found) != lone_reproducer) {
    set_aside_unreadable(record_path(lone_reproducer));
    outset_.folder.set_aside(lone_reproducer, "it had no record, and is now " + found->id);
  }
}

void TargetFindings::set_aside_unreadable(const fs::path& record) {
  if (auto damaged = unreadable_.extract(record))
    outset_.folder.set_aside(record, damaged.mapped());
}

}  // namespace refrace
