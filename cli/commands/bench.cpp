#include <fmt/format.h>

#include <set>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "cli/base/terminal.hpp"
#include "cli/bench/baseline.hpp"
#include "cli/bench/comparison.hpp"
#include "cli/bench/measure.hpp"
#include "cli/bench/revision.hpp"
#include "cli/bench/tables.hpp"
#include "cli/search/options.hpp"
#include "cli/targets/namesakes.hpp"
#include "program/lines.hpp"
#include "program/suggest.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace::bench {
namespace {

using Text = const std::string&;

fs::path parse_file(Text text) {
  if (text.empty()) throw UsageError("give a file's name");
  if (fs::is_directory(text)) throw UsageError(text + " is a folder");
  return text;
}

// The cache knows a compiler by its file.
std::string parse_compiler(Text text) {
  const fs::path program = find_program(text);
  if (!fs::is_regular_file(program)) throw UsageError("there is no compiler " + shown(text));
  return fs::absolute(program);
}

std::vector<std::string> default_targets() {
  std::vector<std::string> names;
  for (const Target& target : user_targets(".")) names.push_back(target.name);
  if (!names.empty()) return names;
  return {"runtime-lockfree", "runtime-spinlock", "std-shared-ptr", "std-atomic-shared-ptr"};
}

class Bench final : public Command {
 public:
  About about() const override {
    return {"bench", "Time and count each operation of some targets; catch a slowdown",
            "refrace bench my_ptr.cpp std-shared-ptr\n"
            "  refrace bench my_ptr.cpp --against baseline.json -- -Iinclude"};
  }

  void declare(OptionSet& options) override {
    options.values("TARGET", "",
                   "Names or adapters (default: your refrace.json's, or the runtime and libstdc++)",
                   [this](Text text) { targets_.push_back(text); });
    options.value("--save", "FILE", "Store the results as a baseline",
                  [this](Text text) { save_ = parse_file(text); });
    options.value("--against", "FILE", "Exit 1 if a count is higher than in this baseline",
                  [this](Text text) { against_ = parse_file(text); });
    options.value("--against-rev", "GIT_REV",
                  "Build that revision too, and compare both counts and times",
                  [this](Text text) { revision_ = text; });
    options.value("--cxx", "COMPILER", "Build the targets with this compiler (default: our clang)",
                  [this](Text text) { compiler_ = parse_compiler(text); });
    options.value("--only", "OP,...", "Measure only these operations",
                  [this](Text text) { only_ = split_list(text); });
    options.value("--rounds", "N",
                  "Rounds of timing; 0 only counts (default: 5, or 15 with a revision)",
                  [this](Text text) { rounds_ = parse_number(text, 0, 1000); });
    options.value("--threads", "N",
                  "Also time this many threads at once (default: 2, or 1 with --save or --against)",
                  [this](Text text) { threads_ = parse_number(text, 1, usable_cores()); });
    options.flag("--json", "Print one JSON object on standard output, and nothing else", json_);
  }

  int run(const Arguments& compiler_arguments) override {
    if (against_ && revision_) throw UsageError("give --against or --against-rev, not both");
    const Effort effort = chosen_effort();
    std::optional<Results> before;
    if (against_) before = read_baseline(*against_);
    const std::optional<Results> overwritten = read_overwritten();
    const auto sides = build(compiler_arguments, before ? before : overwritten);
    if (before) require_overlap(*before, sides[0]);
    require_known(effort.only, sides, before);

    const std::vector<Results> results = measure(sides, effort);
    if (revision_) before = results[1];
    Comparison comparison;
    if (before) {
      std::erase_if(before->measurements,
                    [&](const Measurement& each) { return !effort.covers(each.operation); });
      restate_atomics(*before, results[0]);
      comparison = compare(*before, results[0], revision_ ? Timing::Interleaved : Timing::Apart);
      comparison.against = revision_ ? *revision_ : against_->string();
      if (comparison.compared == 0 && comparison.regressions.empty()) {
        throw UsageError(comparison.against + " has none of these operations");
      }
    }
    note_gaps(results[0], comparison, effort);
    if (save_) save(results[0], comparison, overwritten, effort);
    comparison.notes.insert(comparison.notes.end(), notes_.begin(), notes_.end());
    print(results[0], comparison);
    return comparison.regressions.empty() ? kNothingFound : kFound;
  }

 private:
  Effort chosen_effort() const {
    const bool is_gate = !revision_ && (save_ || against_);
    return {static_cast<int>(rounds_.value_or(revision_ ? 15 : 5)),
            static_cast<unsigned>(threads_.value_or(is_gate ? 1 : std::min(2U, usable_cores()))),
            only_};
  }

  // What --save would write over. A run of every operation may replace a file that is no baseline.
  std::optional<Results> read_overwritten() const {
    if (!save_ || !fs::is_regular_file(*save_) || fs::is_empty(*save_)) return std::nullopt;
    try {
      return read_baseline(*save_);
    } catch (const UsageError& error) {
      if (only_.empty()) return std::nullopt;
      throw UsageError(fmt::format("--only would save into {}", error.what()));
    }
  }

