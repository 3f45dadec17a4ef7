// Executions a second: of scenario.ops under `refrace check`, of a real search,
// and of a test under `refrace test` and natively.
#include <fmt/format.h>
#include <sched.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "sheet.hpp"
#include "subprocess.hpp"
#include "text/layout.hpp"

namespace refrace::ratios {
namespace {

constexpr int kRounds = 7;

// While it lives, what we start runs on the core that we are on.
class OneCore {
 public:
  OneCore() {
    sched_getaffinity(0, sizeof all_, &all_);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    sched_setaffinity(0, sizeof one, &one);
  }
  OneCore(const OneCore&) = delete;
  OneCore& operator=(const OneCore&) = delete;
  ~OneCore() { sched_setaffinity(0, sizeof all_, &all_); }

 private:
  cpu_set_t all_{};
};

struct Sample {
  double executions;
  double seconds;  // of the search alone
  double processor_seconds;
};

struct Search {
  std::string profile;
  bool fibers = true;
  int jobs = 1;

  Sample run(const std::string& limit, const std::string& amount) const {
    std::map<std::string, std::string> environment;
    if (!fibers) environment["REFRACE_NO_FIBERS"] = "1";
    const double before = children_seconds();
    const auto summary = ask_refrace(
        {"check", "std-shared-ptr", "--programs", kHere / "scenario.ops", "--profile", profile,
         "--jobs", std::to_string(jobs), "--out", installation() / "bench/findings", limit, amount},
        environment);
    return {summary.at("executions"), summary.at("seconds"), children_seconds() - before};
  }

  // Less the processor time of starting up.
  Sample sample() const {
    run("--executions", "1");  // may have to compile
    const double start_up = run("--executions", "1").processor_seconds;
    Sample sample = run("--time", "1");
    sample.processor_seconds -= start_up;
    return sample;
  }

  double rate_on_one_core() const {
    const Sample taken = sample();
    return taken.executions / taken.processor_seconds;
  }
};

// The median of each, from rounds in which they take turns.
std::vector<double> interleaved(const std::vector<std::function<double()>>& rivals) {
  std::vector<std::vector<double>> samples(rivals.size());
  for (int round = 0; round < kRounds; ++round) {
    for (std::size_t i = 0; i < rivals.size(); ++i) samples[i].push_back(rivals[i]());
  }
  std::vector<double> medians;
  for (std::vector<double>& each : samples) {
    std::ranges::sort(each);
    medians.push_back(each[kRounds / 2]);
  }
  return medians;
}

// A whole `refrace check` with its default options and time: generated programs, in the full
// profile.
double real_check_rate(const std::string& target) {
  const auto run = [&](std::vector<std::string> limit) {
    limit.insert(limit.begin(), {"check", target, "--jobs", "1", "--seed", "1", "--out",
                                 installation() / "bench/findings"});
    const double before = children_seconds();
    const auto summary = ask_refrace(limit);
    return Sample{summary.at("executions"), summary.at("seconds"), children_seconds() - before};
  };
  run({"--executions", "100"});  // may have to compile
  const double start_up = run({"--executions", "100"}).processor_seconds;
  const Sample whole = run({});
  return whole.executions / (whole.processor_seconds - start_up);
}

void add_one_core(Sheet& sheet) {
  const OneCore pinned;
  const auto rate_of = [](const char* profile, bool fibers) {
    return [=] { return Search{profile, fibers}.rate_on_one_core(); };
  };
  const std::vector<double> rates = interleaved({rate_of("race", true), rate_of("full", true),
                                                 rate_of("race", false), rate_of("full", false)});
  const auto add = [&](const char* name, double rate) {
    sheet.figures.push_back({name, with_commas(std::llround(rate)) + " /s"});
  };
  add("one program, race profile", rates[0]);
  add("one program, full profile", rates[1]);
  add("race profile on real threads alone", rates[2]);
  add("full profile on real threads alone", rates[3]);

  std::map<std::string, double> real_rates;
  for (const std::string target : {"std-shared-ptr", "runtime-lockfree", "boost-lockfree-queue"}) {
    const double rate = real_rates[target] = real_check_rate(target);
    sheet.figures.push_back({"a real check of " + target,
                             fmt::format("{} /s, {:.2f} of the one program's",
                                         with_commas(std::llround(rate)), rate / rates[1])});
  }
  sheet.ratios.push_back({"real check: Boost's queue / std-shared-ptr",
                          real_rates["boost-lockfree-queue"], real_rates["std-shared-ptr"], "/s",
                          Bound::AtLeast, 0.5});
}

void add_test(Sheet& sheet) {
  const OneCore pinned;
  const auto scheduled = [] {
    const auto run = [](const char* executions) {
      const double before = children_seconds();
      ask_refrace({"test", kHere / "three_threads.cpp", "--jobs", "1", "--executions", executions,
                   "--out", installation() / "bench/findings"});
      return children_seconds() - before;
    };
    run("1");  // may have to compile
    const double start_up = run("1");
    return 20'000 / (run("20001") - start_up);
  };
  const auto native = [] {
    constexpr int kForks = 200;
    const double before = children_seconds();
    output_of({.arguments = {REFRACE_FORK_LOOP, std::to_string(kForks)}});
    return kForks / (children_seconds() - before);
  };
  const std::vector<double> rates = interleaved({scheduled, native});
  sheet.ratios.push_back(
      {"refrace test / forks under ThreadSanitizer", rates[0], rates[1], "/s", Bound::AtLeast, 5});
}

// By the clock, so other work on the machine lowers it. The cores that it got say whether any did.
void add_two_cores(Sheet& sheet) {
  Sample two{};
  const std::vector<double> medians =
      interleaved({[] {
                     const Sample one = Search{"memory"}.sample();
                     return one.executions / one.seconds;
                   },
                   [&] {
                     two = Search{"memory", true, 2}.sample();
                     return two.executions / two.seconds;
                   },
                   [&] { return two.processor_seconds / two.seconds; }});
  sheet.ratios.push_back(
      {"check --jobs 2 / --jobs 1", medians[1], medians[0], "/s", Bound::AtLeast, 1.8});
  sheet.figures.push_back(
      {"cores that the machine gave to --jobs 2", fmt::format("{:.2f}", medians[2])});
}

}  // namespace

void measure_harness(Sheet& sheet) {
  add_one_core(sheet);
  add_test(sheet);
  add_two_cores(sheet);
}

}  // namespace refrace::ratios
