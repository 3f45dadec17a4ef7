#include "cli/search/search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/complete.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "cli/workers/instrumentation.hpp"
#include "cli/workers/unseen_notes.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

using Clock = std::chrono::steady_clock;

constexpr const char* kLocksOnly =
    "clone and drop met only locks, taken in code that was not instrumented. If the count is in "
    "that code too, races on it were not checked: build it with `refrace flags`";

bool made_declared_calls(const ExecutionCounts& counts) {
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (counts.calls[code] != 0 && op_info(code).declaration != nullptr) return true;
  }
  return false;
}

struct WorkerSlot {
  std::unique_ptr<Worker> worker;
  std::uint64_t executions;  // its share; 0 is no limit
  std::uint64_t starts = 0;
  bool has_job = false;
  bool done = false;
};

class Search {
 public:
  Search(BuiltTarget& built, const SearchOptions& options, const SearchPlan& plan)
      : built_(built), options_(options), plan_(plan) {
    const std::vector<Profile>& profiles = plan.profiles.empty() ? built.profiles() : plan.profiles;
    const std::uint64_t count = std::max<std::uint64_t>(options.jobs, profiles.size());
    for (std::uint64_t i = 0; i < count; ++i) {
      const std::uint64_t share =
          options.executions / count + (i < options.executions % count ? 1 : 0);
      if (options.executions != 0 && share == 0) break;
      slots_.push_back({built.new_worker(profiles[i % profiles.size()], plan.programs,
                                         plan.request.threads != 0),
                        share});
      workers_.push_back(slots_.back().worker.get());
    }
  }

  Summary run() && {
    started_ = Clock::now();
    try {
      while (!std::ranges::all_of(slots_, &WorkerSlot::done)) step();
    } catch (const NoVerdict& error) {
      summary_.no_verdict = error.what();
    }
    summary_.seconds = seconds();
    abandon_all();
    for (auto& [first_seen_as, finding] : held_back_) {
      if (plan_.keep_going || summary_.findings.empty()) report(std::move(finding));
    }
    for (const Worker* worker : workers_) {
      if (plan_.at_end) plan_.at_end(*worker);
    }
    summarise();
    if (plan_.request.complete) judge_completeness(summary_, built_, workers_);
    return std::move(summary_);
  }

 private:
  // Time spent on findings is no part of the search, nor is time in which it was stopped.
  double seconds() const {
    return std::chrono::duration<double>(Clock::now() - started_ - not_searching_).count();
  }

  std::uint64_t executions() const {
    std::uint64_t total = 0;
    for (const Worker* worker : workers_) total += worker->record().statistics.executions;
    return total;
  }

  bool met_no_synchronisation() const {
    return !built_.has("prebuilt") && std::ranges::all_of(workers_, [](const Worker* worker) {
      return worker->record().statistics.counts.did_synchronise == 0;
    });
  }

  Counting counting() {
    if (!counting_) counting_ = counting_of(built_);
    return *counting_;
  }

  // Atomics that TSan cannot see make every use of the payload look like a race.
  bool may_be_ordered_unseen(const Finding& race) {
    return counting() == Counting::Unseen ||
           (counting() == Counting::Unknown && !built_.has("new_shared") &&
            met_no_synchronisation() && std::ranges::any_of(race.stacks, touches_payload));
  }

  void step() {
    const auto limit = options_.time_limit();
    if (interrupted()) return abandon_all();
    // A job that is asked to stop is still watched: it may be in the middle of a hang.
    const bool stopping = limit && seconds() >= *limit && executions() > 0;
    for (WorkerSlot& slot : slots_) {
      if (stopping) slot.worker->ask_to_stop();
      slot.done |= stopping && !slot.has_job;
    }
    if (!stopping) give_turns();
    attend();
    for (WorkerSlot& slot : slots_) {
      if (slot.has_job && slot.worker->state() == Worker::State::Idle) job_ended(slot);
    }
    const std::string pace =
        plan_.progress ? plan_.progress(workers_, seconds())
                       : with_commas(std::llround(static_cast<double>(executions()) / seconds())) +
                             " a second";
    show_progress(fmt::format("{}: {:.0f} s, {} executions, {}, {} found",
                              plan_.label.empty() ? built_.name() : plan_.label, seconds(),
                              with_commas(executions()), pace, summary_.findings.size()));
  }

