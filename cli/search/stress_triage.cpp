#include "cli/search/stress_triage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/terminal.hpp"
#include "cli/search/search.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "report/sanitizer_log.hpp"
#include "workload/widen.hpp"

namespace refrace {
namespace {

// One bug has several faces, of which chance picks one: a race with a destructor may also be a use
// after free, a crash or a wrong result, and a wait may be seen as spinning or as sleep.
FindingKind family_of(FindingKind kind) {
  switch (kind) {
    case FindingKind::Deadlock:
    case FindingKind::Livelock:
      return FindingKind::Deadlock;
    case FindingKind::Leak:
    case FindingKind::NotLockFree:
      return kind;
    default:
      return FindingKind::UseAfterFree;
  }
}

std::string print_threads(std::span<const int> threads) {
  constexpr std::size_t kMostNamed = 10;
  if (threads.size() == 1) return print_thread({static_cast<ThreadId>(threads[0])});
  const auto named = threads.first(std::min(threads.size(), kMostNamed));
  const std::size_t more = threads.size() - named.size();
  return fmt::format("threads {}{}", fmt::join(named, ", "),
                     more > 0 ? fmt::format(" and {} more", more) : "");
}

// Threads that hang in one place share a stack, or 64 of them would fill pages.
std::vector<Stack> stacks_of_hang(const Record& record) {
  std::map<std::pair<bool, std::vector<CodeAddress>>, std::vector<int>> threads_by_place;
  for (const HungThread& hung : std::span(record.free_run.hung).first(record.free_run.hung_count)) {
    std::vector<CodeAddress> addresses;
    for (const void* address : std::span(hung.return_addresses).first(hung.depth)) {
      CodeAddress code = address_of_call(record, address);
      // The inside of a mutex would crowd out the target's own lines.
      if (code.module.find("/libc.so") == std::string::npos) addresses.push_back(std::move(code));
    }
    threads_by_place[{hung.spinning, addresses}].push_back(hung.thread);
  }
  std::vector<Stack> stacks;
  stacks.reserve(threads_by_place.size());
  for (const auto& [place, threads] : threads_by_place) {
    stacks.push_back(
        {.what = fmt::format("under stress, {} in {}", place.first ? "spinning" : "blocked",
                             print_threads(threads)),
         .addresses = place.second});
  }
  return stacks;
}

// A hang may need many threads, or code in which the scheduler cannot switch them.
bool hangs_again(BuiltTarget& built, const Finding& hang) {
  constexpr std::uint64_t kRounds = 5000;
  const OpsFile& file = hang.observed.file;
  SearchPlan plan = stress_plan(std::max(1U, file.program.threads));
  plan.request.job.assign("stress-programs");
  plan.request.executions = kRounds;
  const std::unique_ptr<Worker> worker =
      built.new_worker(profile_named(file.profile), {print_ops({.program = file.program})}, true);
  show_progress(fmt::format("confirming a {}", name_of(hang.kind)));
  worker->start(plan.request, {}, plan.patience);
  for (Worker* const one = worker.get(); worker->state() != Worker::State::Idle;) {
    if (interrupted()) worker->ask_to_stop();
    Worker::attend({&one, 1});
  }
  const std::optional<Finding> again = examine(*worker);
  return again && family_of(again->kind) == FindingKind::Deadlock;
}

}  // namespace

std::optional<Finding> StressTriage::examine(BuiltTarget& built, const Worker& worker) {
  std::optional<Finding> found = refrace::examine(worker);
  if (!found) return std::nullopt;
  const Record& record = worker.record();
  pattern_ = parse_ops(record.pattern.view()).program;
  hung_stacks_ = 0;
  if (record.free_run.leak_only_suspected) {
    std::optional<Finding> leak = reproduce(built, *found);
    if (!leak && found->short_of_room) built.note_that_it_keeps_much();
    return leak;
  }
  found->free_running = true;
  if (record.free_run.hung_count != 0) {
    found->stacks = stacks_of_hang(record);
    hung_stacks_ = found->stacks.size();
  } else if (record.job_end == JobEnd::Finding) {
    for (Stack& stack : found->stacks) stack.thread.reset();
  } else if (!found->stacks.empty()) {
    // No one thread was "the running one", so only the sanitizer can say whose stack this is.
    found->stacks = read_sanitizer_report(found->raw_log)->stacks;
  }
  return is_ordered_race(built, *found, worker) ? std::nullopt : found;
}

// Our own check needs a schedule, so a race that the scheduler cannot repeat stands.
bool StressTriage::is_ordered_race(BuiltTarget& built, Finding found, const Worker& worker) const {
  if (found.kind != FindingKind::DataRace) return false;
  add_source_lines(found, worker);
  if (built.false_alarms().contains(signature(found))) return true;
  std::optional<Finding> again = reproduce(built, found);
  if (!again) return false;
  add_source_lines(*again, built.replay_worker(Profile::Race));
  if (!is_false_alarm(built, *again)) return false;
  built.false_alarms().insert(signature(found));
  return true;
}

// Smallest first: a search finds a bug sooner in a small program, and it shrinks in fewer steps.
std::vector<Program> StressTriage::ladder(const BuiltTarget& built, const Program& failed) const {
  std::vector<Program> programs = {pattern_};
  for (std::uint32_t times = 2;; times *= 2) {
    const std::size_t before = programs.size();
    const std::uint32_t more_threads = std::min(pattern_.threads * times, failed.threads);
    for (const Shape& shape : {Shape{pattern_.threads, times}, Shape{more_threads, 1}}) {
      std::optional<Program> wider = widen(pattern_, shape, built.supported() & ~excluded_);
      if (wider && wider->size() < failed.size() && std::ranges::count(programs, *wider) == 0) {
        programs.push_back(std::move(*wider));
      }
    }
    if (programs.size() == before) break;
  }
  if (failed != pattern_) programs.push_back(failed);
  return programs;
}

std::optional<Finding> StressTriage::reproduce(BuiltTarget& built, const Finding& found) const {
  constexpr int kSearchesPerProgram = 4;
  constexpr std::uint32_t kRunsPerSearch = 500;
  Worker& worker = built.replay_worker(profile_named(found.observed.file.profile));
  JobRequest request;
  request.job.assign("replay");
  request.random_runs = kRunsPerSearch;
  request.liberties = liberties_;
  request.seeks_leak = found.kind == FindingKind::Leak;
  for (const Program& program : ladder(built, found.observed.file.program)) {
    std::optional<Finding> related;
    for (int search = 0; search < kSearchesPerProgram && !interrupted(); ++search) {
      show_progress(
          fmt::format("scheduling a {}: {} operations", name_of(found.kind), program.size()));
      ++request.seed;
      // The conditions of the failure come first, since a random search seldom picks them.
      request.guided_runs = search == 0 ? 1 : 0;
      worker.run(request,
                 print_ops({.conditions = found.observed.file.conditions, .program = program}));
      std::optional<Finding> again = refrace::examine(worker);
      if (!again || family_of(again->kind) != family_of(found.kind)) continue;
      if (again->kind == found.kind) return again;
      related = std::move(again);
    }
    if (related) return related;
  }
  return std::nullopt;
}

Finding StressTriage::confirm(BuiltTarget& built, Finding found) const {
  if (!found.free_running) return confirm_and_shrink(built, std::move(found), liberties_);
  if (std::optional<Finding> again = reproduce(built, found)) {
    Finding small = confirm_and_shrink(built, std::move(*again), liberties_);
    if (small.confirmed) {
      std::copy_n(found.stacks.begin(), hung_stacks_, std::back_inserter(small.stacks));
      return small;
    }
  }
  found.confirmed = family_of(found.kind) == FindingKind::Deadlock && hangs_again(built, found);
  if (found.confirmed) {
    found.note =
        "the scheduler found no schedule for this, but a fresh process hung too on free-running "
        "threads. `refrace stress TARGET --programs FILE` runs it in parallel again.";
  }
  return found;
}

}  // namespace refrace
