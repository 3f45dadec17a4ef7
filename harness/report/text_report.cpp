#include "report/text_report.hpp"

#include <fmt/format.h>

#include "report/layout.hpp"

namespace refrace {
namespace {

// Without template arguments and parameters, which can fill a page.
std::string short_name(std::string_view function) {
  std::string name;
  int depth = 0;
  for (std::size_t i = 0; i < function.size(); ++i) {
    constexpr std::string_view kAnonymous = "(anonymous namespace)::";
    if (function.substr(i).starts_with(kAnonymous)) {
      i += kAnonymous.size() - 1;
      continue;
    }
    const char c = function[i];
    const bool is_operator =
        depth == 0 && (name.ends_with("operator") || name.ends_with("operator-"));
    if (is_operator && function.substr(i).starts_with("()")) return name + "()";
    if (!is_operator && (c == '<' || c == '(')) ++depth;
    if (depth == 0) name += c;
    if (depth > 0 && (c == '>' || c == ')')) --depth;
  }
  return name;
}

std::string print_stack(const Stack& stack) {
  constexpr std::size_t kMostLines = 6;
  std::string text = "  " + stack.what;
  if (touches_payload(stack)) text += " of the payload";
  if (frees_memory(stack) && stack.what.find("write") != std::string::npos)
    text += ", as it is freed,";
  if (stack.thread) text += " in " + print_thread(*stack.thread);
  text += "\n";
  const std::vector<SourceLine> lines = target_lines(stack.lines);
  for (std::size_t i = 0; i < lines.size() && i < kMostLines; ++i) {
    const std::string line =
        fmt::format("    {:<32}  {}", print_place(lines[i]), short_name(lines[i].function));
    text += clipped(line.substr(0, line.find_last_not_of(' ') + 1), kColumns) + "\n";
  }
  return text;
}

std::string print_conditions(const OpsFile& file) {
  std::string text = file.profile + " profile";
  if (file.conditions.weak_memory) text += ", weak memory";
  if (file.conditions.real_threads) text += ", threads that exit";
  return text;
}

}  // namespace

std::string print_finding(const Finding& finding) {
  const Observed& observed = finding.observed;
  std::string text = wrapped(fmt::format("{} in {}: {}", name_of(finding.kind),
                                         clipped(finding.target, kColumns), finding.cause));
  text += "\nProgram\n" + print_program_table(observed);
  if (const std::string steps = print_interleaving(observed); !steps.empty()) {
    text += fmt::format("\nInterleaving ({})\n{}", print_conditions(observed.file), steps);
  }
  if (!finding.stacks.empty())
    text += finding.kind == FindingKind::DataRace ? "\nThe two accesses\n" : "\nWhere\n";
  for (const Stack& stack : finding.stacks) text += print_stack(stack);
  if (!finding.last_words.empty()) text += "\nThe target's last words\n";
  for (const std::string& line : finding.last_words)
    text += wrapped(clipped(line, 4 * kColumns), "  ");
  if (!finding.note.empty()) text += "\n" + wrapped(finding.note, "Note: ");
  if (finding.free_running) {
    text +=
        "\n" + wrapped(
                   "Unconfirmed: this happened on free-running threads, and the scheduler found "
                   "no schedule that repeats it. The interleaving above is the order of its "
                   "calls. The saved program has no schedule; `refrace stress TARGET --programs "
                   "FILE` runs it in parallel again.");
  } else if (!finding.confirmed) {
    text +=
        "\n" + wrapped(
                   "Unconfirmed: this happened after many other executions in one process, and no "
                   "fresh process has repeated it. It may depend on state that the target kept.");
    if (!finding.raw_log.empty()) text += "\nThe worker's log\n" + finding.raw_log + "\n";
  }
  if (!finding.reproducer.empty()) {
    text += fmt::format("\nReplay\n  refrace replay {}\n", shell_word(finding.reproducer));
  }
  return text;
}

}  // namespace refrace
