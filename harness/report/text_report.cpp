#include "report/text_report.hpp"

#include <fmt/format.h>

#include <utility>

#include "text/layout.hpp"

namespace refrace {
namespace {

std::string print_moment(const Moment& moment, std::string_view lane, std::size_t lane_width) {
  constexpr std::uint32_t kDeepest = 8;
  constexpr std::size_t kPlaceColumn = 64;
  if (moment.kind == Moment::Kind::Gap) return "  " + moment.text;
  std::string line = fmt::format("  {:<{}}{:{}}{}", lane, lane_width, "",
                                 2 * std::min(moment.depth, kDeepest), moment.text);
  if (moment.place.empty()) return line;
  const std::string place = clipped(moment.place, 32);
  return fmt::format("{:{}}  {}", clipped(line, kColumns - 2 - place.size()), kPlaceColumn, place);
}

std::string print_interleaving(const FindingView& view) {
  std::size_t lane_width = 10;
  for (const std::string& lane : view.lanes) lane_width = std::max(lane_width, lane.size() + 2);
  std::string text;
  std::optional<std::uint32_t> running;
  for (const Moment& moment : view.interleaving) {
    const bool switched = std::exchange(running, moment.thread) != moment.thread;
    if (moment.kind == Moment::Kind::Gap) running.reset();
    text += clipped(print_moment(moment, switched ? view.lane_name(moment.thread) : "", lane_width),
                    kColumns) +
            "\n";
  }
  return text;
}

std::string print_backtrace(const Backtrace& backtrace) {
  std::string text = "  " + backtrace.title + "\n";
  for (const auto& [place, function] : backtrace.frames) {
    const std::string line = fmt::format("    {:<32}  {}", place, function);
    text += clipped(line.substr(0, line.find_last_not_of(' ') + 1), kColumns) + "\n";
  }
  return text;
}

}  // namespace

std::string print_view(const FindingView& view, std::string_view target,
                       std::string_view reproducer) {
  const std::string name = clipped(
      printable(view.test.empty() || view.test == kWholeProgram ? target : view.test), kColumns);
  std::string text = wrapped(fmt::format("{} in {}: {}", view.kind, name, view.cause));
  text += fmt::format("\n{}\n{}", view.program_heading(), print_program_table(view.program));
  if (!view.interleaving.empty()) {
    text += fmt::format("\nInterleaving ({})\n{}", view.conditions, print_interleaving(view));
  }
  if (!view.backtraces.empty()) text += "\n" + backtraces_heading(view) + "\n";
  for (const Backtrace& backtrace : view.backtraces) text += print_backtrace(backtrace);
  if (!view.last_words.empty()) {
    text += view.test.empty() ? "\nThe target's last words\n" : "\nThe test's last words\n";
  }
  for (const std::string& line : view.last_words) text += wrapped(line, "  ");
  if (!view.note.empty()) text += "\n" + wrapped(view.note, "Note: ");
  if (!view.doubt.empty()) text += "\n" + wrapped(view.doubt);
  if (!view.log.empty()) text += "\nThe worker's log\n" + view.log + "\n";
  if (!reproducer.empty()) text += "\nReplay\n  " + replay_command(reproducer) + "\n";
  return text;
}

std::string print_finding(const Finding& finding) {
  return print_view(view_of(finding), finding.target, finding.reproducer);
}

}  // namespace refrace
