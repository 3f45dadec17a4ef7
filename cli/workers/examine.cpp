#include "cli/workers/examine.hpp"

#include <fmt/format.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>

#include "cli/base/errors.hpp"
#include "cli/workers/built_target.hpp"
#include "cli/workers/symbolizer.hpp"
#include "cli/workers/test_ends.hpp"
#include "cli/workers/unseen_notes.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::string print_death(int wait_status) {
  if (WIFSIGNALED(wait_status))
    return fmt::format("died of a signal ({})", strsignal(WTERMSIG(wait_status)));
  return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
}

constexpr const char* kMayWaitUnseen =
    "another thread was stopped in the middle of an operation. If this one waits for it by means "
    "that refrace cannot see, such as a plain flag that the compiler reads only once, the wait "
    "would end on real threads. Make the flag atomic, or use `refrace stress`.";

constexpr const char* kInOracle =
    "this happened as the same calls ran on one thread, in some order, on the oracle: the "
    "`Reference`, or else a `Shared` of its own. A call that blocks needs `.waits_until(...)`.";

bool others_are_stopped_midway(const Observed& observed, ThreadId running) {
  return std::ranges::any_of(
      observed.calls, [&](const Call& call) { return !call.finished && call.thread != running; });
}

Stack stack_of_use(const Record& record, const CallStack& calls, const MemoryUse& use,
                   bool earlier) {
  Stack stack =
      stack_of(record, calls,
               fmt::format("{}{}{} of {}", earlier ? "earlier " : "", use.atomic ? "atomic " : "",
                           use.writes ? "write" : "read", counted(use.size, "byte")),
               use.thread);
  stack.frees = use.frees;
  stack.memory = {reinterpret_cast<std::uintptr_t>(use.address), use.size};
  return stack;
}

std::vector<Stack> stacks_of_fault(const Record& record) {
  const Fault& fault = record.fault;
  if (const std::optional<Race>& race = fault.race) {
    std::vector stacks = {stack_of_use(record, fault.stack, race->later, false),
                          stack_of_use(record, race->earlier_stack, race->earlier, true)};
    if (race->earlier_thread_is_gone) stacks[1].thread.reset();
    return stacks;
  }
  if (fault.stuck_count != 0) return stacks_of_stuck_threads(record);
  if (fault.stack.depth == 0) return {};
  return {stack_of(record, fault.stack, "here", record.log.running)};
}

void add_blame(Finding& finding, const Record& record) {
  const Fault& fault = record.fault;
  finding.call = fault.call;
  finding.object = fault.object;
  if (fault.allocation.depth != 0) {
    finding.allocation = stack_of(record, fault.allocation, "allocated", std::nullopt);
  }
  // Any other verdict comes when the code that is to blame has returned, or has a stack of its own.
  if (finding.stacks.empty() && !fault.call && fault.kind != FindingKind::Leak &&
      !is_hang(fault.kind)) {
    finding.noticed = stack_of(record, fault.noticed, "here", std::nullopt);
  }
}

// A sanitizer knows a thread that the target has started by its carrier, which an earlier thread
// may have had when the stack was taken.
void find_threads_by_carrier(std::vector<Stack>& stacks, const Observed& observed) {
  for (Stack& stack : stacks) {
    const auto found = std::ranges::find(observed.threads, stack.carrier, &LoggedThread::carrier);
    if (stack.carrier != 0 && found != observed.threads.end() && !found->had_others) {
      stack.thread = found - observed.threads.begin();
    }
  }
}

// Returns whether the target gave up by itself, as a failed assertion does.
bool explain_death(Finding& finding, const Worker& worker) {
  if (worker.has_test() && worker.hang() != Worker::Hang::None) {
    const std::string unseen = explain_unseen_hang(worker);
    throw NoVerdict(unseen.empty() ? explain_hung_test(worker) : unseen);
  }
  auto report = read_sanitizer_report(finding.raw_log);
  finding.hung = !report && worker.hang() != Worker::Hang::None;
  if (const std::string why = finding.hung ? explain_unseen_hang(worker) : ""; !why.empty()) {
    throw NoVerdict(why);
  }
  if (finding.hung && worker.hang() == Worker::Hang::Computing) {
    finding.kind = FindingKind::Livelock;
    finding.cause = explain("the target runs on without reaching an atomic or a lock: {stuck}",
                            finding.observed, {}, 0);
  } else if (finding.hung) {
    finding.kind = FindingKind::Deadlock;
    finding.cause =
        explain("the target is blocked in a system call: {stuck}", finding.observed, {}, 0);
  } else if (report) {
    finding.kind = report->kind;
    finding.cause = std::move(report->cause);
    finding.stacks = std::move(report->stacks);
    find_threads_by_carrier(finding.stacks, finding.observed);
    if (!finding.stacks.empty() && !finding.stacks[0].thread) {
      finding.stacks[0].thread = worker.record().log.running;
    }
  } else {
    finding.kind = FindingKind::Crash;
    finding.cause = "the target " + print_death(worker.record().wait_status);
    finding.noticed =
        stack_of(worker.record(), worker.record().fault.noticed, "here", std::nullopt);
  }
  if (finding.hung && others_are_stopped_midway(finding.observed, worker.record().log.running)) {
    finding.note = kMayWaitUnseen;
  }
  if (finding.kind != FindingKind::Crash && finding.kind != FindingKind::UndefinedBehaviour) {
    return false;
  }
  finding.last_words = last_words(finding.raw_log);
  if (finding.raw_log.find("terminate called after throwing") != std::string::npos ||
      finding.raw_log.find("terminating due to uncaught exception") != std::string::npos) {
    finding.cause = "the target threw an exception";
  }
  if (worker.has_test()) recognise_failed_check(finding);
  return !report || report->deliberate;
}

}  // namespace

