// Measures several targets in one run. They take turns at each operation, so that whatever else the
// machine is doing falls on all alike.
#pragma once

#include "cli/bench/executables.hpp"

namespace refrace::bench {

struct Entrant {
  std::string name;
  Executables executables;
};

// One Results for each side, such as the working tree and a revision.
std::vector<Results> measure(const std::vector<std::vector<Entrant>>& sides, const Effort& effort);

}  // namespace refrace::bench
