// Reads the frame of an .ops file: its version, settings, sections and schedule.
#include <limits>
#include <map>
#include <set>

#include "program/limits.hpp"
#include "program/ops_file.hpp"
#include "program/parse_ops.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

constexpr auto kAny32 = std::numeric_limits<std::uint32_t>::max();

std::string first_line() { return "`refrace " + std::to_string(kOpsFormatVersion) + "`"; }

std::uint32_t read_version(Line& line) {
  if (!line.accept("refrace")) line.fail("an .ops file starts with the line " + first_line());
  const auto version = line.number("the version", 1, kAny32);
  if (version > kOpsFormatVersion) {
    line.fail("format version " + std::to_string(version) + " needs a newer refrace");
  }
  line.expect_end();
  return version;
}

// Returns whether the word is the second choice.
bool read_either(Line& line, std::string_view first, std::string_view second) {
  if (line.accept(first)) return false;
  if (line.accept(second)) return true;
  line.fail("expected " + shown(first) + " or " + shown(second));
}

void read_setting(Line& line, const std::string& keyword, OpsFile& file) {
  if (keyword == "target") {
    file.target = line.word("the target");
    if (!line.done()) line.fail("a target with spaces in its path needs double quotes");
  } else if (keyword == "flags") {
    while (!line.done()) file.flags.push_back(line.word("a flag"));
  } else if (keyword == "sources") {
    while (!line.done()) file.sources.push_back(line.word("a file"));
  } else if (keyword == "test") {
    file.test = line.word("the test's name");
  } else if (keyword == "steps") {
    file.conditions.plain_steps = read_either(line, "synchronising", "all");
  } else if (keyword == "patience") {
    file.conditions.patience = line.number("the patience", 1, kMaxTestSteps);
  } else if (keyword == "weaken") {
    file.weakening = read_weakening(line);
  } else if (keyword == "profile") {
    file.profile = lower_case(line.word("the profile"));
    if (file.profile != "full" && file.profile != "memory" && file.profile != "race") {
      line.fail("expected `full`, `memory` or `race`");
    }
  } else if (keyword == "finding") {
    file.finding = lower_case(line.word("the kind of finding"));
  } else if (keyword == "seed") {
    file.seed = line.number("the seed", 0, std::numeric_limits<std::uint64_t>::max());
  } else if (keyword == "runs") {
    file.runs = line.number("the number of runs", 1, kMaxRepeats);
  } else if (keyword == "switching") {
    file.conditions.real_threads = read_either(line, "fibers", "threads");
  } else if (keyword == "memory") {
    file.conditions.weak_memory = read_either(line, "sequential", "weak");
  } else if (keyword == "heap") {
    file.conditions.reuses_heap = read_either(line, "fresh", "reused");
  } else if (keyword == "layout") {
    file.conditions.layout = line.number("the layout", 0, kAny32);
  } else if (keyword == "minute") {
    file.conditions.minute = line.number("the minute", 0, kMaxMinute);
  } else if (line.sees("=") || keyword.find('(') != std::string::npos || line.sees("(") ||
             !ops_named(keyword).empty()) {
    line.fail("an operation belongs under `setup:`, `thread N:` or `script N:`");
  } else {
    line.fail(
        "unknown setting " + shown(keyword) +
        suggestion(keyword, {"target",    "flags",  "profile", "finding",  "seed",      "runs",
                             "switching", "memory", "heap",    "layout",   "minute",    "weaken",
                             "sources",   "test",   "steps",   "patience", "operation", "setup",
                             "thread",    "script", "drain",   "schedule"}));
  }
  line.expect_end();
}

ThreadName read_thread(Line& line, const OpsFile& file) {
  line.expect("thread");
  const std::string& word = line.word("the thread");
  const std::optional<ThreadName> name = parse_name(word, !file.test.empty());
  if (!name) line.fail(shown(word) + " is not a thread, such as 2 or 1.2");
  return *name;
}

void read_next_thread(Line& line, const OpsFile& file, Decision& decision) {
  const ThreadName next = read_thread(line, file);
  if (!next.is_spawned() && next.root > file.program.threads) {
    line.fail("there is no thread " + print_name(next));
  }
  decision.value = next.root;
  decision.path_of_next = next.path;
}

std::uint32_t read_leap(Line& line) {
  const std::string amount = line.word("the leap");
  for (std::uint32_t i = 0; i < kLeaps.size(); ++i) {
    if (amount == kLeaps[i].amount && line.accept(kLeaps[i].unit)) return i + 1;
  }
  line.fail("a leap is `250 ms`, `10 s` or `1 h`");
}

