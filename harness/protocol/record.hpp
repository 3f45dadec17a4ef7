// The memory that a worker shares with the driver. The driver trusts no worker to report its own
// end, so all that is needed to explain one is written here before it can happen.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string_view>

#include "exec/execution.hpp"
#include "memory/race.hpp"
#include "memory/unseen_code.hpp"
#include "protocol/distinct_counter.hpp"
#include "protocol/exploration.hpp"
#include "protocol/free_run_log.hpp"
#include "protocol/order_table.hpp"
#include "protocol/proof.hpp"
#include "sched/run_log.hpp"

namespace refrace {

// The descriptors that a worker inherits, beside its log on 1 and 2.
inline constexpr int kControlFd = 200;   // a socket, for the bytes below
inline constexpr int kRecordFd = 201;    // a Record
inline constexpr int kProgramsFd = 202;  // .ops texts, each ended by a NUL

inline constexpr std::size_t kLongestInput = 16384;  // to libFuzzer, in bytes

enum class Signal : char {
  None = 0,
  Idle = 'I',      // from the worker: it is ready for a job, and any earlier one has ended
  Paused = 'P',    // from the worker: it has used its slice
  Question = 'Q',  // from the worker: see OrderTable
  Classify = 'U',  // from the worker: see UnseenCode::question
  Start = 'S',     // from the driver: fork, and do the job in the request
  Continue = 'C',  // from the driver: take another slice, or the answer
};

template <std::size_t Capacity>
class FixedText {
 public:
  void assign(std::string_view text) {
    size_ = std::min(text.size(), Capacity);
    text.copy(bytes_.data(), size_);
  }
  std::string_view view() const { return {bytes_.data(), std::min(size_, Capacity)}; }

 private:
  std::size_t size_ = 0;
  std::array<char, Capacity> bytes_;
};

using OpsText = FixedText<kMaxFileBytes>;

// Where a replay calls refrace_stop_for_debugger(): after a traced access, or as a call begins.
struct DebuggerStop {
  std::uint64_t run = 0;     // as Record::runs counts them; 0 is never
  std::uint32_t access = 0;  // its ordinal; 0 is none
  std::optional<std::uint32_t> call;
};

// Growth by this many bytes, with no end in sight, is a leak: no cache is taken to be larger.
inline constexpr std::int64_t kFullLeakRoom = std::int64_t{384} << 20;

// What the driver asks of one job.
struct JobRequest {
  FixedText<32> job;
  std::uint64_t seed = 0;
  std::uint32_t worker = 0;  // its number among those of a search
  std::uint32_t workers = 1;
  std::uint64_t executions = 0;  // stop when Statistics has this many; 0 is never
  std::uint64_t slice = 0;       // pause after each so many; 0 is never
  OpSet excluded;
  Liberties liberties;
  bool generous_timeouts = true;  // among the early ones
  bool checks_races = false;      // with our own race check. The Worker sets it, by its profile
  bool coverage = true;
  bool jitter = true;         // for free-running threads
  std::uint32_t threads = 0;  // how many of those
  bool trace = false;
  DebuggerStop debugger_stop;
  ExploreRequest explore;
  bool complete = false;            // every behaviour of the program or the test
  Scope scope;                      // for `prove`
  bool brief_leak_check = false;    // enough to tell that a known leak is still there
  std::uint32_t guided_runs = 0;    // of `input` by its own schedule
  std::uint32_t shifted_runs = 0;   // of `input` after those, by its schedule with other steps
  std::uint32_t random_runs = 0;    // of `input` after those
  bool keeps_conditions = false;    // the random runs have those of `input`
  bool seeks_leak = false;          // a replay then follows up all that a `deferred` target keeps
  bool seeks_only_objects = false;  // and no blocks, which would take a long wait for their deaths
  bool fresh_processes = false;     // one for each execution of a test or of a complete search
  // These two are for tests.
  bool probes_twice = false;
  std::optional<std::uint32_t> most_decisions;  // in a search for a shorter schedule
  // How far a check for leaks may let the heap grow, in bytes. The Worker sets it.
  std::int64_t leak_room = kFullLeakRoom;

