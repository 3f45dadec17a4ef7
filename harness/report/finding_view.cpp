#include "report/finding_view.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "program/result_value.hpp"
#include "report/finding.hpp"
#include "text/layout.hpp"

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

Backtrace backtrace_of(const Stack& stack, const Observed& observed) {
  constexpr std::size_t kMostFrames = 6;
  Backtrace backtrace{.title = stack.what};
  if (touches_payload(stack)) backtrace.title += " of " + name_of_payload(stack);
  if (frees_memory(stack) && stack.what.find("write") != std::string::npos) {
    backtrace.title += ", as it is freed,";
  }
  if (stack.thread) backtrace.title += " in " + print_thread(observed.name_of(*stack.thread));
  for (const SourceLine& line : shown_lines(stack.lines)) {
    if (backtrace.frames.size() == kMostFrames) break;
    backtrace.frames.push_back({print_place(line), short_name(line.function)});
  }
  return backtrace;
}

std::string print_conditions(const OpsFile& file) {
  std::string text = file.profile + " profile";
  if (file.conditions.weak_memory) text += ", weak memory";
  if (file.conditions.reuses_heap) text += ", freed memory reused";
  if (file.conditions.real_threads) text += ", threads that exit";
  if (file.conditions.plain_steps) text += ", every access a step";
  return text;
}

// "thread 2's `drop a`, at count.hpp:31"
std::string print_moment_of(const TracedAccess& traced, const Observed& observed) {
  const TraceEntry& entry = traced.entry;
  std::string text = print_thread(entry.name);
  for (std::size_t i = std::min<std::size_t>(entry.clock, observed.events.size()); i-- > 0;) {
    const Event& event = observed.events[i];
    if (event.kind != Event::Kind::Begin || event.thread != entry.thread) continue;
    text += "'s `" + print_call(observed.file.program, observed.calls[event.subject]) + "`";
    break;
  }
  return traced.lines.empty() ? text : text + ", at " + print_own_place(traced.lines);
}

// The legal surprises that the execution had, which a shrunk one needs.
std::string print_surprises(const Observed& observed) {
  std::string text;
  for (const TracedAccess& traced : observed.accesses) {
    const Act act = traced.entry.access.act;
    if (act == Act::BadAlloc) {
      text += fmt::format("It needs an allocation to fail in {}, as `survives_bad_alloc` allows. ",
                          print_moment_of(traced, observed));
    }
    if (act != Act::EarlyTimeout && act != Act::Leap && act != Act::SpuriousWakeup) continue;
    const std::string sentence =
        fmt::format("It needs {} in {}. That is legal; `--no-{}` turns those off. ",
                    act == Act::SpuriousWakeup ? "a spurious wake-up"
                    : act == Act::Leap         ? "a leap of the clock"
                                               : "an early timeout",
                    print_moment_of(traced, observed),
                    act == Act::SpuriousWakeup ? "spurious-wakeups" : "early-timeouts");
    if (text.find(sentence) == std::string::npos) text += sentence;
  }
  return text;
}

// What libFuzzer says as it starts has no bearing on a finding.
std::string_view without_greeting(std::string_view log) {
  while (log.starts_with("INFO: ") || log.starts_with("WARNING: no interesting inputs") ||
         log.starts_with("This may also happen")) {
    log.remove_prefix(std::min(log.size() - 1, log.find('\n')) + 1);
  }
  return log;
}

Listing listing_of(const Observed& observed, BlockId block, bool of_drain = false) {
  const Program& program = observed.file.program;
  Listing listing{.title = of_drain ? "drain" : print_block_name(program, block),
                  .is_thread = block != kSetup && !program.is_script(block)};
  if (program.is_script(block)) listing.title += ", in its object's destructor";
  const Block& ops = program.blocks[block];
  std::vector<std::vector<std::int64_t>> results(ops.size());
  std::vector<bool> under_way(ops.size());
  for (const Call& call : observed.calls) {
    if (call.block != block || call.index >= ops.size()) continue;
    under_way[call.index] = !call.finished;
    if (call.finished) results[call.index].push_back(call.result);
  }
  for (std::size_t index = 0; index < ops.size(); ++index) {
    if (ops[index].in_drain != of_drain) continue;
    std::string outcome = print_results_in_turn(ops[index].info(), results[index]);
    if (!outcome.empty()) outcome.insert(0, "=> ");
    if (under_way[index]) outcome += outcome.empty() ? "(under way)" : " (under way)";
    listing.lines.push_back({print_op(program, ops[index]), outcome});
  }
  return listing;
}

