#include "cli/nightly/bench_gate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/bench/baseline.hpp"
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

}  // namespace

void BenchGate::bench(const Arguments& options) {
  const Finished run = run_bench(target_, options, compiler_arguments_);
  if (run.status <= kFound && read_bench_output(run.out, target_)) return;
  const std::string failure = "its benchmarks failed; --no-bench leaves them out";
  if (run.status != kBadUsage) throw NoVerdict(failure + ":\n" + run.err);
  throw UsageError(failure + ", and --new-baseline replaces the baseline:\n" + run.err);
}

void BenchGate::compare(const Baseline& baseline) {
  const fs::path scratch = folder_.scratch("bench");
  const fs::path stored = scratch / "baseline.json";
  const fs::path tonight = scratch / "tonight.json";
  folder_.write(stored, baseline.text);
  bench({"--against", stored, "--save", tonight});
  bench::Results results = bench::read_baseline(stored);
  if (!bench::fill_gaps(results, bench::read_baseline(tonight))) return;
  bench::write_baseline(stored, results);
  save(folder_, Baseline{target_.name, night_, read_file(stored)});
  target_.notes.emplace_back("the baseline now has the counts that could not be compared tonight");
}

void BenchGate::save_new_baseline() {
  const fs::path file = folder_.scratch("bench") / "baseline.json";
  bench({"--save", file});
  save(folder_, Baseline{target_.name, night_, read_file(file)});
  target_.notes.emplace_back("tonight's costs are the new baseline, and were compared with none");
}

void BenchGate::report_lost_baseline() {
  set_problem(target_,
              fmt::format("its baseline is lost or damaged. Restore {}, or give --new-baseline",
                          baseline_path(folder_, target_.name).string()));
  // For the charts, and so that the runs that are kept always show that there was a baseline.
  bench({});
}

}  // namespace refrace
