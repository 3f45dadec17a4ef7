// Numbers for memory that stay the same from one execution to the next, though heap blocks move.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "program/limits.hpp"
#include "program/program.hpp"
#include "proof/footprint.hpp"

namespace refrace {

// The blocks that one execution has allocated.
class HeapBlocks {
 public:
  struct Block {
    std::uintptr_t begin;
    std::size_t size;
    std::uint64_t name;  // of its thread, and how many that had allocated
  };

  void clear();
  void add(ThreadId thread, const volatile void* block, std::size_t size);
  // Null for a static, a stack, or a block of an earlier execution.
  const Block* find(const volatile void* address) const;

 private:
  std::vector<Block> blocks_;
  std::uintptr_t lowest_ = UINTPTR_MAX;
  std::uintptr_t highest_ = 0;
  std::array<std::uint32_t, kThreadSlots> counts_{};
};

// Plain data, and empty when all zero.
class LocationTable {
 public:
  void clear();
  void add_memory(Footprint& to, const HeapBlocks& blocks, const volatile void* address,
                  std::size_t size, bool writes);
  LocationId of_freed_blocks(std::size_t size);

 private:
  static constexpr std::size_t kPlaces = 1024;

  LocationId id_of(std::uint64_t name);

  std::uint32_t count_;
  std::array<std::uint64_t, kPlaces> names_;
  std::array<LocationId, kPlaces> ids_;
};

}  // namespace refrace