  // How far anything else may, before the job starts afresh.
  std::int64_t most_heap() const { return std::min(4 * leak_room, kFullLeakRoom); }
};

// What the target is, written before the first job.
struct Description {
  FixedText<256> name;
  FixedText<8192> entries;  // their names, with a space after each
  // Its own operations, each on a line as Declaration::text() has it. The driver gives them their
  // codes, and adds those to `supported`.
  FixedText<8192> declarations;
  std::array<OpCode, kMaxDeclarations> declared_codes;
  OpSet supported;
  bool fibers = false;
  bool starts_threads = false;         // before main()
  bool stock_instrumentation = false;  // some code has ThreadSanitizer's own
  FixedText<512> mistake;              // in the adapter, if there is one
};

struct Module {
  FixedText<512> path;
  std::uintptr_t base = 0;
  std::uintptr_t end = 0;
};

// Adds up over all of a worker's jobs.
struct Statistics {
  std::uint64_t executions = 0;
  std::uint64_t programs = 0;
  std::uint64_t weak_executions = 0;
  std::uint64_t thread_executions = 0;
  std::uint64_t soaks = 0;                 // long executions on free-running threads
  std::uint64_t contended_executions = 0;  // free-running, with calls of two threads at once
  // Not compared with the model: too large for it, or with a stale load.
  std::uint64_t unchecked_histories = 0;
  std::uint64_t stale_histories = 0;
  std::uint64_t forsaken_waits = 0;     // executions that ended in one which nothing could end
  std::uint64_t speculative_races = 0;  // of reads that `speculative_reads` excuses
  // Weak memory was off, or left values out.
  std::uint64_t with_too_many_threads = 0;
  std::uint64_t with_too_many_locations = 0;
  std::uint64_t with_too_many_writes = 0;
  // Ended with no finding, by a failure that followed a generous timeout. The driver counts them.
  std::uint64_t excused = 0;
  std::uint64_t too_large = 0;  // ended midway: see JobRequest::most_heap()
  DistinctCounter interleavings;
  ExecutionCounts counts{};
};

enum class JobEnd : std::uint8_t {
  Running,  // if the job's process is gone, it died
  Clean,
  Finding,   // the harness's own: see `fault`
  Diverged,  // at decision `diverged_at` of the input
  Restart,   // it has found nothing, and goes on in a fresh process
  Failed,    // refrace itself did: see `fault.cause`
};

// A thread of a test that has come to no end.
struct StuckThread {
  ThreadId thread;
  bool is_blocked;
  bool awaits_descriptors;
  CallStack stack;
};

// What a run of a test was like.
struct TestProbe {
  std::uint64_t digest = 0;   // of who synchronised where
  std::uint32_t threads = 0;  // that it started
  bool is_clear = false;      // it left the process fit for another
};

struct Fault {
  FindingKind kind{};
  FixedText<512> cause;
  std::optional<std::uint32_t> call;
  ObjectId object = 0;
  CallStack stack;  // where it happened, if that is known
  std::optional<Race> race;
  CallStack noticed;     // where the job was when it ended
  CallStack allocation;  // of what has leaked
  std::uint32_t stuck_count = 0;
  std::array<StuckThread, 12> stuck;  // one of those with each stack
  bool out_of_room = false;  // the check for this leak was cut short: see JobRequest::leak_room
};

struct Record {
  JobRequest request;
  OpsText input;
  // Relaxed at both ends: it guards no data.
  std::atomic<bool> stop = false;

  Description description;
  std::uint32_t module_count = 0;
  std::array<Module, 128> modules;
  Statistics statistics;
  Exploration exploration;
  CompleteSearchState complete;
  ProofProgress proof;
  OrderTable order_table;
  UnseenCode unseen;
  std::array<TestProbe, 2> probes;

  int job_process = 0;
  int wait_status = 0;
  JobEnd job_end = JobEnd::Running;
  Fault fault;
  std::uint32_t diverged_at = 0;
  std::uint64_t runs = 0;  // in this job, with the repeats of the leak check

  // The execution that is under way, or the last one.
  bool in_target = false;  // if the process dies now, that is the target's doing
  bool in_oracle = false;  // the same, but it runs as the oracle of declared operations
  OpsText program;
  Conditions conditions;
  OpsText pattern;  // under stress: the small program that `program` was widened from
  FreeRunLog free_run;
  RunLog log;
  History history;
};

}  // namespace refrace
