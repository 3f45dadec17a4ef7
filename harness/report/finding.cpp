#include "report/finding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

#include "report/older_signatures.hpp"

namespace refrace {
namespace {

std::string print_stuck(const Observed& observed) {
  std::vector<std::string> parts;
  for (const auto& [thread, call] : unfinished_calls(observed)) {
    parts.push_back(fmt::format("{} is in `{}`", print_thread({thread}),
                                print_call(observed.file.program, *call)));
  }
  return parts.empty() ? "no operation is under way" : fmt::format("{}", fmt::join(parts, ", "));
}

// A cause without the calls and numbers that differ from program to program.
std::string shape_of(std::string_view cause) {
  static const std::regex kCall("`[^`]*`");
  static const std::regex kNumber("[0-9]+");
  const std::string sentence(cause.substr(0, cause.find(':')));
  return std::regex_replace(std::regex_replace(sentence, kCall, "CALL"), kNumber, "N");
}

void substitute(std::string& text, std::string_view name, const std::string& value) {
  if (const std::size_t at = text.find(name); at != std::string::npos) {
    text.replace(at, name.size(), value);
  }
}

}  // namespace

std::map<ThreadId, const Call*> unfinished_calls(const Observed& observed) {
  std::map<ThreadId, const Call*> calls;
  for (const Call& call : observed.calls) {
    if (!call.finished) calls[call.thread] = &call;
  }
  return calls;
}

std::string print_call(const Program& program, const Call& call) {
  return print_op(program, {.code = call.code, .arguments = call.written});
}

ThreadName Observed::name_of(ThreadId thread) const {
  if (thread < threads.size()) return threads[thread].name;
  // One that runs freely has no place in a schedule.
  return {thread > file.program.threads ? ThreadName::kNoRoot : thread};
}

std::string print_thread(const ThreadName& name) {
  const std::string number = print_name(name);
  return number == "0"    ? "the main thread"
         : number.empty() ? "a thread of the target's"
                          : "thread " + number;
}

std::string explain(std::string_view cause, const Observed& observed,
                    std::optional<std::uint32_t> call, ObjectId object) {
  std::string text(cause);
  substitute(text, "{object}", print_object(object));
  substitute(text, "{stuck}", print_stuck(observed));
  const bool recorded = call && *call < observed.calls.size();
  const Call blamed = recorded ? observed.calls[*call] : Call{};
  const std::string result =
      recorded ? print_result(op_info(blamed.code), blamed.result) : "a result";
  substitute(text, "{result}", result.empty() ? "nothing" : result);
  substitute(text, "{call}",
             recorded ? "`" + print_call(observed.file.program, blamed) + "`" : "an operation");
  return text;
}

bool touches_payload(const Stack& stack) {
  return !stack.lines.empty() && is_payload_line(stack.lines[0]);
}

std::string name_of_payload(const Stack& stack) {
  return is_item_line(stack.lines[0]) ? "an Item" : "the payload";
}

bool frees_memory(const Stack& stack) {
  if (stack.frees || stack.lines.empty()) return stack.frees;
  const std::string& function = stack.lines[0].function;
  return function.starts_with("operator delete") || function.ends_with("free") ||
         function.ends_with("realloc");
}

std::string signature(const Finding& finding) {
  std::set<std::string> places;
  for (const Stack& stack : finding.stacks) {
    std::vector<SourceLine> lines =
        (finding.observed.is_test() ? shown_lines : target_lines)(stack.lines);
    // Every adapter that uses our Handle would otherwise have the same few signatures.
    std::erase_if(lines,
                  [](const SourceLine& line) { return line.file.ends_with("refrace/handle.hpp"); });
    if (touches_payload(stack)) {
      // The harness reads it from many places, but only the target destroys it.
      places.insert(lines.empty() ? "payload" : "payload from " + print_place(lines[0]));
    } else if (!lines.empty()) {
      places.insert(print_place(lines[0]));
    }
  }
  // A program's leak is known by its operations, and a test has none.
  const auto allocation = finding.observed.is_test() && finding.allocation
                              ? shown_lines(finding.allocation->lines)
                              : std::vector<SourceLine>();
  if (!allocation.empty()) {
    places.insert(print_place(allocation[0]));
  } else if (finding.stacks.empty()) {
    for (const auto& [thread, call] : unfinished_calls(finding.observed)) {
      places.emplace(op_info(call->code).name);
    }
    places.insert(shape_of(finding.cause));
    if (finding.observed.is_test()) places.insert(finding.observed.file.test);
  }
  // Reworded last, so that the parts keep the order in which stored signatures have them.
  return in_present_words(fmt::format("{} {}", name_of(finding.kind), fmt::join(places, " | ")));
}

}  // namespace refrace
