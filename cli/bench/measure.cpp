#include "cli/bench/measure.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <iterator>
#include <sstream>
#include <thread>

namespace refrace::bench {
namespace {

std::string describe_machine() {
  utsname system{};
  uname(&system);
  std::map<std::string, std::string> processor;
  std::istringstream lines(read_file("/proc/cpuinfo"));
  for (std::string key, value; std::getline(lines, key, ':') && std::getline(lines, value);) {
    std::erase_if(key, [](char c) { return c == '\t' || c == '\n'; });
    processor.emplace(key, value.substr(std::min<std::size_t>(1, value.size())));
  }
  return fmt::format("{}: {} (family {}, model {}), {} cores, {}", system.nodename,
                     processor["model name"], processor["cpu family"], processor["model"],
                     std::thread::hardware_concurrency(), system.machine);
}

Results count(const std::vector<Entrant>& entrants, const Effort& effort) {
  Results results{describe_machine(), valgrind_version(), effort.threads};
  for (const auto& [name, executables] : entrants) {
    std::vector<std::string> operations;
    std::ranges::copy_if(executables.operations(), std::back_inserter(operations),
                         [&](const std::string& operation) { return effort.covers(operation); });
    const std::map<std::string, Counts> counts = executables.count(operations);
    results.builds[name] = executables.build();
    for (const std::string& operation : operations) {
      results.measurements.push_back({name, operation, counts.at(operation)});
    }
  }
  return results;
}

}  // namespace

std::vector<Results> measure(const std::vector<std::vector<Entrant>>& sides, const Effort& effort) {
  std::vector<Results> results(sides.size());
  std::vector<std::pair<Measurement*, const Executables*>> turns;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    results[side] = count(sides[side], effort);
    for (Measurement& measurement : results[side].measurements) {
      turns.emplace_back(
          &measurement,
          &std::ranges::find(sides[side], measurement.target, &Entrant::name)->executables);
    }
  }
  std::ranges::sort(turns, {}, [](const auto& turn) {
    return std::tie(turn.first->operation, turn.first->target);
  });
  for (int round = 0; round < effort.rounds; ++round) {
    for (const auto& [measurement, executables] : turns) {
      executables->time(*measurement, effort.threads, round);
    }
    // So that nobody always goes first.
    std::ranges::reverse(turns);
  }
  return results;
}

}  // namespace refrace::bench
