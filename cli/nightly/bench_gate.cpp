#include "cli/nightly/bench_gate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/bench/baseline.hpp"
#include "cli/campaign/record_json.hpp"
#include "cli/campaign/regressions.hpp"
#include "cli/nightly/budget.hpp"

namespace refrace {
namespace {

// In a process of its own, since it runs the target with no supervision.
Finished run_bench(const TargetRecord& target, const Arguments& options,
                   const Arguments& compiler_arguments) {
  constexpr double kMostMinutes = 20;
  constexpr std::size_t kMostOutput = std::size_t{16} << 20;
  constexpr std::size_t kMostErrors = 4000;
  const MemoryFile out;
  const MemoryFile err;
  Launch launch{
      .arguments = {installation() / "bin/refrace", "bench", target.given, "--json"},
      .descriptors = {{STDOUT_FILENO, out.descriptor()}, {STDERR_FILENO, err.descriptor()}}};
  launch.arguments.insert(launch.arguments.end(), options.begin(), options.end());
  if (!compiler_arguments.empty()) launch.arguments.emplace_back("--");
  launch.arguments.insert(launch.arguments.end(), compiler_arguments.begin(),
                          compiler_arguments.end());
  Process process(launch);
  for (const Stopwatch clock; process.running();) {
    if (interrupted()) throw Interrupted();
    if (clock.seconds() > 60 * kMostMinutes) {
      throw NoVerdict(fmt::format("its benchmarks did not end in {} minutes", kMostMinutes));
    }
    show_progress(fmt::format("{}: benchmarks, {:.0f} s", target.name, clock.seconds()));
    err.keep_tail(kMostErrors);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return {process.wait(), out.tail(kMostOutput), err.tail(kMostErrors)};
}

bool was_measured(const std::vector<Run>& runs, const std::string& name) {
  return std::ranges::any_of(runs, [&](const Run& run) {
    const auto target = std::ranges::find(run.targets, name, &TargetRecord::name);
    return target != run.targets.end() && !target->measurements.empty();
  });
}

void lower(bench::Results& baseline, const BenchChange& gain) {
  for (bench::Measurement& each : baseline.measurements) {
    for (const auto& [name, member] : bench::kCountFields) {
      if (each.operation == gain.operation && name == gain.measure)
        each.counts.*member = gain.after;
    }
  }
}

}  // namespace

BenchGate::BenchGate(const Outset& outset, NightTarget& night_target, const Baseline* baseline,
                     bool wants_new_baseline, const Arguments& compiler_arguments)
    : outset_(outset),
      tracker_(night_target.tracker()),
      target_(night_target.record()),
      starts_anew_(wants_new_baseline ||
                   (baseline == nullptr && !was_measured(outset.past, target_.name))) {
  try {
    measure(starts_anew_ ? nullptr : baseline, compiler_arguments);
    if (night_target.built().has_been_edited()) {
      throw NoVerdict(
          "it was edited before its benchmarks had run, so they may be another build's");
    }
  } catch (const NoVerdict&) {
    failure_ = std::current_exception();
  } catch (const UsageError&) {
    failure_ = std::current_exception();
  }
}

void BenchGate::measure(const Baseline* baseline, const Arguments& compiler_arguments) {
  const fs::path scratch = outset_.folder.scratch("bench");
  Arguments options = {"--save", scratch / "tonight.json"};
  if (baseline != nullptr) {
    outset_.folder.write(scratch / "baseline.json", baseline->text, Outlasts::OurEnd);
    options.insert(options.end(), {"--against", scratch / "baseline.json"});
  }
  const Finished run = run_bench(target_, options, compiler_arguments);
  const std::string failure = "its benchmarks failed; --no-bench leaves them out";
  if (run.status == kBadUsage) {
    throw UsageError(failure + ", and --new-baseline replaces the baseline:\n" + run.err);
  }
  if (run.status > kFound || !Json::accept(run.out)) throw NoVerdict(failure + ":\n" + run.err);
  read(run.out);
  tonight_ = bench::read_baseline(scratch / "tonight.json");
  if (baseline != nullptr) baseline_ = bench::read_baseline(scratch / "baseline.json");
}

void BenchGate::read(const std::string& output) {
  const Json json = Json::parse(output);
  const auto read_list = [&](const char* key, auto& list) {
    json.at(key).get_to(list);
    // The campaign may know it by another name.
    for (auto& item : list) item.target = target_.name;
  };
  read_list("measurements", measurements_);
  read_list("regressions", rises_);
  read_list("improvements", falls_);
  for (const Json& note : json.at("notes")) target_.notes.push_back(note);
}

void BenchGate::conclude() {
  try {
    if (failure_) std::rethrow_exception(failure_);
  } catch (const NoVerdict& error) {
    // A bug that came with that may well be the cause, and has been reported or accepted.
    if (!came_with_a_finding(last_gated(outset_.past, target_.name, outset_.night.night),
                             outset_.night.night)) {
      throw;
    }
    target_.notes.emplace_back(error.what());
    return;
  }
  if (starts_anew_) save_baseline(tonight_);
  // Even with no baseline: for the charts, and so that the runs always show that there was one.
  target_.measurements = measurements_;
  if (starts_anew_) {
    target_.gate = Gate::NewBaseline;
    target_.notes.emplace_back("tonight's costs are the new baseline, and were compared with none");
    // Those that still failed are given up, not fixed.
    if (const auto last = last_gated(outset_.past, target_.name, outset_.night.night)) {
      std::ranges::remove_copy_if(last->target->regressions,
                                  std::back_inserter(target_.regressions),
                                  &TrackedRegression::fails);
    }
  } else if (baseline_) {
    compare();
  } else {
    // Tonight's costs may be a regression, so they must not take its place.
    throw NoVerdict(
        fmt::format("its baseline is lost or damaged. Restore {}, or give --new-baseline",
                    baseline_path(outset_.folder, target_.name).string()));
  }
}

bool BenchGate::came_with_a_finding(const std::optional<PastNight>& before, Night night) const {
  return tracker_.has_failure_of(before ? before->run->night + 1 : 0, night);
}

void BenchGate::compare() {
  const std::optional<PastNight> last = last_gated(outset_.past, target_.name, outset_.night.night);
  target_.gate = Gate::Compared;
  target_.regressions = track_regressions(last, rises_, outset_.night);
  sort_gains(last);
  bench::Results baseline = baseline_.value();
  const bool had_gaps = bench::fill_gaps(baseline, tonight_);
  for (const BenchChange& gain : target_.gains) lower(baseline, gain);
  if (had_gaps) {
    target_.notes.emplace_back(
        "the baseline now has the counts that could not be compared tonight");
  }
  if (had_gaps || !target_.gains.empty()) save_baseline(baseline);
}

// Undoing a mistake must not fail the gate. So a count that was bought with another count of its
// operation, or with a bug, is not kept while that stands.
void BenchGate::sort_gains(const std::optional<PastNight>& last) {
  for (const BenchChange& fall : in_telling_order(falls_)) {
    if (std::ranges::count(rises_, fall.operation, &BenchChange::operation) != 0) continue;
    Night fell_on = outset_.night.night;
    std::optional<PastNight> before = last;
    while (before && same_count(before->target->doubtful_gains, fall) != nullptr) {
      fell_on = before->run->night;
      before = last_gated(outset_.past, target_.name, fell_on);
    }
    (came_with_a_finding(before, fell_on) ? target_.doubtful_gains : target_.gains).push_back(fall);
  }
  if (target_.doubtful_gains.empty()) return;
  const BenchChange& lead = target_.doubtful_gains.front();
  target_.notes.push_back(
      fmt::format("{}: {}. That came with a finding, so it is no gain until that is fixed",
                  lead.operation, print_change(lead)));
}

void BenchGate::save_baseline(const bench::Results& results) const {
  save(outset_.folder, Baseline{target_.name, outset_.night.night, bench::print_baseline(results)});
}

}  // namespace refrace
