#include "worker/session.hpp"

#include "hooks/annotations.hpp"
#include "hooks/new_blocks.hpp"
#include "hooks/process.hpp"
#include "hooks/unseen_code.hpp"
#include "memory/sanitizer.hpp"
#include "worker/job.hpp"

namespace refrace {
namespace {

Verdict verdict_for(Stuck stuck) {
  switch (stuck) {
    case Stuck::Deadlock:
      return {FindingKind::Deadlock, "no thread can run: {stuck}"};
    case Stuck::Livelock:
      return {FindingKind::Livelock, "threads keep running and nothing completes: {stuck}"};
    case Stuck::NotLockFree:
      break;
  }
  return {FindingKind::NotLockFree, "with one thread suspended, no other can finish: {stuck}"};
}

void report_race(Record& record, const Race& race) {
  // What the C++ library frees by itself may be under a count of its own, which we cannot see.
  if (is_declared_benign(race) || (race.later.frees && is_called_by_runtime())) return;
  record.fault.race = race;
  record.fault.stack = stack_from(race.later.pc);
  end_job(record,
          {FindingKind::DataRace,
           race.splits_an_update
               ? "a write lands between another thread's volatile load and its store, and is lost"
               : "two threads touch the same memory, and nothing orders them"});
}

// Marks the time in which the process's death, or its hanging, is the target's doing.
class InTarget {
 public:
  explicit InTarget(Record& record) : record_(record) { record_.in_target = true; }
  InTarget(const InTarget&) = delete;
  InTarget& operator=(const InTarget&) = delete;
  ~InTarget() { record_.in_target = false; }

