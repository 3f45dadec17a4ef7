#include "cli/bench/executables.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cmath>
#include <sstream>
#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "cli/base/terminal.hpp"
#include "cli/bench/statistics.hpp"
#include "cli/targets/build.hpp"
#include "cli/targets/build_cache.hpp"
#include "cli/targets/library_build.hpp"
#include "program/lines.hpp"
#include "toolchain.hpp"

namespace refrace::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kAnswers = 210;
constexpr std::size_t kMostOutput = std::size_t{64} << 20;

Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Recipe recipe(const std::string& compiler, const Arguments& flags, const Arguments& runner) {
  Arguments common = {compiler, "-fdiagnostics-color=never", "-pthread"};
  // Another compiler has its own linker.
  if (compiler == toolchain::kCompiler) {
    common = common + Arguments{"-Qunused-arguments", "-fuse-ld=lld"};
  }
  return {Profile::Bench, common + instrumentation_flags(Profile::Bench) + flags + Arguments{"-g0"},
          [=](const Arguments& objects, const SortedArguments& given) {
            // Valgrind gives up on some debugging information. The runner needs libstdc++ even
            // where the target has another.
            return common + given.common + Arguments{"-Wl,--strip-debug", "-rdynamic"} + objects +
                   Arguments{"-Wl,--start-group"} + runner + given.link +
                   Arguments{"-Wl,--end-group", "-l:libstdc++.so.6", "-Wl,--as-needed", "-latomic"};
          }};
}

double per_operation(double total, double times, double steps_in_one) {
  return std::round(total / times * steps_in_one) / steps_in_one;
}

}  // namespace

std::string valgrind_version() {
  try {
    const std::string text = run_process({.arguments = {"valgrind", "--version"}}).out;
    return text.substr(0, text.find('\n'));
  } catch (const std::system_error&) {
    throw UsageError("counting instructions needs valgrind: install it");
  }
}

Executables::Executables(const Target& target, const std::string& compiler)
    : name_(display_name(target)), environment_(environment_of(target, Profile::Bench)) {
  const fs::path parts = installation() / "lib/refrace";
  const std::vector<fs::path> built = build_programs(
      target, {recipe(compiler.empty() ? toolchain::kCompiler : compiler, {},
                      {parts / "librefrace_bench_timer.a", toolchain::kBenchmarkLibrary}),
               // The pass's references are weak, and would take nothing from an archive.
               recipe(toolchain::kCompiler, {pass_flag(), "-w"},
                      {"-Wl,--undefined=refrace_atomic", parts / "librefrace_bench_counter.a"})});
  timer_ = built[0];
  counter_ = built[1];

  std::istringstream lines(run({timer_, "list"}, "starting"));
  for (std::string key, value; lines >> key && std::getline(lines.ignore(), value);) {
    if (key == "name" && target.name.empty()) name_ = value;
    if (key == "compiler") build_.compiler = value;
    if (key == "library") build_.libraries.push_back(value);
    if (key != "operation") continue;
    if (value.empty() || value.find_first_of(" \t,") != std::string::npos ||
        std::ranges::count(operations_, value) != 0) {
      throw UsageError(name_ + ": an operation needs a name of its own, in one word, not " +
                       shown(value));
    }
    operations_.push_back(value);
  }
}

std::set<fs::path> Executables::inputs() const {
  std::set<fs::path> files = files_behind(timer_);
  files.merge(files_behind(counter_));
  return files;
}

std::string Executables::run(const Arguments& command, const std::string& activity) const {
  constexpr auto kPatience = 120s;
  constexpr std::size_t kMostShown = 2000;
  const MemoryFile answers;
  const MemoryFile log;
  Process process({.arguments = command,
                   .environment = environment_,
                   // Google Benchmark takes each of its options from such a variable.
                   .unset_prefix = "BENCHMARK_",
                   .descriptors = {{kAnswers, answers.descriptor()},
                                   {STDOUT_FILENO, log.descriptor()},
                                   {STDERR_FILENO, log.descriptor()}}});
  const auto fail = [&](const std::string& how) {
    return NoVerdict(fmt::format("{} {} while {}; `refrace check` may say why\n{}", name_, how,
                                 activity, log.tail(kMostShown)));
  };
  const auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (process.running()) {
    if (interrupted()) throw Interrupted();
    if (std::chrono::steady_clock::now() > deadline) throw fail("hung");
    show_progress(name_ + ": " + activity);
    // Each time that we wake, a thread that is being timed may lose its core.
    std::this_thread::sleep_for(20ms);
  }
  if (const int status = process.wait(); status != 0) {
    throw fail(fmt::format("ended with status {}", status));
  }
  std::string answer = answers.tail(kMostOutput);
  if (answer.empty()) throw fail("ended early");
  return answer;
}

