#include "cli/nightly/test_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/older_reproducer.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/triage.hpp"
#include "cli/testing/test_list.hpp"
#include "cli/testing/test_triage.hpp"
#include "report/older_signatures.hpp"

namespace refrace {
namespace {

bool is_of_its_case_and_kind(const FindingRecord& stored, const Finding& finding) {
  return stored.story.test == finding.observed.file.test &&
         kind_means(stored.story.kind, finding.kind);
}

bool is_record_of(const FindingRecord& stored, const Finding& finding) {
  return stored.story.test == finding.observed.file.test &&
         stored.signature == stored_signature(finding);
}

}  // namespace

TestTracker::TestTracker(const Outset& outset, BuiltTarget& built, TargetRecord& record)
    : built_(built),
      record_(record),
      liberties_(outset.liberties),
      findings_(outset, built, record) {}

void TestTracker::note_orphans(const std::vector<std::string>& tests) {
  for (const FindingRecord& stored : findings_.records()) {
    if (std::ranges::count(tests, stored.story.test) != 0) continue;
    note_standing(&stored,
                  fmt::format("{} is gone or disabled. If that is for good, delete "
                              "findings/{}/{}.*",
                              stored.story.test.empty() ? "its adapter" : stored.story.test,
                              file_name_for(record_.name), file_name_for(stored.id)));
  }
}

void TestTracker::recheck(const std::string& test) {
  std::vector<std::pair<Reproducer, Finding>> changed;
  for (Reproducer& reproducer : reproducers_of(test)) {
    if (interrupted()) return;
    const std::string& named = reproducer.file.profile;
    const Profile profile = named.empty() ? built_.profiles().front() : profile_named(named);
    if (!is_searched_in(profile)) {
      note_standing(reproducer.stored, "this run lacks the " + named + " profile");
      continue;
    }
    show_progress(fmt::format("{}: replaying {}", record_.name, test));
    std::optional<Finding> found = replay_stored(built_, reproducer.file, profile);
    if (found && reproducer.stored != nullptr && is_record_of(*reproducer.stored, *found)) {
      store(std::move(*found), reproducer.stored);
    } else if (found) {
      displaced_.insert(reproducer.stored);
      changed.emplace_back(std::move(reproducer), std::move(*found));
    } else if (has_skipped_its_case(built_.replay_worker(profile))) {
      note_standing(reproducer.stored, test + " is skipped");
    } else if (is_open(reproducer)) {
      passed_.push_back(std::move(reproducer));
    }
  }
  // Only now is it known which signatures are still taken.
  for (auto& [reproducer, found] : changed) follow_up(reproducer, std::move(found));
  displaced_.clear();
}

std::vector<TestTracker::Reproducer> TestTracker::reproducers_of(const std::string& test) {
  std::vector<Reproducer> all;
  for (FindingRecord& stored : findings_.records()) {
    if (stored.story.test == test) all.push_back({parse_ops(stored.reproducer), &stored});
  }
  for (const fs::path& lone : findings_.lone_reproducers()) {
    try {
      if (OpsFile file = load_ops(lone); file.test == test) {
        all.push_back({std::move(file), nullptr, lone});
      }
    } catch (const UsageError&) {
      // It stays, and fails the night.
      continue;
    }
  }
  return all;
}

// `full` checks all that `memory` does.
bool TestTracker::is_searched_in(Profile profile) const {
  return std::ranges::any_of(built_.profiles(), [&](Profile searched) {
    return searched == profile || build_of(searched) == profile;
  });
}

bool TestTracker::is_open(const Reproducer& reproducer) const {
  return reproducer.stored == nullptr ||
         (!reproducer.stored->is_fixed() && !failing_.contains(reproducer.stored));
}

void TestTracker::follow_up(const Reproducer& reproducer, Finding found) {
  Finding small = confirm_and_shrink_test(built_, std::move(found), {.liberties = liberties_});
  if (is_unconfirmed_hang(small)) {
    return note_standing(reproducer.stored, note_on_unconfirmed_hang(small));
  }
  FindingRecord* own = reproducer.stored;
  FindingRecord* stored = record_of(small);
  // Lines move when a file is edited.
  if (stored == nullptr && own != nullptr && !failing_.contains(own) &&
      is_of_its_case_and_kind(*own, small)) {
    stored = own;
  }
  const FindingRecord& now = store(std::move(small), stored);
  if (own == nullptr) {
    findings_.settle(reproducer.lone, &now);
  } else if (!failing_.contains(own)) {
    note_standing(own, "its reproducer ends in " + now.id);
  }
}

bool TestTracker::knows(const Finding& found) const {
  return std::ranges::any_of(failing_, [&](const FindingRecord* stored) {
    return stored->confirmed && is_record_of(*stored, found);
  });
}

void TestTracker::enter(Finding finding) {
  FindingRecord* stored = record_of(finding);
  // An edit that renumbers the steps moves the lines too.
  for (const Reproducer& reproducer : passed_) {
    if (stored == nullptr && reproducer.stored != nullptr && is_open(reproducer) &&
        is_of_its_case_and_kind(*reproducer.stored, finding)) {
      stored = reproducer.stored;
    }
  }
  if (stored == nullptr) findings_.make_room();
  const FindingRecord& now = store(std::move(finding), stored);
  std::erase_if(passed_, [&](const Reproducer& reproducer) {
    const bool is_it = reproducer.stored == nullptr && reproducer.file.test == now.story.test &&
                       reproducer.file.finding == now.story.kind;
    if (is_it) findings_.settle(reproducer.lone, &now);
    return is_it;
  });
}

FindingRecord* TestTracker::record_of(const Finding& finding) {
  const auto found = std::ranges::find_if(findings_.records(), [&](const FindingRecord& stored) {
    return is_record_of(stored, finding) &&
           (failing_.contains(&stored) || !displaced_.contains(&stored));
  });
  return found == findings_.records().end() ? nullptr : &*found;
}

// A test has no operations, by which to look into a cause.
FindingRecord& TestTracker::store(Finding finding, FindingRecord* stored) {
  if (stored == nullptr) {
    stored = &findings_.add(std::move(finding), {});
  } else if (!failing_.contains(stored) || (finding.confirmed && !stored->confirmed)) {
    findings_.record_failure(*stored, std::move(finding), {});
  }
  failing_.insert(stored);
  return *stored;
}

std::vector<OpsFile> TestTracker::in_doubt(const std::string& test) const {
  std::vector<OpsFile> files;
  for (const Reproducer& reproducer : passed_) {
    if (reproducer.file.test == test && is_open(reproducer)) files.push_back(reproducer.file);
  }
  return files;
}

void TestTracker::acquit(const std::string& test) {
  std::erase_if(passed_, [&](const Reproducer& reproducer) {
    if (reproducer.file.test != test) return false;
    if (reproducer.stored == nullptr) {
      findings_.settle(reproducer.lone, nullptr);
    } else if (is_open(reproducer)) {
      findings_.record_pass(*reproducer.stored);
    }
    return true;
  });
}

void TestTracker::leave_standing(const std::string& test, const std::string& why) {
  for (const Reproducer& reproducer : passed_) {
    if (reproducer.file.test == test && is_open(reproducer)) note_standing(reproducer.stored, why);
  }
}

void TestTracker::note_standing(const FindingRecord* stored, const std::string& why) {
  if (stored == nullptr || stored->is_fixed()) return;
  record_.notes.push_back(fmt::format("{} stands as it was: {}", stored->id, why));
}

}  // namespace refrace
