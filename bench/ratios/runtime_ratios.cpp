// The runtime beside its peers, from one run of `refrace bench`.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <refrace/runtime/runtime.hpp>

#include "sheet.hpp"
#include "subprocess.hpp"

namespace refrace::ratios {
namespace {

struct Entry {
  const char* target;
  const char* operation;
};

struct Goal {
  const char* name;
  Entry ours;
  const char* peer;
  Entry theirs;
  double at_most;
};

constexpr const char* kRuntime = "runtime-lockfree";
constexpr Entry kArc = {"arc-lockfree", "clone_drop"};
constexpr Goal kWeakLoad = {"weak load + release",
                            {kRuntime, "load_weak_drop"},
                            "GLib",
                            {"glib-object", "load_weak_drop"},
                            0.7};
constexpr Goal kGoals[] = {
    {"Arc clone + drop", kArc, "two bare atomics", {"yardsticks", "two_atomics"}, 1.1},
    {"Arc clone + drop", kArc, "Rust's Arc", {"yardsticks", "rust_clone_drop"}, 1.05},
    {"retain + release",
     {kRuntime, "clone_drop"},
     "shared_ptr",
     {"std-atomic-shared-ptr", "clone_drop"},
     1},
    kWeakLoad,
    {"slot load + release",
     {kRuntime, "load_drop"},
     "atomic shared_ptr",
     {"std-atomic-shared-ptr", "load_drop"},
     1},
    {"association get + release",
     {kRuntime, "get_associated_drop"},
     "GLib",
     {"glib-object", "get_associated_drop"},
     0.8},
    {"alloc + last release",
     {kRuntime, "make_drop"},
     "make_shared",
     {"std-atomic-shared-ptr", "make_drop"},
     1.1}};
constexpr double kWeakLoadOnThreadsAtMost = 0.2;
constexpr double kScalingAtMost = 1.15;

constexpr const char* kAlone = "nanoseconds";
constexpr const char* kOwn = "nanoseconds_own";

double field(const nlohmann::json& run, const Entry& entry, const char* name) {
  for (const auto& each : run.at("measurements")) {
    if (each.at("target") == entry.target && each.at("operation") == entry.operation) {
      return each.value(name, std::nan(""));
    }
  }
  return std::nan("");
}

void add_times(Sheet& sheet) {
  std::vector<std::string> operations;
  for (const Goal& goal : kGoals) operations.emplace_back(goal.theirs.operation);
  const auto run = ask_refrace({"bench", kRuntime, kArc.target, "std-atomic-shared-ptr",
                                "glib-object", kHere / "refrace.json:yardsticks", "--rounds", "21",
                                "--only", fmt::format("{}", fmt::join(operations, ","))});
  const std::string machine = run.at("machine");
  sheet.setting = fmt::format("{}; {}", machine.substr(machine.find(": ") + 2),
                              run.at("targets").at(kRuntime).at("compiler").get<std::string>());

  const auto add = [&](const std::string& name, double ours, double theirs, double target) {
    sheet.ratios.push_back({name, ours, theirs, "ns", Bound::AtMost, target});
  };
  for (const Goal& goal : kGoals) {
    add(fmt::format("{} / {}", goal.name, goal.peer), field(run, goal.ours, kAlone),
        field(run, goal.theirs, kAlone), goal.at_most);
  }
  add(fmt::format("{} / {}, two threads", kWeakLoad.name, kWeakLoad.peer),
      field(run, kWeakLoad.ours, kOwn), field(run, kWeakLoad.theirs, kOwn),
      kWeakLoadOnThreadsAtMost);
  std::string_view previous;
  for (const Goal& goal : kGoals) {
    if (std::exchange(previous, goal.name) == goal.name) continue;
    add(fmt::format("{}, two threads / one", goal.name), field(run, goal.ours, kOwn),
        field(run, goal.ours, kAlone), kScalingAtMost);
  }
}

// The two programs take turns, and each gets its median.
void add_send(Sheet& sheet) {
  constexpr std::size_t kRounds = 21;
  std::array<double, kRounds> ours{};
  std::array<double, kRounds> theirs{};
  for (std::size_t round = 0; round < kRounds; ++round) {
    ours[round] = std::stod(output_of({{REFRACE_SEND_LOOP}}));
    theirs[round] = std::stod(output_of({{REFRACE_GCC_SEND_LOOP}}));
  }
  std::ranges::sort(ours);
  std::ranges::sort(theirs);
  sheet.ratios.push_back({"message send / GCC's libobjc", ours[kRounds / 2], theirs[kRounds / 2],
                          "ns", Bound::AtMost, 1});
}

void add_memory(Sheet& sheet) {
  constexpr double kPayloadBytes = 8;
  constexpr double kHeaderBytesAtMost = 16;
  const auto run = ask_refrace({"bench", kRuntime, "--rounds", "0"});
  const auto bytes = [&](const char* operation) {
    return field(run, {kRuntime, operation}, "bytes");
  };
  const double object = bytes("make_drop");
  const double table = bytes("make_downgrade_drop") - object;
  sheet.ratios.push_back({"heap for an object beside its fields / 16 bytes",
                          object - kPayloadBytes + bytes("clone_drop"), kHeaderBytesAtMost, "B",
                          Bound::AtMost, 1});
  const auto add = [&](const char* name, double value) {
    sheet.figures.push_back({name, fmt::format("{:g} B", value)});
  };
  add("side table, made for the first weak variable or association", table);
  add("each weak variable", sizeof(rt::WeakVariable) + bytes("downgrade_drop"));
  add("each association, without the trie's branches",
      bytes("make_associate_drop") - object - table);
}

}  // namespace

void measure_runtime(Sheet& sheet) {
  add_times(sheet);
  add_send(sheet);
  add_memory(sheet);
}

}  // namespace refrace::ratios
