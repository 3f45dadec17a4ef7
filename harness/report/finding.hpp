// A finding with all that a report shows of it, as plain values.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/history.hpp"
#include "program/ops_file.hpp"
#include "report/source_lines.hpp"
#include "sched/run_log.hpp"

namespace refrace {

struct TracedAccess {
  TraceEntry entry;
  std::vector<SourceLine> lines;  // innermost first, with its callers
};

// One execution, as far as it got.
struct Observed {
  OpsFile file;  // with the schedule that it took
  std::vector<Call> calls;
  std::vector<Event> events;
  std::vector<TracedAccess> accesses;
  std::vector<LoggedThread> threads;  // by slot, if the target has started any

  bool is_test() const { return !file.test.empty(); }
  ThreadName name_of(ThreadId thread) const;
};

struct Finding {
  FindingKind kind{};
  std::string cause;
  Observed observed;
  std::vector<Stack> stacks;
  // These two have no part in the signature of a program's finding.
  std::optional<Stack> allocation;    // of the block that has leaked
  std::optional<Stack> noticed;       // the destructor, free or exit that ended the job
  std::optional<std::uint32_t> call;  // that the cause blames
  ObjectId object = 0;                // likewise
  ThreadId running = 0;               // when the job ended
  std::vector<std::string> last_words;
  std::string raw_log;
  bool free_running = false;   // seen on parallel threads, and so with no schedule
  bool hung = false;           // the driver had to kill it
  bool short_of_room = false;  // a leak whose check was cut short, so that it may be a large cache
  OpSet earlier_ops;           // all that its worker has called

  std::string target;
  std::string note;       // what the target's description says of such findings
  bool confirmed = true;  // a fresh process has replayed it
  std::string reproducer;
  double found_after_seconds = 0;
  std::uint64_t found_after_executions = 0;
};

// The innermost call that each thread has not finished.
std::map<ThreadId, const Call*> unfinished_calls(const Observed& observed);
// As a program would have it: "b = upgrade w".
std::string print_call(const Program& program, const Call& call);
std::string print_thread(const ThreadName& name);
// Fills in the {call}, {result}, {object} and {stuck} of a Verdict's cause.
std::string explain(std::string_view cause, const Observed& observed,
                    std::optional<std::uint32_t> call, ObjectId object);

// Whether the stack's access is the harness's own, to a Payload.
bool touches_payload(const Stack& stack);
// For one that does.
std::string name_of_payload(const Stack& stack);
bool frees_memory(const Stack& stack);

// Equal for findings of one kind at the same places in the target's source or, where there is no
// stack, in the same operations.
std::string signature(const Finding& finding);

}  // namespace refrace