  void attend() {
    const Clock::time_point began = Clock::now();
    Worker::attend(workers_);
    const Clock::duration took = Clock::now() - began;
    const auto stopped = std::ranges::count_if(workers_, &Worker::is_stopped);
    const auto running = std::ranges::count(workers_, Worker::State::Running, &Worker::state);
    if ((stopped != 0 && stopped == running) ||
        took > std::chrono::duration<double>(kLongestGapSeconds)) {
      not_searching_ += took;
    }
  }

  void give_turns() {
    auto running = std::ranges::count(workers_, Worker::State::Running, &Worker::state);
    for (std::size_t tried = 0; tried < slots_.size() && running < options_.jobs; ++tried) {
      const std::size_t index = next_turn_++ % slots_.size();
      WorkerSlot& slot = slots_[index];
      if (slot.done || slot.worker->state() == Worker::State::Running) continue;
      ++running;
      if (slot.has_job) {
        slot.worker->resume();
        continue;
      }
      JobRequest request = plan_.request;
      request.seed = mix(mix(options_.seed, index), slot.starts++);
      request.worker = index;
      request.workers = slots_.size();
      request.executions = slot.executions;
      request.slice = slots_.size() > options_.jobs ? plan_.executions_per_turn : 0;
      request.excluded = options_.excluded();
      request.liberties = options_.liberties;
      slot.worker->start(request, {}, plan_.patience);
      slot.has_job = true;
    }
  }

  void abandon_jobs() {
    for (WorkerSlot& slot : slots_) {
      slot.worker->abandon();
      slot.has_job = false;
    }
  }

  void abandon_all() {
    abandon_jobs();
    for (WorkerSlot& slot : slots_) slot.done = true;
  }

  void job_ended(WorkerSlot& slot) {
    slot.has_job = false;
    slot.done = slot.worker->record().job_end == JobEnd::Clean;
    std::optional<Finding> found =
        plan_.examine ? plan_.examine(built_, *slot.worker) : examine(*slot.worker);
    if (!found) return;
    const double found_after = seconds();
    const Clock::time_point began = Clock::now();
    add_source_lines(*found, *slot.worker);
    if (!found->free_running && is_false_alarm(built_, *found)) return;
    // It is likely to be the last, and shrinking can use the cores.
    if (!plan_.keep_going && options_.accepted.empty()) abandon_jobs();
    if (found->kind == FindingKind::DataRace && !built_.target().is_test &&
        may_be_ordered_unseen(*found)) {
      throw NoVerdict(kNotInstrumented);
    }
    if (followed_up_.insert(signature(*found)).second) follow_up(std::move(*found), found_after);
    not_searching_ += Clock::now() - began;
  }

  void follow_up(Finding found, double found_after) {
    constexpr int kMostUnconfirmed = 5;
    const std::uint64_t found_after_executions = executions();
    const std::string first_seen_as = signature(found);
    Finding finding = plan_.confirm
                          ? plan_.confirm(built_, std::move(found))
                          : confirm_and_shrink(built_, std::move(found), options_.liberties);
    finding.found_after_seconds = found_after;
    finding.found_after_executions = found_after_executions;
    // It rested on what earlier programs left behind. Its next showing may not, and can be shrunk.
    if (!finding.confirmed && (!plan_.confirm || is_unconfirmed_hang(finding)) &&
        ++unconfirmed_ < kMostUnconfirmed) {
      followed_up_.erase(first_seen_as);
      held_back_.try_emplace(first_seen_as, std::move(finding));
      return;
    }
    held_back_.erase(first_seen_as);
    report(std::move(finding));
  }