  std::vector<Target> find_targets(const Arguments& compiler_arguments) const {
    std::vector<Target> targets;
    std::set<std::string> references;
    for (Text given : targets_.empty() ? default_targets() : targets_) {
      const Target target = find_target(given, compiler_arguments, ".");
      if (references.insert(reference_to(target, ".")).second) targets.push_back(target);
    }
    return targets;
  }

  // The working tree's targets, and then the revision's.
  std::vector<std::vector<Entrant>> build(const Arguments& compiler_arguments,
                                          const std::optional<Results>& baseline) {
    const std::vector<Target> targets = find_targets(compiler_arguments);
    std::vector<std::vector<Entrant>> sides(revision_ ? 2 : 1);
    std::multiset<std::string> own_names;
    for (const Target& target : targets) {
      if (revision_) {
        sides[1].push_back({"", build_revision(for_bench(target), *revision_, compiler_, notes_)});
      }
      sides[0].push_back({"", Executables(for_bench(target), compiler_)});
      own_names.insert(sides[0].back().executables.name());
    }
    for (std::size_t i = 0; i < targets.size(); ++i) {
      const std::string own = sides[0][i].executables.name();
      const std::string qualified = qualified_name(own, targets[i]);
      const bool is_shared =
          own_names.count(own) > 1 || (baseline && baseline->builds.contains(qualified));
      for (std::vector<Entrant>& side : sides) side[i].name = is_shared ? qualified : own;
    }
    return sides;
  }

  void require_overlap(const Results& baseline, const std::vector<Entrant>& entrants) const {
    std::vector<std::string> names;
    for (const auto& [name, build] : baseline.builds) {
      if (std::ranges::count(entrants, name, &Entrant::name) != 0) return;
      names.push_back(shown(name));
    }
    throw UsageError(fmt::format("{} has no target {}, only {}", against_->string(),
                                 shown(entrants[0].name), fmt::join(names, ", ")));
  }

  static void require_known(const std::vector<std::string>& wanted,
                            const std::vector<std::vector<Entrant>>& sides,
                            const std::optional<Results>& baseline) {
    std::vector<std::string> known;
    for (const std::vector<Entrant>& side : sides) {
      for (const Entrant& entrant : side) {
        std::ranges::copy(entrant.executables.operations(), std::back_inserter(known));
      }
    }
    if (baseline) {
      std::ranges::transform(baseline->measurements, std::back_inserter(known),
                             &Measurement::operation);
    }
    for (Text name : wanted) {
      if (std::ranges::count(known, name) != 0) continue;
      throw UsageError("--only: no target has " + shown(name) + suggestion(name, known));
    }
  }

  void note_gaps(const Results& results, const Comparison& comparison, const Effort& effort) {
    const auto never_together = std::ranges::count_if(
        results.measurements, [](const Measurement& each) { return each.times[1].empty(); });
    if (effort.threads > 1 && effort.rounds > 0 && never_together > 0) {
      notes_.push_back(
          fmt::format("no time on threads for {}: the machine was too busy to run the threads "
                      "side by side",
                      counted(never_together, "operation")));
    }
    const auto undecided =
        std::ranges::count_if(comparison.times, [](const Change& time) { return !time.ratio; });
    if (revision_ && undecided > 0) {
      notes_.push_back(fmt::format(
          "{} decided nothing: an interval takes 8 undisturbed rounds; try more --rounds",
          counted(undecided, "time")));
    }
  }

  void save(const Results& results, const Comparison& comparison,
            const std::optional<Results>& overwritten, const Effort& effort) {
    std::error_code not_there;
    // Else running the gate again would pass.
    if (against_ && !comparison.regressions.empty() &&
        fs::equivalent(*against_, *save_, not_there)) {
      notes_.push_back(save_->string() +
                       " was left as it is; to accept the change, give --save alone");
      return;
    }
    const Results all = overwritten ? replace_measured(*overwritten, results, effort) : results;
    write_baseline(*save_, all);
    if (const std::size_t kept = all.measurements.size() - results.measurements.size(); kept != 0) {
      notes_.push_back(fmt::format("{} keeps {} that this run did not take", save_->string(),
                                   counted(kept, "measurement")));
    }
  }

  void print(const Results& results, const Comparison& comparison) const {
    if (json_) return print_result_text(results_json(results, comparison));
    print_result_text(print_results(results));
    if (against_ || revision_) {
      print_report(print_comparison(comparison),
                   comparison.regressions.empty() ? Tone::Good : Tone::Bad);
    }
    for (Text note : comparison.notes) print_result_text(wrapped(note, "note: "));
  }

  std::vector<std::string> targets_;
  std::optional<fs::path> save_;
  std::optional<fs::path> against_;
  std::optional<std::string> revision_;
  std::string compiler_;
  std::vector<std::string> only_;
  std::optional<std::uint64_t> rounds_;
  std::optional<std::uint64_t> threads_;
  bool json_ = false;
  std::vector<std::string> notes_;
};

const Registered<Bench> kBench;

}  // namespace
}  // namespace refrace::bench
