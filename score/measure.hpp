// Which runs a fault and its twin get.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "result.hpp"
#include "runner.hpp"

namespace refrace::score {

struct Method {
  unsigned seeds = 5;
  // Each seed's limit is the first of these that is set.
  bool bounded = false;  // the fault's own bound
  std::uint64_t executions = 0;
  unsigned seconds = 60;
  // If 0, a twin gets a fixed number, or the greatest bound of its faults if that is more.
  std::uint64_t twin_executions = 0;
  bool blind = false;  // the faults are searched without coverage
  bool compare = false;
};

using RunTrial = std::function<Result(const Trial&)>;

// `corpus` has the folders that faults name as their programs. A twin that several faults share is
// searched once.
std::vector<Row> measure(const std::vector<Fault>& faults, const Method& method,
                         const fs::path& corpus, const RunTrial& run);

}  // namespace refrace::score
