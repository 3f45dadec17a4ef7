#include "worker/session.hpp"

#include "hooks/process.hpp"
#include "memory/sanitizer.hpp"
#include "sched/variation.hpp"
#include "worker/job.hpp"
#include "worker/races.hpp"

namespace refrace {
namespace {

constexpr const char* kHangsOffstage =
    "the target's threads hang in a static initialiser, or as its `Process` is built or destroyed";

Verdict verdict_for(Stuck stuck) {
  switch (stuck) {
    case Stuck::Deadlock:
      return {FindingKind::Deadlock, "no thread can run: {stuck}"};
    case Stuck::Livelock:
      return {FindingKind::Livelock, "threads keep running and nothing completes: {stuck}"};
    case Stuck::TooManyThreads:
      refuse(kTooManyThreads);
    case Stuck::TooManySteps:
    case Stuck::NotLockFree:
      break;
  }
  return {FindingKind::NotLockFree, "with one thread suspended, no other can finish: {stuck}"};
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

Scheduler& scheduler_of(Record& record) {
  if (Scheduler* made = Scheduler::instance()) return *made;
  return *new Scheduler(record.log, [](Stuck) { refuse(kHangsOffstage); });
}

Session::Session(Record& record)
    : record_(record),
      scheduler_(scheduler_of(record)),
      execution_(record.history, record.statistics.counts,
                 [&record](const Verdict& verdict) { end_job(record, verdict); }),
      judge_(record, execution_),
      allowed_(binding::supported_ops() & ~record.request.excluded),
      hides_atomics_(binding::trait("prebuilt").has_value()),
      speculates_(binding::trait("speculative_reads").has_value()),
      // Atomics that we cannot see would order things without our clocks' knowing, and only the
      // race check sees which writes a speculative read has met.
      offers_weak_memory_(record.request.liberties.weak_memory && !sanitizer::detects_races() &&
                          (record.request.checks_races || !speculates_) && !hides_atomics_) {
  scheduler_.on_stuck([this](Stuck stuck) {
    if (!record_.in_target && !record_.in_oracle) refuse(kHangsOffstage);
    judge_.end_with_hang(verdict_for(stuck));
  });
  if (binding::trait("deferred")) lost_objects_.emplace(*this, record, execution_);
  if (speculates_) {
    scheduler_.memory().excuse_reads(record.statistics.speculative_races);
  }
  scheduler_.memory().on_race([&record](const Race& race) { report_race(record, race); });
}

void Session::switch_to(const Program& program, std::string_view text) {
  execution_.load(program);
  judge_.begin_program();
  record_.program.assign(text);
}

void Session::load(const Program& program, std::string_view text) {
  program_ = &program;
  text_ = text;
  switch_to(program, text);
  if (lost_objects_) lost_objects_->note_program(program, text);
  ++record_.statistics.programs;
  program_hash_ = 0;
  for (const Block& block : program.blocks) {
    program_hash_ = mix(program_hash_, block.size());
    for (const Op& op : block) {
      for (const std::uint32_t argument : op.arguments) {
        program_hash_ = mix(program_hash_, std::uint64_t{argument} << 16 | op.code);
      }
    }
  }
}

std::int64_t Session::run_once(Strategy& strategy, const Conditions& conditions, std::uint64_t salt,
                               bool checks_races) {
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
                     .checks_races = checks_races && request.checks_races && !hides_atomics_,
                     .liberties = request.liberties,
                     .generous_timeouts = request.generous_timeouts && generous_timeouts_});
  const std::int64_t blocks = live_heap_blocks();
  const HeapCeiling ceiling(request.most_heap());
  const InTarget in_target(record_);
  execution_.run(conditions.layout, scheduler_);
  return live_heap_blocks() - blocks;
}

void Session::count_limits_met(const Conditions& conditions) {
  Statistics& statistics = record_.statistics;
  const MemoryModel& memory = scheduler_.memory();
  if (scheduler_.last_thread() >= WeakMemory::kThreads) {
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
  ++executions_;
  statistics.weak_executions += conditions.weak_memory ? 1 : 0;
  statistics.thread_executions += conditions.real_threads || !fibers_available() ? 1 : 0;
  record_.unseen.begin_execution();
  const std::int64_t heap_before = live_heap_bytes();
  const std::int64_t surplus = run_once(strategy, conditions, salt);
  count_limits_met(conditions);
  statistics.interleavings.add(mix(program_hash_, scheduler_.coverage().digest()));
  const bool disturbed = record_.log.decision_count != 0;
  if (const std::optional<Verdict> verdict = judge_.objection(disturbed))
    end_job(record_, *verdict);
  if (observer_) observer_();
  if (lost_objects_) lost_objects_->note_execution(conditions);
  if (surplus > 0 && is_worth_checking_for_leak()) check_for_leak(conditions, heap_before);
  // Relaxed: see Record::stop.
  if (lost_objects_ && (lost_objects_->is_due() || record_.stop.load(std::memory_order_relaxed) ||
                        statistics.executions == record_.request.executions)) {
    settle();
  }
}

void Session::settle() {
  if (!lost_objects_) return;
  const Conditions conditions = record_.conditions;
  Guided guided(record_.log.schedule());
  if (!lost_objects_->follow_up()) return;
  // The search goes on from what this run leaves, and a replay shows it.
  switch_to(*program_, text_);
  run_once(guided, conditions, 0);
}

Conditions Session::pick_conditions(Random& random) const {
  // Real threads are some fifty times as dear, and add only thread exit. After the first few they
  // get about a tenth of the time, and far less if no exit has done anything.
  constexpr std::uint64_t kTellingExits = 50;
  const Statistics& statistics = record_.statistics;
  const std::uint32_t thread_odds = statistics.thread_executions < kTellingExits
                                        ? (statistics.counts.eventful_exits > 0 ? 64 : 400)
                                        : (statistics.counts.eventful_exits > 0 ? 400 : 4000);
  Conditions conditions;
  conditions.real_threads = random.below(thread_odds) == 0;
  conditions.weak_memory =
      offers_weak_memory_ && program_->threads < WeakMemory::kThreads && random.percent(35);
  conditions.reuses_heap = sanitizer::detects_bad_memory() && random.percent(25);
  conditions.layout = random.percent(50) ? random.between(1, 999) : 0;
  return conditions;
}

// Of accesses that the scheduler does not see, or that race with an excuse, the order is unknown.
bool Session::repeats_a_run(const Conditions& conditions) {
  if (hides_atomics_ || record_.unseen.blind || speculates_) return false;
  const std::uint64_t behaviour =
      scheduler_.coverage().behaviour() + (conditions.reuses_heap ? 1 : 0);
  if (std::ranges::count(behaviours_, behaviour) != 0) return true;
  behaviours_.push_back(behaviour);
  return false;
}

void Session::execute_at_random(Random& random, bool knows_last_run, const Conditions& conditions,
                                std::uint64_t salt) {
  // All but a random walk need to know the run before.
  const std::uint32_t roll = knows_last_run ? random.below(100) : 100;
  if (roll < 60 && !scheduler_.windows().empty()) {
    const Position window = scheduler_.windows().pick(random, scheduler_.last_thread());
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
}

std::uint64_t Session::search(std::uint64_t seed, const SearchLimits& limits,
                              const OpsFile* precedent) {
  Random random(seed);
  const std::uint32_t runs = limits.runs;
  const bool has_precedent = precedent != nullptr && !precedent->schedule.empty();
  Schedule followed;
  std::uint32_t repeats = 0;
  behaviours_.clear();
  // Threads that never meet, like one thread, have only their conditions to vary.
  const std::uint32_t runs_without_contention = std::max(1U, runs / 8);
  bool contended = hides_atomics_ && program_->threads > 1;
  std::uint64_t steps = 0;
  for (std::uint32_t run = 0; run < (contended ? runs : runs_without_contention); ++run) {
    Conditions conditions = kept_conditions_ ? *kept_conditions_ : pick_conditions(random);
    const bool follows = has_precedent && (run == 0 || random.percent(75));
    if (follows) {
      const bool real_threads = conditions.real_threads;
      conditions = permitted(precedent->conditions);
      conditions.real_threads |= real_threads;
    }
    const std::uint64_t salt = random.next();
    // An excused failure costs a new process, so a target that has them gets ever fewer chances.
    constexpr std::uint64_t kExecutionsPerExcuse = 200;
    generous_timeouts_ = salt % (1 + kExecutionsPerExcuse * record_.statistics.excused) == 0;
    if (!follows) {
      execute_at_random(random, run > 0, conditions, salt);
    } else if (run == 0) {
      Guided strategy(precedent->schedule);
      execute(strategy, conditions, salt);
      followed = record_.log.schedule();
    } else {
      Variation strategy(random.next(), followed);
      execute(strategy, conditions, salt);
    }
    contended |= scheduler_.coverage().contended() || record_.unseen.blind;
    steps += scheduler_.steps();
    if (limits.repeats_in_a_row < runs) repeats = repeats_a_run(conditions) ? repeats + 1 : 0;
    if (steps >= limits.steps || repeats == limits.repeats_in_a_row) break;
  }
  generous_timeouts_ = true;
  return steps;
}

}  // namespace refrace