 private:
  Record& record_;
};

}  // namespace

Session::Session(Record& record)
    : record_(record),
      scheduler_(record.log, [&record](Stuck stuck) { end_job(record, verdict_for(stuck)); }),
      execution_(record.history, record.statistics.counts,
                 [&record](const Verdict& verdict) { end_job(record, verdict); }),
      traits_(binding::traits()),
      allowed_(binding::supported_ops() & ~record.request.excluded),
      hides_atomics_(binding::trait("prebuilt").has_value()),
      // Atomics that we cannot see would order things without our clocks' knowing.
      offers_weak_memory_(record.request.liberties.weak_memory && !sanitizer::detects_races() &&
                          !hides_atomics_),
      checks_leaks_(!binding::trait("deferred")) {
  scheduler_.memory().on_race([&record](const Race& race) { report_race(record, race); });
}

void Session::load(const Program& program, std::string_view text) {
  program_ = &program;
  execution_.load(program);
  record_.program.assign(text);
  ++record_.statistics.programs;
  program_hash_ = 0;
  for (const Block& block : program.blocks) {
    program_hash_ = mix(program_hash_, block.size());
    for (const Op& op : block) {
      for (const std::uint32_t argument : op.arguments) {
        program_hash_ = mix(program_hash_, std::uint64_t{argument} << 8 | op.code);
      }
    }
  }
}

std::int64_t Session::run_once(Strategy& strategy, const Conditions& conditions,
                               std::uint64_t salt) {
  record_.conditions = conditions;
  ++record_.runs;
  const JobRequest& request = record_.request;
  const DebuggerStop stop =
      record_.runs == request.debugger_stop.run ? request.debugger_stop : DebuggerStop{};
  execution_.stop_at_call(stop.call);
  scheduler_.set_up({.strategy = &strategy,
                     .conditions = conditions,
                     .salt = salt,
                     .trace_clock = request.trace ? &record_.history.event_count : nullptr,
                     .stop_at_access = stop.access,
                     .checks_races = request.checks_races && !hides_atomics_,
                     .liberties = request.liberties,
                     .generous_timeouts = request.generous_timeouts && generous_timeouts_});
  const std::int64_t blocks = live_heap_blocks();
  const InTarget in_target(record_);
  execution_.run(conditions.layout, scheduler_);
  return live_heap_blocks() - blocks;
}

void Session::check_history() {
  // Once a load has seen an old value, real time no longer orders the operations. Their lifetimes
  // have been checked as they ran.
  const auto decisions = std::span(record_.log.decisions).first(record_.log.decision_count);
  if (std::ranges::count(decisions, Decision::Kind::Stale, &Decision::kind) != 0) {
    ++record_.statistics.stale_histories;
    return;
  }
  switch (checker_.check(record_.history, traits_)) {
    case Checker::Result::Unexplained:
      end_job(record_, checker_.verdict());
    case Checker::Result::Unchecked:
      ++record_.statistics.unchecked_histories;
      break;
    case Checker::Result::Explained:
      break;
  }
}

void Session::count_limits_met(const Conditions& conditions) {
  Statistics& statistics = record_.statistics;
  const MemoryModel& memory = scheduler_.memory();
  if (program_->threads >= WeakMemory::kThreads) {
    statistics.with_too_many_threads += offers_weak_memory_ ? 1 : 0;
  } else if (conditions.weak_memory && program_->threads > 1) {
    statistics.with_too_many_locations += memory.met_too_many_locations() ? 1 : 0;
    statistics.with_too_many_writes += memory.dropped_an_old_value() ? 1 : 0;
  }
}

void Session::execute(Strategy& strategy, const Conditions& conditions, std::uint64_t salt) {
  obey_request(record_);
  Statistics& statistics = record_.statistics;
  ++statistics.executions;
  statistics.weak_executions += conditions.weak_memory ? 1 : 0;
  statistics.thread_executions += conditions.real_threads || !fibers_available() ? 1 : 0;
  record_.unseen.begin_execution();
  const std::int64_t surplus = run_once(strategy, conditions, salt);
  count_limits_met(conditions);
  statistics.interleavings.add(mix(program_hash_, scheduler_.coverage().digest()));
  check_history();
  if (observer_) observer_();
  if (surplus > 0 && checks_leaks_) check_for_leak(conditions);
}

// Whether each batch of repeats, of `first`, twice that and so on to `last`, leaves more blocks
// behind in proportion.
bool Session::keeps_growing(const Schedule& schedule, const Conditions& conditions,
                            std::uint32_t first, std::uint32_t last) {
  constexpr std::uint64_t kMostSteps = 30'000'000;
  std::uint64_t steps = 0;
  for (std::uint32_t batch = first; batch <= last && steps < kMostSteps; batch *= 2) {
    std::int64_t growth = 0;
    for (std::uint32_t repeat = 0; repeat < batch; ++repeat) {
      Guided guided(schedule);
      growth += run_once(guided, conditions, 0);
      steps += scheduler_.steps();
    }
    if (2 * growth < batch) return false;
  }
  return true;
}

// One that these runs allocate, and that later ones do not free, as they would one of a cache.
const void* Session::find_leaked_block(const Schedule& schedule, const Conditions& conditions) {
  begin_noting_blocks();
  keeps_growing(schedule, conditions, 2, 2);
  end_noting_blocks();
  keeps_growing(schedule, conditions, 4, 64);
  return oldest_noted_block();
}

// A surplus is only a suspicion, since caches and tables keep memory. A leak grows without end,
// both on threads that last, which rules out what a thread leaves at exit, and on threads that
// exit, which rules out a cache that each empties then.
void Session::check_for_leak(const Conditions& conditions) {
  // A target with such a cache raises the suspicion at every turn, and it is dear to follow up.
  constexpr std::uint32_t kAlwaysFollowed = 16;
  const Schedule schedule = record_.log.schedule();
  Conditions lasting = conditions;
  Conditions exiting = conditions;
  lasting.real_threads = false;
  exiting.real_threads = true;
  if (idle_suspicions_ > kAlwaysFollowed &&
      record_.statistics.executions % std::min(idle_suspicions_, 256U) != 0) {
    return;
  }
  if (!keeps_growing(schedule, lasting, 1, 8)) return;
  if (!keeps_growing(schedule, exiting, 4, 16)) {
    ++idle_suspicions_;
    return;
  }
  if (!record_.request.brief_leak_check &&
      !(keeps_growing(schedule, lasting, 16, 16384) && keeps_growing(schedule, exiting, 32, 256))) {
    return;
  }
  const void* const leaked = record_.request.trace ? find_leaked_block(schedule, lasting) : nullptr;
  // Once more as it was found, which is what the report shows.
  Guided guided(schedule);
  run_once(guided, conditions, 0);
  end_job(record_,
          {FindingKind::Leak,
           "every object died, but each run of this program leaves more heap blocks behind",
           std::nullopt, 0, leaked});
}

Conditions Session::pick_conditions(Random& random) const {
  // Real threads are some fifty times as dear, and add only thread exit. They get rarer once many
  // exits have done nothing.
  constexpr std::uint64_t kTellingExits = 50;
  const Statistics& statistics = record_.statistics;
  const std::uint32_t thread_odds = statistics.counts.eventful_exits > 0           ? 64
                                    : statistics.thread_executions < kTellingExits ? 400
                                                                                   : 2000;
  Conditions conditions;
  conditions.real_threads = random.below(thread_odds) == 0;
  conditions.weak_memory =
      offers_weak_memory_ && program_->threads < WeakMemory::kThreads && random.percent(35);
  conditions.reuses_heap = sanitizer::detects_bad_memory() && random.percent(25);
  conditions.layout = random.percent(50) ? random.between(1, 999) : 0;
  return conditions;
}

void Session::search(std::uint64_t seed, std::uint32_t runs, std::uint64_t step_budget) {
  Random random(seed);
  // Threads that never meet, like one thread, have only their conditions to vary.
  const std::uint32_t runs_without_contention = std::max(1U, runs / 8);
  bool contended = hides_atomics_ && program_->threads > 1;
  std::uint64_t steps = 0;
  for (std::uint32_t run = 0; run < (contended ? runs : runs_without_contention); ++run) {
    const Conditions conditions = kept_conditions_ ? *kept_conditions_ : pick_conditions(random);
    const std::uint64_t salt = random.next();
    // An excused failure costs a new process, so a target that has them gets ever fewer chances.
    constexpr std::uint64_t kExecutionsPerExcuse = 200;
    generous_timeouts_ = salt % (1 + kExecutionsPerExcuse * record_.statistics.excused) == 0;
    // All but a random walk need to know the run before.
    const std::uint32_t roll = run > 0 ? random.below(100) : 100;
    if (roll < 60 && !scheduler_.windows().empty()) {
      const Position window = scheduler_.windows().pick(random, program_->threads);
      if (roll < 40) {
        Ambush strategy(random.next(), window);
        execute(strategy, conditions, salt);
      } else {
        LockStep strategy(random.next(), window);
        execute(strategy, conditions, salt);
      }
    } else if (roll < 78) {
      Pct strategy(random.next(), program_->threads, scheduler_.offers());
      execute(strategy, conditions, salt);
    } else {
      RandomWalk strategy(random.next());
      execute(strategy, conditions, salt);
    }
    contended |= scheduler_.coverage().contended() || record_.unseen.blind;
    steps += scheduler_.steps();
    if (steps >= step_budget) break;
  }
  generous_timeouts_ = true;
}

}  // namespace refrace