Observed observe(const Worker& worker) {
  const Record& record = worker.record();
  record.history.texts.learn();
  Observed observed;
  OpsFile file = parse_ops(record.program.view());
  observed.file.program = std::move(file.program);
  observed.file.test = std::move(file.test);
  observed.threads.assign(record.log.threads.begin(),
                          record.log.threads.begin() + record.log.last_thread + 1);
  observed.file.profile = name_of(worker.profile());
  observed.file.conditions = record.conditions;
  observed.file.conditions.minute = record.log.first_minute;
  observed.file.schedule = record.log.schedule();
  const auto calls = record.history.recorded_calls();
  const auto events = record.history.recorded_events();
  observed.calls.assign(calls.begin(), calls.end());
  observed.events.assign(events.begin(), events.end());
  for (const TraceEntry& entry : record.log.trace.entries())
    observed.accesses.push_back({entry, {}});
  return observed;
}

std::optional<Finding> examine(const Worker& worker) {
  const Record& record = worker.record();
  if (record.job_end == JobEnd::Failed) {
    throw NoVerdict(std::string(record.fault.cause.view()) + where_test_was_stuck(worker));
  }
  if (record.job_end != JobEnd::Finding && record.job_end != JobEnd::Running) return std::nullopt;
  if (record.job_end == JobEnd::Running && !record.in_target && !record.in_oracle) {
    const std::string log = worker.log();
    throw NoVerdict(
        fmt::format("a worker {} outside any execution. The end of its log:\n{}",
                    worker.hang() != Worker::Hang::None ? "hung" : print_death(record.wait_status),
                    log.substr(log.size() - std::min<std::size_t>(log.size(), 4000))));
  }
  Finding finding;
  finding.observed = observe(worker);
  finding.raw_log = worker.log();
  finding.running = record.log.running;
  for (std::size_t code = 0; code < op_count(); ++code) {
    finding.earlier_ops[code] = record.statistics.counts.calls[code] != 0;
  }
  bool is_assertion = false;
  if (record.job_end == JobEnd::Finding) {
    const Fault& fault = record.fault;
    finding.kind = fault.kind;
    finding.cause = explain(fault.cause.view(), finding.observed, fault.call, fault.object);
    finding.stacks = stacks_of_fault(record);
    add_blame(finding, record);
    finding.short_of_room = fault.kind == FindingKind::Leak && fault.out_of_room &&
                            record.request.leak_room < kFullLeakRoom;
    if (fault.kind == FindingKind::Leak && fault.out_of_room) {
      finding.note = fmt::format(
          "the check ended when the heap had grown by about {} MiB. A cache or a batch that "
          "rightly keeps more looks the same: make it smaller for refrace.",
          record.request.leak_room >> 20);
    }
    if (fault.kind == FindingKind::TestFailed) finding.last_words = last_words(finding.raw_log);
    is_assertion = fault.kind == FindingKind::WrongResult || fault.kind == FindingKind::Crash ||
                   fault.kind == FindingKind::TestFailed;
  } else {
    is_assertion = explain_death(finding, worker);
  }
  if (record.in_oracle) finding.note = kInOracle;
  if (is_assertion && record.log.generous_timeout) {
    worker.excuse();
    return std::nullopt;
  }
  // TSan goes on after the target has entered code whose atomics it cannot see.
  if (finding.kind == FindingKind::DataRace && record.unseen.blind) return std::nullopt;
  return finding;
}

Stack stack_of(const Record& record, const CallStack& calls, std::string what,
               std::optional<ThreadId> thread) {
  Stack stack{.what = std::move(what), .thread = thread};
  for (const void* address : std::span(calls.return_addresses).first(calls.depth)) {
    stack.addresses.push_back(address_of_call(record, address));
  }
  return stack;
}

CodeAddress address_of_call(const Record& record, const void* return_address) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(return_address) - 1;
  for (const Module& module : std::span(record.modules).first(record.module_count)) {
    if (address >= module.base && address < module.end) {
      return {std::string(module.path.view()), address - module.base};
    }
  }
  return {};
}

void add_source_lines(Finding& finding, const Worker& worker) {
  std::vector<std::pair<std::vector<CodeAddress>, std::vector<SourceLine>*>> wanted;
  wanted.reserve(finding.stacks.size() + finding.observed.accesses.size() + 2);
  for (Stack& stack : finding.stacks) wanted.emplace_back(stack.addresses, &stack.lines);
  for (std::optional<Stack>* stack : {&finding.noticed, &finding.allocation}) {
    if (*stack) wanted.emplace_back((*stack)->addresses, &(*stack)->lines);
  }
  for (auto& [entry, lines] : finding.observed.accesses) {
    std::vector<CodeAddress> calls = {address_of_call(worker.record(), entry.access.pc)};
    for (const void* caller : entry.callers) {
      if (caller != nullptr) calls.push_back(address_of_call(worker.record(), caller));
    }
    wanted.emplace_back(std::move(calls), &lines);
  }
  std::vector<CodeAddress> addresses;
  for (const auto& [calls, lines] : wanted) {
    std::ranges::copy_if(calls, std::back_inserter(addresses),
                         [](const CodeAddress& call) { return !call.module.empty(); });
  }

  auto known = symbolize(addresses);
  for (const auto& [calls, lines] : wanted) {
    lines->clear();
    for (const CodeAddress& call : calls)
      std::ranges::copy(known[call], std::back_inserter(*lines));
  }
}

}  // namespace refrace