Listing listing_of_schedule(const Schedule& schedule) {
  constexpr std::size_t kMostLines = 24;
  Listing listing{.title = schedule.empty()
                               ? "the plainest: each thread runs until it waits, yields or ends"
                               : "each thread runs until it waits, yields or ends, but"};
  for (const Decision& decision :
       std::span(schedule).first(std::min(schedule.size(), kMostLines))) {
    listing.lines.push_back({print_decision(decision), ""});
  }
  if (schedule.size() > kMostLines) {
    listing.lines.push_back({fmt::format("... and {} more", schedule.size() - kMostLines), ""});
  }
  return listing;
}

}  // namespace

std::vector<Listing> listings_of(const Observed& observed) {
  if (observed.is_test()) return {listing_of_schedule(observed.file.schedule)};
  const Program& program = observed.file.program;
  std::vector<Listing> listings;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    if (Listing listing = listing_of(observed, block); block != kSetup || !listing.lines.empty()) {
      listings.push_back(std::move(listing));
    }
    if (block != program.threads) continue;
    if (Listing drain = listing_of(observed, kSetup, true); !drain.lines.empty()) {
      listings.push_back(std::move(drain));
    }
  }
  return listings;
}

FindingView view_of(const Finding& finding) {
  constexpr std::size_t kLongestLog = 32'768;
  FindingView view{.kind = std::string(name_of(finding.kind)),
                   .cause = finding.cause,
                   .conditions = print_conditions(finding.observed.file),
                   .program = listings_of(finding.observed),
                   .note = print_surprises(finding.observed) + finding.note,
                   .test = finding.observed.file.test};
  view.interleaving = interleaving_of(finding, view.lanes);
  if (finding.observed.is_test() && finding.observed.file.schedule.empty() && finding.confirmed) {
    view.note.insert(0,
                     "It fails on the plainest schedule, with no switch of refrace's choosing. ");
  }
  view.note.erase(view.note.find_last_not_of(' ') + 1);
  for (const Stack& stack : finding.stacks)
    view.backtraces.push_back(backtrace_of(stack, finding.observed));
  for (const std::optional<Stack>& stack : {finding.noticed, finding.allocation}) {
    if (stack && !shown_lines(stack->lines).empty())
      view.backtraces.push_back(backtrace_of(*stack, finding.observed));
  }
  for (const std::string& line : finding.last_words) {
    view.last_words.push_back(clipped(line, 4 * kColumns));
  }
  if (finding.free_running && !finding.confirmed) {
    view.doubt =
        "Unconfirmed: this happened on free-running threads, and the scheduler found no schedule "
        "that repeats it. The interleaving above is the order of its calls. The saved program has "
        "no schedule; `refrace stress TARGET --programs FILE` runs it in parallel again.";
  } else if (!finding.confirmed && finding.observed.is_test()) {
    view.doubt =
        "Unconfirmed: the test failed so in a fresh process, but does not repeat under one "
        "schedule. It may depend on its process's id, a file or the processor's counter.";
  } else if (!finding.confirmed) {
    view.doubt =
        "Unconfirmed: this happened after many other executions in one process, and no fresh "
        "process has repeated it. It may depend on state that the target kept.";
    const std::string_view log = without_greeting(finding.raw_log);
    view.log = log.substr(log.size() - std::min(log.size(), kLongestLog));
  }
  return view;
}

std::string backtraces_heading(const FindingView& view) {
  return view.kind == name_of(FindingKind::DataRace) ? "The two accesses" : "Where";
}

std::string FindingView::lane_name(std::uint32_t thread) const {
  if (thread - kFirstNamedLane < lanes.size()) return lanes[thread - kFirstNamedLane];
  return thread == 0 ? "main" : "thread " + std::to_string(thread);
}

}  // namespace refrace
