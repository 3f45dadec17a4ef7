#include "cli/bench/comparison.hpp"

#include <fmt/format.h>

#include "cli/bench/statistics.hpp"

namespace refrace::bench {
namespace {

// Where code happens to lie moves its time by a few per cent, or by a cycle or two.
bool is_surely_slower(double least_ratio, double nanoseconds_more) {
  return least_ratio > 1.1 && nanoseconds_more >= 1;
}

std::string benchmark_library(const Build& build) {
  const auto found = std::ranges::find_if(
      build.libraries, [](const std::string& name) { return name.starts_with("libbenchmark"); });
  return found != build.libraries.end() ? *found : "";
}

class Comparer {
 public:
  Comparer(const Results& before, const Results& after, Timing timing)
      : before_(before), after_(after), timing_(timing) {}

  Comparison run() && {
    for (const auto& [target, build] : after_.builds) {
      const auto old = before_.builds.find(target);
      if (old == before_.builds.end()) {
        result_.notes.push_back(target + " has nothing to be compared with");
      } else {
        compare_target(target, old->second, build);
      }
    }
    for (const auto& [target, build] : before_.builds) {
      if (!after_.builds.contains(target)) result_.notes.push_back(target + " was not run");
    }
    return std::move(result_);
  }

 private:
  void note(const std::string& target, const std::string& text) {
    result_.notes.push_back(target + ": " + text);
  }

  void compare_target(const std::string& target, const Build& then, const Build& now) {
    const bool same_compiler = then.compiler == now.compiler;
    if (!same_compiler) {
      note(target, "instructions were not compared: the baseline's compiler was " + then.compiler);
    }
    const bool same_clock =
        before_.machine == after_.machine && benchmark_library(then) == benchmark_library(now);
    if (!same_clock) {
      note(target,
           "times were not compared: the baseline is from another machine or version of Google "
           "Benchmark");
    }
    for (const std::string& library : then.libraries) {
      if (std::ranges::count(now.libraries, library) == 0) {
        note(target, "the baseline had " + library + ", which this build has not");
      }
    }
    for (const Measurement& old : before_.measurements) {
      if (old.target != target) continue;
      const Measurement* fresh = after_.find(target, old.operation);
      if (fresh == nullptr) {
        result_.regressions.push_back({target, old.operation, kMissing, 1, 0});
        continue;
      }
      ++result_.compared;
      compare_counts(old, *fresh, same_compiler);
      if (same_clock) compare_times(old, *fresh);
    }
    for (const Measurement& fresh : after_.measurements) {
      if (fresh.target == target && before_.find(target, fresh.operation) == nullptr) {
        note(target, fresh.operation + " is new");
      }
    }
  }

  void compare_counts(const Measurement& old, const Measurement& fresh, bool same_compiler) {
    for (const auto& [name, member] : kCountFields) {
      if (member == &Counts::instructions && !same_compiler) continue;
      const Change change{old.target, old.operation, name, old.counts.*member,
                          fresh.counts.*member};
      if (is_rise(name, change.before, change.after)) result_.regressions.push_back(change);
      if (is_rise(name, change.after, change.before)) result_.improvements.push_back(change);
    }
  }

  void compare_times(const Measurement& old, const Measurement& fresh) {
    const std::size_t ways = before_.threads == after_.threads ? kWays.size() : 1;
    for (std::size_t way = 0; way < ways; ++way) {
      const auto then = median(old.times[way]);
      const auto now = median(fresh.times[way]);
      if (!then || !now) continue;
      Change change{old.target, old.operation, kWays[way].field, *then, *now};
      if (timing_ == Timing::Interleaved) {
        change.ratio = median_interval(ratios(old.times[way], fresh.times[way]));
      }
      result_.times.push_back(change);
      if (!change.ratio) continue;
      if (is_surely_slower(change.ratio->low, *now - *then)) result_.regressions.push_back(change);
      if (is_surely_slower(1 / change.ratio->high, *then - *now)) {
        result_.improvements.push_back(change);
      }
    }
  }

  static std::vector<double> ratios(const Times& then, const Times& now) {
    std::vector<double> all;
    for (const auto& [round, time] : now) {
      if (then.contains(round)) all.push_back(time / then.at(round));
    }
    return all;
  }

  const Results& before_;
  const Results& after_;
  Timing timing_;
  Comparison result_;
};

}  // namespace

bool is_rise(std::string_view measure, double before, double after) {
  // An edit elsewhere can cost a spilled register or a longer probe of a hash table.
  if (measure == "instructions") return after > before * 1.04 && after - before >= 0.5;
  if (measure == "bytes") return after - before >= 1;
  // One in 20 operations. Below that, it is a table that grows now and then.
  return after - before >= 0.05;
}

Comparison compare(const Results& before, const Results& after, Timing timing) {
  return Comparer(before, after, timing).run();
}

}  // namespace refrace::bench