// A position past the end of a thread is no error: it is what editing the program leaves behind,
// and a replay then reports that it diverged there.
Decision read_decision(Line& line, const OpsFile& file) {
  Decision decision{.at = {0, Position::kEnd, 0}};
  line.expect("at");
  if (!line.accept("start")) {
    const ThreadName thread = read_thread(line, file);
    decision.at.thread = thread.root;
    decision.path = thread.path;
    if (thread.is_spawned() || !file.test.empty()) {
      decision.at.op = Position::kNoOp;
    } else if (!line.accept("end")) {
      line.expect("op");
      decision.at.op = line.number("the operation", 1, kMaxOps) - 1;
    }
    line.expect("step");
    decision.at.step = line.number("the step", 0, kAny32);
  }
  if (line.accept("run")) {
    read_next_thread(line, file, decision);
  } else if (line.accept("suspend")) {
    line.expect("for");
    decision.kind = Decision::Kind::Suspend;
    read_next_thread(line, file, decision);
  } else if (line.accept("read")) {
    line.expect("older");
    decision.kind = Decision::Kind::Stale;
    decision.value = line.number("the age", 1, kAny32);
  } else if (line.accept("fail")) {
    const bool allocation = read_either(line, "spuriously", "allocation");
    decision.kind = allocation ? Decision::Kind::BadAlloc : Decision::Kind::Fail;
    decision.value = 1;
  } else if (line.accept("wake")) {
    const bool spuriously = read_either(line, "waiter", "spuriously");
    decision.kind = spuriously ? Decision::Kind::Wake : Decision::Kind::Waiter;
    decision.value = spuriously ? 1 : line.number("the waiter", 2, kThreadSlots) - 1;
  } else if (line.accept("time")) {
    line.expect("out");
    decision.kind = Decision::Kind::Timeout;
    decision.value = 1;
  } else if (line.accept("leap")) {
    decision.kind = Decision::Kind::Leap;
    decision.value = read_leap(line);
  } else {
    line.fail("expected `run`, `suspend`, `read`, `fail`, `wake`, `time out` or `leap`");
  }
  line.expect_end();
  return decision;
}

class Sections {
 public:
  // Returns whether the line opens a section.
  bool open(Line& line) {
    if (line.sees("=", 1) || sees_call(line)) return false;
    if (line.accept("setup")) {
      enter(line, unnumbered_, kSetupKey);
    } else if (line.sees(":", 1) && line.accept("drain")) {
      enter(line, unnumbered_, kDrainKey);
    } else if (line.accept("schedule")) {
      enter(line, unnumbered_, kScheduleKey);
    } else if (line.accept("thread")) {
      enter(line, threads_, line.number("the thread", 1, kMaxThreads));
    } else if (line.accept("script")) {
      enter(line, scripts_, line.number("the script", 1, kMaxScripts));
    } else {
      return false;
    }
    return true;
  }

  bool any_open() const { return current_ != nullptr; }
  void add(Line line) { current_->lines.push_back(std::move(line)); }
  std::vector<Line>& schedule() { return unnumbered_[kScheduleKey].lines; }

  Program parse_program(const FileDeclarations& declarations) {
    std::vector<std::vector<Line>> blocks;
    blocks.push_back(std::move(unnumbered_[kSetupKey].lines));
    const std::vector<Line>& drain = unnumbered_[kDrainKey].lines;
    blocks[kSetup].insert(blocks[kSetup].end(), drain.begin(), drain.end());
    // A thread that is left out is empty, so that one can be deleted from a file as it stands.
    for (auto& [number, section] : threads_) {
      blocks.resize(number);
      blocks.push_back(std::move(section.lines));
    }
    const auto threads = static_cast<std::uint32_t>(blocks.size() - 1);
    for (auto& [number, section] : scripts_) {
      blocks.resize(threads + number);
      blocks.push_back(std::move(section.lines));
    }
    return parse_blocks({std::move(blocks), threads, drain.size()}, declarations);
  }

 private:
  struct Section {
    std::size_t opened_at = 0;
    std::vector<Line> lines;
  };
  using Numbered = std::map<std::size_t, Section>;
  static constexpr std::size_t kSetupKey = 0;
  static constexpr std::size_t kScheduleKey = 1;
  static constexpr std::size_t kDrainKey = 2;

  void enter(Line& line, Numbered& sections, std::size_t key) {
    line.expect(":");
    line.expect_end();
    current_ = &sections[key];
    if (current_->opened_at != 0) {
      line.fail("this section is already at line " + std::to_string(current_->opened_at));
    }
    current_->opened_at = line.number();
  }

  Numbered unnumbered_, threads_, scripts_;
  Section* current_ = nullptr;
};

}  // namespace

OpsFile parse_ops(std::string_view text) {
  std::vector<Line> lines = split_lines(text);
  if (lines.empty()) throw ParseError(1, "the file is empty; it should start with " + first_line());

  OpsFile file{.version = read_version(lines[0])};
  Sections sections;
  std::set<std::string> settings;
  FileDeclarations declarations;
  for (Line& line : std::span(lines).subspan(1)) {
    if (sections.open(line)) continue;
    if (sections.any_open()) {
      sections.add(std::move(line));
      continue;
    }
    if (line.accept("operation")) {
      add_declaration(line, declarations);
      continue;
    }
    const std::string keyword = lower_case(line.word("a setting"));
    read_setting(line, keyword, file);
    if (keyword != "flags" && keyword != "sources" && !settings.insert(keyword).second) {
      line.fail(shown(keyword) + " is given twice");
    }
  }
  file.program = sections.parse_program(declarations);
  if (!file.test.empty() && (file.program.threads != 0 || file.program.size() != 0)) {
    throw ParseError(lines[0].number(), "a file with a `test` has a schedule, and no program");
  }
  for (Line& line : sections.schedule()) {
    if (file.schedule.size() == kMaxDecisions) {
      line.fail("a schedule has at most " + std::to_string(kMaxDecisions) + " lines");
    }
    file.schedule.push_back(read_decision(line, file));
    if (file.schedule.back().is_weak() && !file.conditions.weak_memory) {
      line.fail("this line needs the setting `memory weak`");
    }
  }
  return file;
}

}  // namespace refrace
