#include "litmus.hpp"

#include <gtest/gtest.h>

#include <array>
#include <utility>

#include "searches.hpp"

namespace refrace::test {

std::set<Values> observed_outcomes(const Litmus& litmus, Perform perform) {
  std::array<int, kLocations> memory{};
  std::vector<Values> seen(litmus.size());
  std::vector<Body> threads;
  threads.reserve(litmus.size());
  for (std::size_t t = 0; t < litmus.size(); ++t) {
    threads.emplace_back([&, t] {
      for (const Instruction& instruction : litmus[t]) {
        if (const int value = perform(instruction, memory.data()); value >= 0) {
          seen[t].push_back(value);
        }
      }
    });
  }
  std::set<Values> outcomes;
  Values values;
  const auto collect = [&] {
    values.clear();
    for (Values& own : seen) {
      for (const int value : own) values.push_back(value);
      own.clear();
    }
    for (const int value : memory) values.push_back(value);
    outcomes.insert(values);
  };
  run_every_schedule(threads, [&] { memory = {}; }, collect);
  std::set<Values> unreduced = std::exchange(outcomes, {});
  Machine machine(threads);
  Reduction reduction(reduction_state(), {});
  run_reduced(reduction, [&] {
    memory = {};
    machine.run(reduction);
    collect();
  });
  EXPECT_EQ(outcomes, unreduced) << "by the complete search";
  return unreduced;
}

}  // namespace refrace::test
