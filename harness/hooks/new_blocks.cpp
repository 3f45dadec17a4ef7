#include "hooks/new_blocks.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace refrace {
namespace {

// Written only under the scheduler, where threads take turns.
constinit std::array<const volatile void*, 1024> noted_blocks{};
constinit std::size_t noted_count = 0;
constinit bool noting = false;

}  // namespace

void begin_noting_blocks() {
  noted_count = 0;
  noting = true;
}

void end_noting_blocks() { noting = false; }

const void* oldest_noted_block() {
  return noted_count == 0 ? nullptr : const_cast<const void*>(noted_blocks[0]);
}

void note_allocation(const volatile void* block) {
  if (noting && noted_count < noted_blocks.size()) noted_blocks[noted_count++] = block;
}

void note_free(const volatile void* block) {
  if (noted_count == 0) return;
  noted_count = std::remove(noted_blocks.begin(), noted_blocks.begin() + noted_count, block) -
                noted_blocks.begin();
}

}  // namespace refrace