  void report(Finding finding) {
    if (is_unconfirmed_hang(finding)) return summary_.note(note_on_unconfirmed_hang(finding));
    if (!reported_.insert(signature(finding)).second) return;
    attribute(finding, built_);
    if (plan_.saves_reproducers) save_reproducer(finding, built_, options_.out);
    const auto known = std::ranges::find_if(options_.accepted, [&](const KnownFinding& entry) {
      return entry.matches(signature(finding));
    });
    if (known != options_.accepted.end()) {
      summary_.accepted.push_back({std::move(finding), known->reason});
      return;
    }
    summary_.findings.push_back(std::move(finding));
    if (!plan_.keep_going) abandon_all();
  }

  void summarise() {
    summary_.target = built_.name();
    summary_.seed = options_.seed;
    summary_.interrupted = interrupted();
    summary_.capabilities = built_.capabilities();
    for (const std::string& note : built_.caveats()) summary_.note(note);
    summary_.liberties = options_.liberties;
    summary_.generated_programs =
        plan_.request.job.view() == "fuzz" || plan_.request.job.view() == "stress";
    for (const Worker* worker : workers_) add_work(summary_, *worker);
    // That is for the search of all the tests to judge.
    if (built_.target().is_test) return;
    if (summary_.findings.empty() && summary_.no_verdict.empty() && !interrupted()) {
      judge_clean_run();
    }
    note_unmatched_entries(summary_, options_.accepted);
  }

  void judge_clean_run() {
    const ExecutionCounts& counts = summary_.statistics.counts;
    if (const std::uint64_t too_large = summary_.statistics.too_large;
        2 * too_large > summary_.statistics.executions) {
      summary_.no_verdict =
          "most executions took too much of the heap to be run to their end. The target "
          "may be leaking; if its objects are rightly so large, make them smaller for refrace";
      return;
    }
    if (made_declared_calls(counts)) return judge_clean_calls();
    if (counts.should_synchronise != 0) {
      if (counting() == Counting::Unseen ||
          (counting() == Counting::Unknown && met_no_synchronisation())) {
        summary_.no_verdict = kNotInstrumented;
        return;
      }
      if (plan_.request.job.view() == "fuzz" && !built_.has("prebuilt")) {
        summary_.no_verdict = why_threads_could_not_switch(counts);
        if (!summary_.no_verdict.empty()) return;
      }
      if (counting() == Counting::UnderUnseenLock) summary_.notes.emplace_back(kLocksOnly);
      if (!met_no_synchronisation()) return;
    }
    // A reproducer may need no object, or only immortal ones, and must pass once its bug is fixed.
    const bool ran_as_given = !plan_.programs.empty() && plan_.request.job.view() != "fuzz" &&
                              counts.synchronised_calls != 0;
    if (!ran_as_given) {
      summary_.no_verdict =
          built_.has("Strong") ? "no program made an object that is counted, so nothing was checked"
                               : "no program called an operation, so nothing was checked";
    }
  }

  void judge_clean_calls() {
    const ExecutionCounts& counts = summary_.statistics.counts;
    if (built_.has("prebuilt")) return;
    if (counts.should_synchronise != 0 && counting() == Counting::Unseen) {
      summary_.no_verdict = kNotInstrumented;
    } else if (plan_.request.job.view() == "fuzz") {
      summary_.no_verdict = why_threads_could_not_switch(counts);
    }
    const Statistics& statistics = summary_.statistics;
    if (2 * statistics.forsaken_waits > statistics.executions) {
      summary_.no_verdict = "most executions ended in a wait that no call of its `wake` could end";
    } else if (2 * statistics.unchecked_histories > statistics.executions) {
      summary_.no_verdict = "most histories could not be compared with the oracle";
    }
  }

