// The jobs of `refrace stress`: short rounds for the model, and long soaks for lifetimes and leaks.
#include <deque>

#include "generate/call_programs.hpp"
#include "generate/generate.hpp"
#include "hooks/process.hpp"
#include "program/calls.hpp"
#include "stress/free_session.hpp"
#include "worker/job.hpp"
#include "workload/widen.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kRoundsPerProgram = 12;
constexpr std::uint32_t kRoundsPerSoak = 3;
constexpr std::uint32_t kProgramsPerSoak = 8;
// Starting a thread costs as much as a hundred operations.
constexpr std::uint32_t kRoundsPerExit = 32;

class Stress {
 public:
  explicit Stress(Record& record)
      : record_(record),
        session_(record),
        allowed_(binding::supported_ops() & ~record.request.excluded),
        for_programs_(record.request.seed),
        for_rounds_(mix(record.request.seed, 1)) {}

  // A job that takes over from another has no need to begin so again.
  void open() {
    if (record_.statistics.executions != 0 || (allowed_ & declared_ops()).none()) return;
    for (const Program& program : opening_programs(for_programs_, allowed_)) {
      session_.load(program, program);
      most_heap_.reset();
      run_rounds(1, false);
    }
  }

  void run_new_program() {
    constexpr std::uint32_t kMostPatternThreads = 4;
    const std::uint32_t threads = record_.request.threads;
    const Program pattern = generate(
        for_programs_, allowed_, for_programs_.between(2, std::min(threads, kMostPatternThreads)));
    // The oracle is asked about every wait, and could not follow a long history.
    const bool soak = for_programs_.below(kProgramsPerSoak) == 0 && !has_waiting_calls(pattern);
    const auto laps = static_cast<std::uint32_t>(soak ? kMaxOps / threads / 3 : 1);
    const Shape shape{.threads = threads, .laps = laps, .first_alone = for_programs_.percent(30)};
    run(widen_to_fit(pattern, shape, allowed_).value_or(pattern), pattern, soak);
  }

  void run(const Program& program, const Program& pattern, bool soak) {
    session_.load(program, pattern);
    soak_ = soak;
    const std::uint32_t rounds = soak ? kRoundsPerSoak : kRoundsPerProgram;
    const std::int64_t waiting = stragglers().count();
    most_heap_.reset();
    const std::int64_t surplus = run_rounds(rounds, false);
    // Objects that wait to die hold blocks too.
    const bool unexplained = surplus > 0 && stragglers().count() <= waiting;
    if (for_rounds_.below(kRoundsPerExit) < rounds) {
      run_rounds(1, true);
      watch_stragglers(program, pattern);
    }
    // A batch should be long enough for a few more blocks to go missing.
    if (unexplained) follow_up_surplus(4 + std::int64_t{4} * rounds / surplus);
  }

 private:
  // A round whose threads exited, and left objects of a `deferred` target alive.
  struct Unsettled {
    RunNumber run;
    Program program;
    Program pattern;
  };

  const Stragglers& stragglers() const { return session_.execution().stragglers(); }

  [[noreturn]] void suspect_leak() {
    record_.free_run.leak_only_suspected = true;
    end_job(record_, {FindingKind::Leak, "runs of this program may leave memory behind"});
  }

  // Only the scheduler can give the library every chance to free them.
  void watch_stragglers(const Program& program, const Program& pattern) {
    constexpr std::size_t kMostWatched = 64;
    constexpr std::uint64_t kFirstPatience = 256;
    const RunNumber now = session_.execution().last_run();
    if (unsettled_.size() < kMostWatched) unsettled_.push_back({now, program, pattern});
    std::erase_if(unsettled_, [&](const Unsettled& round) {
      const Execution::Lock lock(*Execution::instance());
      return stragglers().left_by(round.run) == 0;
    });
    std::uint32_t& suspicions = record_.free_run.suspicions_raised;
    if (unsettled_.empty() || (now - unsettled_.front().run) >> (2 * suspicions) < kFirstPatience) {
      return;
    }
    session_.load(unsettled_.front().program, unsettled_.front().pattern);
    run_rounds(1, true);
    ++suspicions;
    suspect_leak();
  }

  // Returns how many more heap blocks are live afterwards.
  std::int64_t run_rounds(std::uint64_t count, bool threads_exit) {
    constexpr std::array<std::uint32_t, 5> kJitterPeriods = {3, 6, 12, 48, 1000};
    std::int64_t surplus = 0;
    for (; count > 0; --count) {
      const Round round{
          .seed = for_rounds_.next(),
          .jitter_period = record_.request.jitter ? for_rounds_.pick(kJitterPeriods) : 0,
          .sleeps = soak_ ? 8U : 2U,
          .threads_exit = threads_exit};
      const std::uint32_t layout = for_rounds_.percent(50) ? for_rounds_.between(1, 999) : 0;
      surplus += session_.execute(round, layout);
      // From after the program's first round, which may have set something up for good.
      if (!most_heap_) most_heap_ = live_heap_bytes() + record_.request.leak_room;
      if (live_heap_bytes() > *most_heap_) {
        record_.fault.out_of_room = true;
        suspect_leak();
      }
      if (soak_) {
        ++record_.statistics.soaks;
      } else if (const std::optional<Verdict> verdict = session_.objection()) {
        end_job(record_, *verdict);
      }
    }
    return surplus;
  }

  // Whether each batch of rounds, of `first`, twice that and so on to `last`, leaves more blocks
  // behind than the one before.
  bool keeps_growing(std::uint64_t first, std::uint64_t last, bool threads_exit) {
    std::int64_t before = 0;
    for (std::uint64_t batch = first; batch <= last; batch *= 2) {
      const std::int64_t growth = run_rounds(batch, threads_exit);
      if (std::exchange(before, growth) >= growth) return false;
    }
    return true;
  }

  // Caches and tables keep memory too, and only thousands of repeats tell them from a leak. The
  // scheduler makes those far sooner, so a short trend goes to it as a suspicion. Each that it does
  // not bear out makes the next wait for a longer trend, until that is proof in itself.
  void follow_up_surplus(std::uint64_t first) {
    constexpr std::uint64_t kProof = 16384;
    FreeRunLog& log = record_.free_run;
    const std::uint64_t last = std::min(first << (2 + 2 * log.suspicions_raised), 2 * kProof);
    // Growth on threads that exit as well rules out a cache that each empties then.
    if (!keeps_growing(first, first * 4, false) || !keeps_growing(first, first * 2, true) ||
        !keeps_growing(first * 8, last, false)) {
      return;
    }
    if (last < 2 * kProof) {
      ++log.suspicions_raised;
      suspect_leak();
    }
    end_job(record_,
            {FindingKind::Leak,
             "every object died, but runs of this program leave more and more heap blocks behind"});
  }

  Record& record_;
  FreeSession session_;
  OpSet allowed_;
  // Apart, so that one seed gives the same programs whatever the target does in their rounds.
  Random for_programs_;
  Random for_rounds_;
  bool soak_ = false;
  std::optional<std::int64_t> most_heap_;  // for this program's rounds
  std::deque<Unsettled> unsettled_;
};

void stress(Record& record) {
  Stress stress(record);
  for (stress.open();;) stress.run_new_program();
}

void stress_given_programs(Record& record) {
  std::vector<Program> programs;
  for (const std::string& text : given_programs()) programs.push_back(parse_ops(text).program);
  for (Stress stress(record);;) {
    for (const Program& program : programs) stress.run(program, program, false);
  }
}

const Job kStress("stress", stress);
const Job kStressPrograms("stress-programs", stress_given_programs);

}  // namespace
}  // namespace refrace
