#include "cli/workers/test_ends.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "cli/workers/examine.hpp"

namespace refrace {
namespace {

// The symbolizer leaves the C library out. Ours is the same file.
std::string name_in_libc(std::uint64_t offset) {
  Dl_info libc{};
  Dl_info found{};
  const bool is_known = dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &libc) != 0 &&
                        dladdr(static_cast<char*>(libc.dli_fbase) + offset, &found) != 0 &&
                        found.dli_sname != nullptr;
  return is_known ? found.dli_sname : "a function of the C library";
}

// "in `fgets`, at pipe_test.c:20". Empty if the stack has no line of the user's.
std::string print_outermost_call(Stack stack, const Worker& worker) {
  static const std::regex kAroundTheName(
      R"(^(_+interceptor_(trampoline_)?|hook_of_|__GI_+|_IO_|__libc_|__)|\(.*)");
  Finding holder{.stacks = {std::move(stack)}};
  add_source_lines(holder, worker);
  const std::vector<SourceLine>& lines = holder.stacks[0].lines;
  if (shown_lines(lines).empty()) return "";
  const SourceLine& own = own_line_of(lines);
  if (&own == lines.data()) return "at " + print_place(own);
  std::string function = (&own - 1)->function;
  auto frames_of_libc = std::count_if(
      lines.data(), &own, [&](const SourceLine& line) { return line.file == (&own - 1)->file; });
  for (const CodeAddress& address : holder.stacks[0].addresses) {
    if (function.empty() && address.module == (&own - 1)->file && --frames_of_libc == 0) {
      function = name_in_libc(address.offset);
    }
  }
  return fmt::format("in `{}`, at {}", std::regex_replace(function, kAroundTheName, ""),
                     print_place(own));
}

}  // namespace

std::vector<Stack> stacks_of_stuck_threads(const Record& record) {
  std::vector<Stack> stacks;
  for (const StuckThread& stuck : std::span(record.fault.stuck).first(record.fault.stuck_count)) {
    stacks.push_back(
        stack_of(record, stuck.stack, stuck.is_blocked ? "waiting" : "running", stuck.thread));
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
  std::istringstream log(
      finding.raw_log.substr(0, finding.raw_log.rfind("Sanitizer:DEADLYSIGNAL")));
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
  return fmt::format(". At the end, {} was {}", print_thread(record.log.threads[stuck.thread].name),
                     call);
}

std::string explain_hung_test(const Worker& worker) {
  const auto report = read_sanitizer_report(worker.log());
  const std::string call =
      report && !report->stacks.empty() ? print_outermost_call(report->stacks[0], worker) : "";
  const RunLog& log = worker.record().log;
  const std::string thread = print_thread(log.threads[log.running].name);
  if (worker.hang() == Worker::Hang::Blocked) {
    return fmt::format(
        "{} blocks {}, which refrace cannot schedule, so no other thread could run. It does "
        "schedule `read`, `recv` and `poll`",
        thread, call.empty() ? "in a system call" : call);
  }
  return fmt::format(
      "{} runs for seconds with no access that refrace sees{}. If it waits for another thread "
      "there, by a plain flag that the compiler reads only once, make the flag atomic",
      thread, call.empty() ? "" : ", " + call);
}

}  // namespace refrace
