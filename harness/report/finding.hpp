// A finding with all that a report shows of it, as plain values.
#pragma once

#include <string>
#include <vector>

#include "model/history.hpp"
#include "program/ops_file.hpp"
#include "report/sanitizer_log.hpp"
#include "sched/run_log.hpp"

namespace refrace {

struct TracedAccess {
  TraceEntry entry;
  std::vector<SourceLine> lines;  // innermost first
};

// One execution, as far as it got.
struct Observed {
  OpsFile file;  // with the schedule that it took
  std::vector<Call> calls;
  std::vector<Event> events;
  std::vector<TracedAccess> accesses;
};

struct Finding {
  FindingKind kind{};
  std::string cause;
  Observed observed;
  std::vector<Stack> stacks;
  std::vector<std::string> last_words;
  std::string raw_log;
  bool free_running = false;  // seen on parallel threads, and so with no schedule
  bool hung = false;          // the driver had to kill it

  std::string target;
  std::string note;       // what the target's description says of such findings
  bool confirmed = true;  // a fresh process has replayed it
  std::string reproducer;
  double found_after_seconds = 0;
  std::uint64_t found_after_executions = 0;
};

// As a program would have it: "b = upgrade w".
std::string print_call(const Program& program, const Call& call);
std::string print_thread(ThreadId thread);
// Fills in the {call}, {result}, {object} and {stuck} of a Verdict's cause.
std::string explain(std::string_view cause, const Observed& observed,
                    std::optional<std::uint32_t> call, ObjectId object);

// Without the lines of the harness, and of wrappers such as std::atomic.
std::vector<SourceLine> target_lines(const std::vector<SourceLine>& lines);
// Whether the stack's access is the harness's own, to a Payload.
bool touches_payload(const Stack& stack);
bool frees_memory(const Stack& stack);
std::string print_place(const SourceLine& line);
// The innermost of the target's own lines, or else of all. There must be one.
std::string print_own_place(const std::vector<SourceLine>& lines);

// Equal for findings of one kind at the same places in the target's source or, where there is no
// stack, in the same operations.
std::string signature(const Finding& finding);

}  // namespace refrace
