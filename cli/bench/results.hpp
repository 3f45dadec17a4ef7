// What a run of `refrace bench` measured, and what comparing it with an earlier one showed.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace refrace::bench {

// For one operation. They repeat from run to run, however busy the machine is.
struct Counts {
  double instructions = 0;
  double atomics = 0;
  double locked = 0;  // those of the instructions that take a cache line for themselves
  double allocations = 0;
  double bytes = 0;
  // `atomics` as the first baselines have it, with a wide one often twice. Those lack this.
  std::optional<double> rough_atomics = {};
};

struct CountField {
  const char* name;
  double Counts::* member;
};
inline constexpr CountField kCountFields[] = {{"instructions", &Counts::instructions},
                                              {"atomics", &Counts::atomics},
                                              {"locked", &Counts::locked},
                                              {"allocations", &Counts::allocations},
                                              {"bytes", &Counts::bytes}};

// A way of running an operation.
struct Way {
  const char* name;   // as the timer has it
  const char* field;  // in JSON
  const char* description;
};
inline constexpr std::array kWays = {
    Way{"alone", "nanoseconds", "on one thread"},
    Way{"own", "nanoseconds_own", "on threads with their own objects"},
    Way{"shared", "nanoseconds_shared", "on threads that share one object"}};

// Nanoseconds, by round. A round is missing if its threads never ran side by side.
using Times = std::map<int, double>;

struct Measurement {
  std::string target;
  std::string operation;
  Counts counts = {};
  std::array<Times, kWays.size()> times = {};
};

// What a target was built with.
struct Build {
  std::string compiler;
  std::vector<std::string> libraries;
};

struct Effort {
  int rounds;
  unsigned threads;
  std::vector<std::string> only;  // operations; all if empty

  bool covers(const std::string& operation) const {
    return only.empty() || std::ranges::count(only, operation) != 0;
  }
};

struct Results {
  std::string machine;
  std::string valgrind;
  unsigned threads = 1;
  std::map<std::string, Build> builds = {};  // by target
  std::vector<Measurement> measurements = {};

  const Measurement* find(const std::string& target, const std::string& operation) const {
    const auto found = std::ranges::find_if(measurements, [&](const Measurement& each) {
      return each.target == target && each.operation == operation;
    });
    return found != measurements.end() ? &*found : nullptr;
  }
};

struct Interval {
  double low;
  double high;
};

// The `measure` of an operation that the suite no longer has. It goes from 1 to 0.
inline constexpr const char* kMissing = "missing";

struct Change {
  std::string target;
  std::string operation;
  std::string measure;  // a count's name, or a way's field
  double before;
  double after;
  std::optional<Interval> ratio = {};  // of times that were taken in one run
};

struct Comparison {
  std::string against;
  std::size_t compared = 0;  // operations
  std::vector<Change> regressions;
  std::vector<Change> improvements;
  std::vector<Change> times;  // every pair that could be compared
  std::vector<std::string> notes;
};

}  // namespace refrace::bench