  BuiltTarget& built_;
  const SearchOptions& options_;
  const SearchPlan& plan_;
  std::vector<WorkerSlot> slots_;
  std::vector<Worker*> workers_;
  std::size_t next_turn_ = 0;
  Clock::time_point started_;
  Clock::duration not_searching_{};
  // Signatures, before and after shrinking.
  std::set<std::string> followed_up_;
  std::set<std::string> reported_;
  std::map<std::string, Finding> held_back_;  // unconfirmed, by signature
  int unconfirmed_ = 0;
  std::optional<Counting> counting_;
  Summary summary_;
};

}  // namespace

SearchPlan stress_plan(std::uint32_t threads) {
  // A round of 64 threads takes milliseconds.
  constexpr std::uint64_t kRoundsPerTurn = 50;
  SearchPlan plan{.executions_per_turn = kRoundsPerTurn};
  plan.request.job.assign("stress");
  plan.request.threads = threads;
  // The job has a watchdog of its own, and all its threads can be using processor time at once.
  plan.patience.computing_seconds *= threads;
  return plan;
}

Summary search(BuiltTarget& built, const SearchOptions& options, const SearchPlan& plan) {
  built.require(options.required);
  return Search(built, options, plan).run();
}

bool has_second_opinion(BuiltTarget& built) {
  return std::ranges::count(built.profiles(), Profile::Race) == 0 && built.allows(Profile::Race);
}

Summary search_with_second_opinion(BuiltTarget& built, const SearchOptions& options,
                                   SearchPlan plan) {
  // A shorter search is not worth a second compile.
  constexpr double kLongSeconds = 60;
  const double seconds = options.time_limit().value_or(0);
  if (seconds < kLongSeconds || options.executions != 0 || !options.profiles.empty()) {
    return search(built, options, plan);
  }
  SearchOptions share = options;
  share.seconds = seconds * (1 - kSecondOpinionShare);
  Summary summary = search(built, share, plan);
  const bool found = !summary.findings.empty() && !plan.keep_going;
  if (found || summary.interrupted || !summary.no_verdict.empty()) return summary;
  if (has_second_opinion(built)) plan.profiles = {Profile::Race};
  share.seconds = seconds * kSecondOpinionShare;
  share.seed = mix(options.seed);
  summary.add(search(built, share, plan));
  return summary;
}

void note_unmatched_entries(Summary& summary, const std::vector<KnownFinding>& entries) {
  for (const KnownFinding& known : entries) {
    const auto matches = [&](const AcceptedFinding& met) {
      return known.matches(signature(met.finding));
    };
    if (summary.findings.empty() && std::ranges::none_of(summary.accepted, matches)) {
      summary.notes.push_back(known.place + ": this run met no such finding");
    }
  }
}

int conclude(const Summary& summary, const SearchOptions& options) {
  if (!options.json) return conclude_in_text(summary, print_summary(summary));
  print_result_text(summary_json(summary));
  return exit_status(summary);
}

int conclude_in_text(const Summary& summary, const std::string& text) {
  // A finding leads with its verdict and ends with its replay command, so it has the output to
  // itself.
  if (summary.findings.empty()) {
    print_report(text, summary.no_verdict.empty() ? Tone::Good : Tone::Bad);
  } else {
    std::vector<std::string> signatures(summary.findings.size());
    std::ranges::transform(summary.findings, signatures.begin(), signature);
    print_aside(text + "\n" + how_to_accept(signatures) + "\n");
  }
  for (const Finding& finding : summary.findings) {
    if (&finding != summary.findings.data()) print_result_text("\n\n");
    print_report(print_finding(finding), Tone::Bad);
  }
  return exit_status(summary);
}

int exit_status(const Summary& summary) {
  if (!summary.no_verdict.empty()) remark(summary.no_verdict);
  if (!summary.findings.empty()) return kFound;
  if (!summary.no_verdict.empty()) return kNoVerdict;
  return summary.interrupted ? kInterrupted : kNothingFound;
}

}  // namespace refrace
