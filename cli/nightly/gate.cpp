#include "cli/nightly/gate.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "cli/errors.hpp"
#include "cli/nightly/budget.hpp"
#include "cli/terminal.hpp"

namespace refrace {
namespace {

// In a process of its own, since it runs the target with no supervision.
Finished bench(const TargetRecord& target, const Arguments& options,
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

void take_results(const Finished& run, TargetRecord& target) {
  if (run.status <= kFound && read_bench_output(run.out, target)) return;
  throw NoVerdict("its benchmarks failed; --no-bench leaves them out:\n" + run.err);
}

}  // namespace

void run_gate(Contender& contender, Folder& folder, const Baseline* baseline, Night night,
              const Arguments& compiler_arguments) {
  TargetRecord& target = contender.record();
  const fs::path file = folder.scratch("bench") / "baseline.json";
  std::string refusal;
  if (baseline != nullptr) {
    folder.write(file, baseline->text);
    const Finished run = bench(target, {"--against", file}, compiler_arguments);
    if (run.status != kBadUsage) return take_results(run, target);
    refusal = run.err;
    fs::remove(file);
  }
  take_results(bench(target, {"--save", file}, compiler_arguments), target);
  // Only now is it plain that the baseline was at fault: it is of another compiler, say.
  if (baseline != nullptr) {
    folder.set_aside(baseline_path(folder, target.name),
                     refusal.substr(0, refusal.find_last_not_of('\n') + 1));
  }
  save(folder, Baseline{target.name, night, read_file(file)});
  target.notes.emplace_back("tonight's costs are the new baseline, and were compared with none");
}

}  // namespace refrace
