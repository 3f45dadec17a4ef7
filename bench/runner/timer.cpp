// The jobs of the optimised program, which has no hook in it:
//
//   list                      its name, what it was built with, and its operations
//   trace OPERATION...        runs each for callgrind to count
//   time OPERATION THREADS    samples of its time, in each way of running it
#include <benchmark/benchmark.h>
#include <gnu/libc-version.h>
#include <link.h>
#include <sched.h>
#include <sys/resource.h>
#include <valgrind/callgrind.h>

#include <atomic>
#include <chrono>
#include <filesystem>
#include <list>

#include "runner.hpp"

namespace refrace::bench {
namespace {

// Samples are short, so that on a busy machine many fit between two preemptions.
constexpr double kSampleSeconds = 0.0005;
constexpr int kSamples = 5;

void list() {
  dprintf(kAnswers, "name %s\ncompiler %s\n", suite().name, suite().compiler);
  dprintf(kAnswers, "library glibc %s\n", gnu_get_libc_version());
  // A shared library's version is in the name of its file.
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void*) {
        std::error_code not_a_file;
        const auto file = std::filesystem::canonical(info->dlpi_name, not_a_file);
        if (!not_a_file) dprintf(kAnswers, "library %s\n", file.filename().c_str());
        return 0;
      },
      nullptr);
  for (const Operation& operation : operations()) {
    dprintf(kAnswers, "operation %s\n", operation.name);
  }
}

void trace(const Operation& operation) {
  Scene scene(operation);
  scene.run(kCountedTimes);
  CALLGRIND_START_INSTRUMENTATION;
  CALLGRIND_TOGGLE_COLLECT;
  scene.run(kCountedTimes);
  CALLGRIND_TOGGLE_COLLECT;
  CALLGRIND_DUMP_STATS_AT(operation.name);
  dprintf(kAnswers, "%s %lu\n", operation.name, kCountedTimes);
}

// Prints the time of one operation, as one thread sees it, for each sample that means something.
class Sampler final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type != Run::RT_Iteration) continue;
      if (run.threads == 1) iterations = run.iterations;
      if (run.threads > 1 && run.counters.at("preemptions") > 0) continue;
      // Threads that contend may sleep, which is part of the cost. The library's own real time
      // changed its meaning for threads in version 1.9.
      const double seconds =
          run.threads == 1 ? run.cpu_accumulated_time : run.counters.at("seconds").value;
      dprintf(kAnswers, "%s %f\n", run.run_name.function_name.c_str(),
              seconds * 1e9 / static_cast<double>(run.iterations));
    }
  }

  benchmark::IterationCount iterations = 1;
};

std::vector<int> usable_cores() {
  cpu_set_t set;
  sched_getaffinity(0, sizeof set, &set);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

long preemptions() {
  rusage usage{};
  getrusage(RUSAGE_THREAD, &usage);
  return usage.ru_nivcsw;
}

// Threads that are timed together. A sample in which one lost its core shows less contention than
// there is, so it is marked.
class Team {
 public:
  explicit Team(int size) : size_(size) {}

  void time(benchmark::State& state, const std::function<void(std::uint64_t)>& run) {
    using Clock = std::chrono::steady_clock;
    while (state.KeepRunningBatch(state.max_iterations)) {
      meet();  // a thread may well lose its core while it waits here
      const long before = preemptions();
      meet();
      const Clock::time_point start = Clock::now();
      run(state.max_iterations);
      state.counters["seconds"] = std::chrono::duration<double>(Clock::now() - start).count();
      state.counters["preemptions"] = static_cast<double>(preemptions() - before);
    }
  }

  void take_core(int thread) const {
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cores_[thread % cores_.size()], &set);
    sched_setaffinity(0, sizeof set, &set);
  }

 private:
  // It spins, since a thread woken from sleep would start late. Relaxed: it orders no data.
  void meet() {
    const int all = (arrivals_.fetch_add(1, std::memory_order_relaxed) / size_ + 1) * size_;
    while (arrivals_.load(std::memory_order_relaxed) < all) {
    }
  }

  std::vector<int> cores_ = usable_cores();
  int size_;
  alignas(128) std::atomic<int> arrivals_ = 0;
};

void time(const Operation& operation, int threads) {
  Sampler sampler;
  const auto sample = [&](benchmark::internal::Benchmark* registered) {
    registered->Repetitions(kSamples);
    benchmark::RunSpecifiedBenchmarks(&sampler);
    benchmark::ClearRegisteredBenchmarks();
  };
  sample(benchmark::RegisterBenchmark("alone", [&](benchmark::State& state) {
           Scene scene(operation);
           while (state.KeepRunningBatch(state.max_iterations)) scene.run(state.max_iterations);
         })->MinTime(kSampleSeconds));
  if (threads == 1) return;

  Team team(threads);
  const auto sample_team = [&](const char* way, benchmark::IterationCount iterations,
                               const std::function<void(benchmark::State&)>& body) {
    const auto on_each_thread = [&](benchmark::State& state) {
      team.take_core(state.thread_index());
      // The first is the calling thread, which is set up already.
      if (state.thread_index() == 0) return body(state);
      in_thread([&] { body(state); });
    };
    sample(benchmark::RegisterBenchmark(way, on_each_thread)
               ->Threads(threads)
               ->Iterations(iterations));
  };
  sample_team("own", sampler.iterations, [&](benchmark::State& state) {
    Scene scene(operation);
    team.time(state, [&](std::uint64_t times) { scene.run(times); });
  });
  if (operation.share == nullptr || suite().confined) return;

  const Scene original(operation);
  std::list<Scene> copies(threads, original);
  // Contention makes an operation several times as slow.
  sample_team("shared", sampler.iterations / 4 + 1, [&](benchmark::State& state) {
    Scene& scene = *std::next(copies.begin(), state.thread_index());
    team.time(state, [&](std::uint64_t times) { scene.run(times); });
  });
}

}  // namespace

void do_job(const std::string& job, std::span<const std::string> arguments) {
  if (job == "list") return list();
  if (job == "time") return time(operation_named(arguments[0]), std::stoi(arguments[1]));
  for (const std::string& name : arguments) trace(operation_named(name));
}

}  // namespace refrace::bench
