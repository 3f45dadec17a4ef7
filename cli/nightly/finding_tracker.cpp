#include "cli/nightly/finding_tracker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/campaign/finding_groups.hpp"
#include "cli/nightly/budget.hpp"
#include "cli/search/older_reproducer.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostCases = 200;

std::string signature_of(const Finding& finding) { return as_stored(signature(finding)); }

}  // namespace

FindingTracker::FindingTracker(Folder& folder, BuiltTarget& built, TargetRecord& record,
                               Night night, const std::vector<FindingRecord>& finding_records,
                               Liberties liberties)
    : folder_(folder), built_(built), record_(record), night_(night), liberties_(liberties) {
  for (const FindingRecord& stored : finding_records) {
    if (stored.target == record.name) finding_records_.push_back(stored);
  }
  // A small program seldom shows a larger one's bug, and the reverse is common. So the small one
  // has first claim to a signature that an edit has changed.
  finding_records_.sort([](const FindingRecord& a, const FindingRecord& b) {
    return std::tuple(a.is_fixed(), a.size, a.id) < std::tuple(b.is_fixed(), b.size, b.id);
  });
}

void FindingTracker::recheck() {
  std::vector<Replayed> changed;
  for (FindingRecord& stored : finding_records_) {
    if (interrupted()) return;
    show_progress(fmt::format("{}: replaying {}", record_.name, stored.id));
    std::optional<OpsFile> file = runnable_reproducer(stored);
    if (!file) continue;
    std::optional<Finding> finding = replay_stored(built_, *file, profile_named(file->profile));
    if (finding && signature_of(*finding) == stored.signature) {
      record_failure(stored, std::move(*finding));
    } else {
      changed.push_back({&stored, std::move(*file), std::move(finding)});
    }
  }
  for (auto& [stored, file, finding] : changed) {
    if (finding) is_still(*stored, std::move(*finding));
  }
  for (const auto& [stored, file, finding] : changed) search_again(*stored, file);
  recover_lone_reproducers();
  rechecked_ = true;
}

std::optional<OpsFile> FindingTracker::runnable_reproducer(const FindingRecord& stored) {
  OpsFile file = parse_ops(stored.reproducer);
  const bool has_ops = (file.program.ops_used() & ~built_.supported()).none();
  if (has_ops && built_.allows(profile_named(file.profile))) return file;
  if (!stored.is_fixed()) {
    record_.notes.push_back(
        fmt::format("{} could not be replayed, and stands as it was: this run lacks {}", stored.id,
                    has_ops ? "the " + file.profile + " profile" : "one of its operations"));
  }
  return std::nullopt;
}

// Lines move when a file is edited. A failure of the same kind in the same program is the same
// finding, unless it is another's.
bool FindingTracker::is_still(FindingRecord& stored, Finding finding) {
  const std::string now = signature_of(finding);
  if (now != stored.signature &&
      (name_of(finding.kind) != stored.story.kind || failing_tonight(finding) != nullptr)) {
    return false;
  }
  record_failure(stored, std::move(finding));
  return true;
}

// A schedule that passes or diverges proves nothing: a change may only have moved the bug's window.
void FindingTracker::search_again(FindingRecord& stored, const OpsFile& file) {
  constexpr std::uint32_t kRunsPerSearch = 1000;
  constexpr int kMostCutShort = 150;
  constexpr std::uint64_t kEnoughBetweenFailures = 200;
  constexpr int kCostOfAHang = 50;
  const int searches = stored.is_fixed() ? 1 : 8;
  const Profile profile = profile_named(file.profile);
  Worker& worker = built_.replay_worker(profile);
  const std::uint64_t executions_before = worker.record().statistics.executions;
  JobRequest request;
  request.job.assign("replay");
  request.random_runs = kRunsPerSearch;
  request.liberties = liberties_;
  request.liberties.weak_memory |= file.conditions.weak_memory;
  request.seed = mix(night_, fingerprint(stored.id));

  const FindingRecord* in_the_way = nullptr;
  int clean = 0;
  int cut_short = 0;
  while (clean < searches && cut_short < kMostCutShort) {
    if (interrupted() || failing_.contains(&stored)) return;
    show_progress(fmt::format("{}: searching the schedules of {}", record_.name, stored.id));
    ++request.seed;
    worker.run(request, print_ops(file));
    std::optional<Finding> found = examine(worker);
    if (found) add_source_lines(*found, worker);
    if (!found || is_false_alarm(built_, *found)) {
      ++clean;
      continue;
    }
    cut_short += found->hung ? kCostOfAHang : 1;
    if (met_before(*found) == nullptr) {
      std::optional<Finding> replayed = replay(built_, found->observed.file, profile);
      if (replayed && is_still(stored, std::move(*replayed))) return;
    }
    in_the_way = &follow_up(std::move(*found));
    if (stored.is_fixed()) return;
  }
  if (failing_.contains(&stored) || stored.is_fixed()) return;
  const std::uint64_t executions = worker.record().statistics.executions - executions_before;
  if (clean == 0 && executions < cut_short + kEnoughBetweenFailures) {
    record_.notes.push_back(fmt::format(
        "{} stands as it was: {} ends its program too early to tell", stored.id, in_the_way->id));
    return;
  }
  stored.pass_on(night_);
  save(folder_, stored);
}

