// The guards of one thread.
#pragma once

#include <cstdint>
#include <vector>

#include "program/program.hpp"

namespace refrace {

struct HeldGuards {
  struct Guard {
    std::uint32_t variable;
    BlockId block;  // that made it, and must end it
  };

  // Oldest first. A guard is here from before the target makes it until after it has destroyed it,
  // since a destructor may run within either.
  std::vector<Guard> stack;
  // They came to run under a guard. Their handles are dropped when the last guard has ended.
  std::vector<BlockId> skipped_scripts;
};

}  // namespace refrace
