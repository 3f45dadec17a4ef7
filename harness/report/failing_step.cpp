#include "report/failing_step.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace refrace {
namespace {

using Index = std::optional<std::size_t>;

Index last_event(const Observed& observed, Event::Kind kind, std::uint32_t subject) {
  for (std::size_t i = observed.events.size(); i-- > 0;) {
    if (observed.events[i].kind == kind && observed.events[i].subject == subject) return i;
  }
  return std::nullopt;
}

// The innermost that the thread was in, just before that event.
std::optional<std::uint32_t> call_under_way(const Observed& observed, ThreadId thread,
                                            std::size_t event) {
  std::vector<std::uint32_t> open;
  for (const Event& each : std::span(observed.events).first(event)) {
    if (each.thread != thread) continue;
    if (each.kind == Event::Kind::Begin) open.push_back(each.subject);
    if (each.kind == Event::Kind::End && !open.empty()) open.pop_back();
  }
  return open.empty() ? std::nullopt : std::optional(open.back());
}

// Gives the step its call, and the lines of that call's last access before it.
FailingStep with_last_access(FailingStep step, const Observed& observed) {
  const std::size_t end = step.event.value_or(observed.events.size());
  if (!step.call) step.call = call_under_way(observed, step.thread, end);
  const Index begin = step.call ? last_event(observed, Event::Kind::Begin, *step.call) : Index();
  if (!begin) return step;
  std::uint32_t latest = 0;
  for (std::size_t i = 0; i < observed.accesses.size(); ++i) {
    const TraceEntry& entry = observed.accesses[i].entry;
    // It says nothing of a result or a death, but a thread may well hang on its own memory.
    if (step.event && entry.in_own_memory) continue;
    if (entry.thread == step.thread && entry.clock > *begin && entry.clock <= end &&
        entry.ordinal > latest) {
      latest = entry.ordinal;
      step.access = i;
    }
  }
  if (step.access) step.lines = observed.accesses[*step.access].lines;
  return step;
}

std::string print_harm(const Finding& finding) {
  const Stack& stack = finding.stacks[0];
  const bool is_access = stack.what != "here";
  if (finding.kind == FindingKind::DataRace) {
    const std::string access =
        frees_memory(stack) ? "free"
        : touches_payload(stack)
            ? stack.what.substr(0, stack.what.find(' ')) + " of " + name_of_payload(stack)
            : stack.what;
    const auto other = finding.stacks.size() > 1 ? finding.stacks[1].thread : std::nullopt;
    return other ? access + ", racing with " + print_thread(finding.observed.name_of(*other))
                 : access;
  }
  if (finding.kind == FindingKind::UseAfterFree && is_access) {
    return stack.what +
           (finding.stacks.size() > 1 ? " of freed memory" : " whose lifetime is over");
  }
  if (finding.kind == FindingKind::DoubleFree) return "a second free of the block";
  if (finding.kind == FindingKind::UndefinedBehaviour) return "undefined behaviour";
  return is_access ? stack.what + ": " + finding.cause : finding.cause;
}

FailingStep step_of_stack(const Finding& finding, ThreadId thread) {
  const Stack& stack = finding.stacks[0];
  FailingStep step = with_last_access({.thread = thread}, finding.observed);
  // An atomic is traced before it is checked for a race.
  const auto same_line = [](const SourceLine& a, const SourceLine& b) {
    return a.line == b.line && a.file == b.file;
  };
  if (finding.kind == FindingKind::DataRace && stack.what.starts_with("atomic") &&
      !step.lines.empty() && !stack.lines.empty() && same_line(step.lines[0], stack.lines[0])) {
    step.is = FailingStep::Is::Access;
  }
  step.text = print_harm(finding);
  step.lines = stack.lines;
  step.on_last_stack = true;
  return step;
}

FailingStep step_of_leak(const Finding& finding) {
  const Observed& observed = finding.observed;
  FailingStep step{.text = finding.object != 0 ? print_object(finding.object) : "a block"};
  if (finding.allocation) {
    step.text += ", allocated here,";
    step.lines = finding.allocation->lines;
  }
  step.text += finding.object != 0 ? " is never destroyed" : " is never freed";
  step.on_last_stack = observed.is_test();
  const Index born = last_event(observed, Event::Kind::Born, finding.object);
  step.call = born ? call_under_way(observed, observed.events[*born].thread, *born) : 0;
  return step;
}

std::vector<FailingStep> steps_of_hang(const Observed& observed) {
  std::vector<FailingStep> steps;
  for (const auto& [thread, call] : unfinished_calls(observed)) {
    FailingStep step = with_last_access({.thread = thread, .text = "never finishes"}, observed);
    if (step.access) {
      if (observed.accesses[*step.access].entry.access.act == Act::Suspended) continue;
      step.is = FailingStep::Is::Access;
    }
    steps.push_back(std::move(step));
  }
  return steps;
}

// Each is the last access of its thread.
std::vector<FailingStep> steps_of_stuck_threads(const Finding& finding) {
  const std::vector<TracedAccess>& accesses = finding.observed.accesses;
  std::vector<FailingStep> steps;
  for (const Stack& stack : finding.stacks) {
    FailingStep step{
        .thread = stack.thread.value_or(0), .text = "never finishes", .lines = stack.lines};
    for (std::size_t i = 0; i < accesses.size(); ++i) {
      if (accesses[i].entry.thread != step.thread) continue;
      step.is = FailingStep::Is::Access;
      step.access = i;
    }
    steps.push_back(std::move(step));
  }
  // The main thread mostly waits for the others.
  std::ranges::reverse(steps);
  return steps;
}

FailingStep step_of_call(const Finding& finding, const Call& call) {
  FailingStep step{.thread = call.thread,
                   .text = "a wrong result",
                   .event = last_event(finding.observed, Event::Kind::End, call.id),
                   .call = call.id};
  if (finding.kind == FindingKind::UseAfterFree) {
    step.text = fmt::format("comes by {}, which is dead", print_object(finding.object));
  }
  if (step.event) {
    step.is = FailingStep::Is::Event;
    const std::string result = print_result(op_info(call.code), call.result);
    if (!result.empty()) step.text = fmt::format("gives {}, {}", result, step.text);
  }
  return with_last_access(std::move(step), finding.observed);
}

// The harness's own verdict on a destructor or a free, or a death that left no stack.
FailingStep step_of_verdict(const Finding& finding) {
  FailingStep step{.thread = finding.running, .text = finding.cause};
  step.event = last_event(finding.observed, Event::Kind::Dying, finding.object);
  if (step.event) {
    step.is = FailingStep::Is::Event;
    step.thread = finding.observed.events[*step.event].thread;
    step.text = fmt::format(
        "destructor of {}, {}", print_object(finding.object),
        finding.kind == FindingKind::DoubleFree ? "for the second time" : "while still owned");
  }
  step = with_last_access(std::move(step), finding.observed);
  if (finding.noticed && !shown_lines(finding.noticed->lines).empty()) {
    step.lines = finding.noticed->lines;
    step.on_last_stack = true;
  } else if (!step.event) {
    step.lines.clear();
    step.access.reset();
    step.on_last_stack = !finding.hung;
  }
  return step;
}

}  // namespace

std::vector<FailingStep> failing_steps(const Finding& finding) {
  const Observed& observed = finding.observed;
  if (finding.kind == FindingKind::Leak) return {step_of_leak(finding)};
  if (is_hang(finding.kind) && observed.is_test()) return steps_of_stuck_threads(finding);
  if (is_hang(finding.kind) && !finding.hung) return steps_of_hang(observed);
  if (finding.hung) {
    FailingStep step{.thread = finding.running, .text = "never finishes"};
    step.call = call_under_way(observed, step.thread, observed.events.size());
    return finding.free_running ? std::vector<FailingStep>() : std::vector{step};
  }
  if (!finding.stacks.empty()) {
    const std::optional<ThreadId> thread = finding.stacks[0].thread;
    return thread ? std::vector{step_of_stack(finding, *thread)} : std::vector<FailingStep>();
  }
  if (finding.call && *finding.call < observed.calls.size()) {
    return {step_of_call(finding, observed.calls[*finding.call])};
  }
  FailingStep step = step_of_verdict(finding);
  if (finding.free_running && !step.event) return {};
  return {std::move(step)};
}

}  // namespace refrace
