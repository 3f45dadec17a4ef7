#include "cli/workers/test_ends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

// "in `fgets`, at pipe_test.c:20". Empty if the stack has no line of the user's.
std::string print_outermost_call(Stack stack, const Worker& worker) {
  static const std::regex kAroundTheName(R"(^(_+interceptor_(trampoline_)?|hook_of_|__GI_+|_IO_|__libc_)|\(.*)");
  Finding holder{.stacks = {std::move(stack)}};
  add_source_lines(holder, worker);
  const std::vector<SourceLine>& lines = holder.stacks[0].lines;
  if (shown_lines(lines).empty()) return "";
  const SourceLine& own = own_line_of(lines);
  if (&own == lines.data()) return "at " + print_place(own);
  return fmt::format("in `{}`, at {}", std::regex_replace((&own - 1)->function, kAroundTheName, ""),
                     print_place(own));
}

}  // namespace

std::vector<Stack> stacks_of_stuck_threads(const Record& record) {
  std::vector<Stack> stacks;
  for (const StuckThread& stuck : std::span(record.fault.stuck).first(record.fault.stuck_count)) {
    stacks.push_back(stack_of(record, stuck.stack, stuck.is_blocked ? "waiting" : "running", stuck.thread));
  }
  return stacks;
}

void recognise_failed_check(Finding& finding) {
  constexpr std::size_t kMostLines = 16;
  static const std::regex kAssertion("Assertion `(.*)' failed\\.$");
  static const std::regex kExpectation("([^/]*): Failure$");
  if (finding.kind != FindingKind::Crash || finding.last_words.empty()) return;
  std::smatch parts;
  if (const std::string last = finding.last_words.back().substr(0, 2000);
      finding.cause == "the target aborted" && std::regex_search(last, parts, kAssertion)) {
    finding.kind = FindingKind::TestFailed;
    finding.cause = fmt::format("the assertion `{}` fails", parts[1].str());
    finding.last_words.pop_back();
    return;
  }
  if (finding.cause.find("trap") == std::string::npos) return;
  std::istringstream log(finding.raw_log.substr(0, finding.raw_log.rfind("Sanitizer:DEADLYSIGNAL")));
  for (std::string line; std::getline(log, line) && !log.eof();) {
    if (line.ends_with(": Failure") && std::regex_search(line, parts, kExpectation)) {
      finding.kind = FindingKind::TestFailed;
      finding.cause = parts[1] == "unknown file" ? "GoogleTest reports a failure"
                                                 : "an expectation fails, at " + parts[1].str();
      finding.last_words.clear();
    } else if (finding.kind == FindingKind::TestFailed && !line.empty() &&
               finding.last_words.size() < kMostLines) {
      finding.last_words.push_back(line);
    }
  }
}

std::string where_test_was_stuck(const Worker& worker) {
  const Record& record = worker.record();
  const auto threads = std::span(record.fault.stuck).first(record.fault.stuck_count);
  if (threads.empty()) return "";
  // The likeliest to be the cause. Of equals the last, since the first mostly waits for the others.
  const StuckThread& stuck = *std::ranges::max_element(
      threads.rbegin(), threads.rend(), {},
      [](const StuckThread& each) { return std::pair(!each.is_blocked, each.awaits_descriptors); });
  const std::string call = print_outermost_call(stack_of(record, stuck.stack, "", {}), worker);
  if (call.empty()) return "";
  return fmt::format(". At the end, {} was {}", print_thread(record.log.threads[stuck.thread].name), call);
}

std::string explain_hung_test(const Worker& worker) {
  const auto report = read_sanitizer_report(worker.log());
  const std::string call =
      report && !report->stacks.empty() ? print_outermost_call(report->stacks[0], worker) : "";
  const RunLog& log = worker.record().log;
  const std::string thread = print_thread(log.threads[log.running].name);
  if (worker.hang() == Worker::Hang::Blocked) {
    return fmt::format(
        "{} blocks {}, where refrace cannot run another thread. For a pipe or a socket, `read`, "
        "`recv` and `poll` are scheduled, and stdio is not",
        thread, call.empty() ? "in a system call" : call);
  }
  return fmt::format(
      "{} runs for seconds with no access that refrace sees{}. If it waits for another thread "
      "there, by a plain flag that the compiler reads only once, make the flag atomic",
      thread, call.empty() ? "" : ", " + call);
}

}  // namespace refrace