std::map<std::string, Executables::Instructions> Executables::trace(
    const Arguments& command) const {
  constexpr std::string_view kTrigger = "desc: Trigger: Client Request: ";
  constexpr std::string_view kTotals = "totals:";
  const MemoryFile profile;
  run(
      Arguments{
          "valgrind", "--command-line-only=yes", "--tool=callgrind", "--quiet", "--vgdb=no",
          "--instr-atstart=no", "--collect-atstart=no", "--collect-bus=yes", "--combine-dumps=yes",
          fmt::format("--callgrind-out-file=/proc/{}/fd/{}", getpid(), profile.descriptor())} +
          command,
      "counting instructions");
  std::map<std::string, Instructions> dumps;
  std::string name;
  std::istringstream lines(profile.tail(kMostOutput));
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(kTrigger)) name = line.substr(kTrigger.size());
    if (!line.starts_with(kTotals) || name.empty()) continue;
    Instructions& dump = dumps[std::exchange(name, "")];
    std::istringstream(line.substr(kTotals.size())) >> dump.all >> dump.locked;
  }
  return dumps;
}

// `atomics` is what the hooks saw, and the locked instructions of code that has none: a mutex, or a
// prebuilt library. Where each atomic takes a known number of locked instructions, those are the
// rest of them. Elsewhere it takes another run of callgrind, on the program with the hooks.
std::map<std::string, Counts> Executables::count(const std::vector<std::string>& operations) const {
  if (operations.empty()) return {};
  const auto optimised = trace(Arguments{timer_, "trace"} + operations);
  const auto cut_short = [&] { return NoVerdict(name_ + " ended while it was counted"); };
  std::optional<std::map<std::string, Instructions>> unhooked;

  std::map<std::string, Counts> all;
  const Arguments counting = Arguments{counter_, "count"} + operations;
  std::istringstream lines(run(counting, "counting atomics"));
  std::string name;
  for (double times = 0, locking = 0, other = 0, large = 0, irregular = 0, allocations = 0,
              bytes = 0;
       lines >> name >> times >> locking >> other >> large >> irregular >> allocations >> bytes;) {
    if (!optimised.contains(name)) throw cut_short();
    const auto [instructions, locked] = optimised.at(name);
    const double rough = other + std::max(locking, locked);
    double atomics = rough;
    if (irregular != 0) {
      if (!unhooked) unhooked = trace(counting);
      if (!unhooked->contains(name)) throw cut_short();
      atomics = locking + other + large + unhooked->at(name).locked;
    }
    all[name] = {per_operation(instructions, times, 10), per_operation(atomics, times, 100),
                 per_operation(locked, times, 100),      per_operation(allocations, times, 100),
                 per_operation(bytes, times, 10),        per_operation(rough, times, 100)};
  }
  if (all.size() != operations.size()) throw cut_short();
  return all;
}

void Executables::time(Measurement& measurement, unsigned threads, int round) const {
  std::istringstream lines(
      run({timer_, "time", measurement.operation, std::to_string(threads)},
          fmt::format("timing {}, round {}", measurement.operation, round + 1)));
  std::map<std::string, std::vector<double>> samples;
  std::string way;
  for (double time = 0; lines >> way >> time;) samples[way].push_back(time);
  for (std::size_t i = 0; i < kWays.size(); ++i) {
    if (samples.contains(kWays[i].name))
      measurement.times[i][round] = median(samples[kWays[i].name]);
  }
}

}  // namespace refrace::bench