void FindingTracker::recover_lone_reproducers() {
  for (const fs::path& path :
       lone_reproducers(folder_, {finding_records_.begin(), finding_records_.end()})) {
    if (interrupted() || path.parent_path().filename() != file_name_for(record_.name)) continue;
    const FindingRecord* found = nullptr;
    try {
      const OpsFile file = load_ops(path);
      require_support(built_, file, path);
      for (const Profile profile : {Profile::Full, Profile::Memory, Profile::Race}) {
        if (found != nullptr || (!file.profile.empty() && file.profile != name_of(profile)) ||
            !built_.allows(profile)) {
          continue;
        }
        if (auto finding = replay_stored(built_, file, profile))
          found = &enter(std::move(*finding));
      }
    } catch (const UsageError& error) {
      folder_.set_aside(path, error.what());
    }
    if (found == nullptr) {
      folder_.set_aside(path, "it has no record, and does not fail");
    } else if (reproducer_path(folder_, *found) != path) {
      folder_.set_aside(path, "it had no record, and is now " + found->id);
    }
  }
}

const FindingRecord* FindingTracker::follow_up(const Worker& worker) {
  std::optional<Finding> found = examine(worker);
  if (!found) return nullptr;
  add_source_lines(*found, worker);
  return is_false_alarm(built_, *found) ? nullptr : &follow_up(std::move(*found));
}

const FindingRecord& FindingTracker::follow_up(Finding found, const Confirm& confirm) {
  if (const FindingRecord* met = met_before(found)) return *met;
  std::vector<const FindingRecord*>& alike = by_unshrunk_signature_[signature_of(found)];
  const FindingRecord* stored = failing_tonight(found);
  if (stored == nullptr) {
    const Stopwatch clock;
    stored = &enter(confirm ? confirm(std::move(found))
                            : confirm_and_shrink(built_, std::move(found), liberties_));
    seconds_spent_ += clock.seconds();
  }
  return *alike.emplace_back(stored);
}

const FindingRecord* FindingTracker::met_before(const Finding& found) const {
  constexpr std::size_t kMostFollowUps = 8;
  const auto met = by_unshrunk_signature_.find(signature_of(found));
  if (met == by_unshrunk_signature_.end()) return nullptr;
  for (const FindingRecord* stored : met->second) {
    if (could_explain(*stored, found)) return stored;
  }
  return met->second.size() < kMostFollowUps ? nullptr : met->second.front();
}

bool FindingTracker::has_failures() const {
  return !std::ranges::all_of(finding_records_, &FindingRecord::is_fixed);
}

FindingRecord* FindingTracker::find(const Finding& finding, bool failing) {
  const std::string now = signature_of(finding);
  const auto found = std::ranges::find_if(finding_records_, [&](const FindingRecord& stored) {
    return stored.signature == now && could_explain(stored, finding) &&
           failing_.contains(&stored) == failing;
  });
  return found == finding_records_.end() ? nullptr : &*found;
}

FindingRecord& FindingTracker::enter(Finding finding) {
  const std::string now = signature_of(finding);
  FindingRecord* stored = failing_tonight(finding);
  if (stored != nullptr && (stored->confirmed || !finding.confirmed)) return *stored;
  if (stored == nullptr) stored = find(finding, false);
  if (stored == nullptr) {
    make_room();
    // Shards that meet it on one night give it one name. A finding whose lines have moved keeps
    // its name, which may then be the one that this signature would get.
    std::string id;
    for (std::uint64_t hash =
             fingerprint(fmt::format("{}{}", now, fmt::join(parts_of(finding), ",")));
         id.empty() || std::ranges::count(finding_records_, id, &FindingRecord::id) != 0;
         hash = mix(hash)) {
      id = fmt::format("{}-{:08x}", name_of(finding.kind), static_cast<std::uint32_t>(hash));
    }
    stored = &finding_records_.emplace_back(FindingRecord{
        .id = id, .target = record_.name, .first_night = night_, .first_seen = std::time(nullptr)});
    remark(clipped(fmt::format("{}: found {}", record_.name, now), 2 * kColumns));
  }
  record_failure(*stored, std::move(finding));
  return *stored;
}

void FindingTracker::make_room() {
  // recheck() holds on to the old ones.
  if (finding_records_.size() < kMostCases || !rechecked_) return;
  const auto oldest =
      std::ranges::min_element(finding_records_, {}, [](const FindingRecord& stored) {
        return std::pair(!stored.is_fixed(), stored.last_failed());
      });
  if (!oldest->is_fixed()) {
    throw NoVerdict(fmt::format("it has {} findings, and its search stopped there", kMostCases));
  }
  remove(folder_, *oldest);
  finding_records_.erase(oldest);
}

void FindingTracker::record_failure(FindingRecord& stored, Finding finding) {
  attribute(finding, built_);
  OpsFile& file = finding.observed.file;
  file.target = reference_to(built_.target(), ".");
  file.flags = with_relative_paths(built_.target().user_flags, ".");
  file.finding = name_of(finding.kind);
  stored.fail_on(night_);
  stored.last_seen = std::time(nullptr);
  stored.signature = signature_of(finding);
  stored.confirmed = finding.confirmed;
  stored.size = static_cast<std::uint32_t>(file.program.size());
  stored.parts = parts_of(finding);
  stored.clues = clues_of(finding, built_);
  stored.reproducer = print_ops(file);
  stored.directory = fs::current_path();
  stored.story = view_of(finding);
  failing_.insert(&stored);
  try {
    save(folder_, stored);
  } catch (const CannotSave&) {
    remark(
        fmt::format("{} could not be saved. Its reproducer is:\n{}", stored.id, stored.reproducer));
    throw;
  }
}

}  // namespace refrace
