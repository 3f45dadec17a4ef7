// Finds the heap blocks that nothing points to once a test has exited. Any aligned word counts as a
// pointer, also into a block or with a tag in its top 16 bits.
//
// It frees none, since a library may hold one in a way that we cannot see. A fresh process sheds
// them.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>
#include <vector>

#include "hooks/process.hpp"

namespace refrace {

class LeakCheck final : public HeapWatcher {
 public:
  void allocated(const volatile void* block, std::size_t size) override;
  void freed(const volatile void* block) override;
  void mapped(const void* begin, std::size_t size) override;

  // At the end of an execution. Marks what the libraries hold.
  void begin();
  // And this, what the test does.
  void mark_from(std::span<const std::byte> memory);
  // The oldest block of this execution that is not marked, or null.
  const void* finish();

 private:
  struct Block {
    std::uintptr_t begin;
    std::size_t size;
    std::uint64_t birth;
  };

  void mark_from_libraries();
  void mark_from_mappings();
  void mark(std::uintptr_t address, std::vector<std::span<const std::byte>>& pending);

  // This execution's, and the earlier ones that the libraries hold.
  std::unordered_map<std::uintptr_t, Block> live_;
  std::uint64_t births_ = 0;
  std::uint64_t first_birth_ = 0;  // of this execution
  std::vector<Block> sorted_;
  std::vector<bool> marked_;
  // Blocks that are older than the job, or that the engine had a library make. They are dear to
  // find, so only a second search, for a suspect, goes through them.
  std::optional<std::set<const void*>> others_met_;
  std::vector<std::span<const std::byte>> mappings_;  // of this execution
  std::size_t unmarked_ = 0;                          // of this execution's
};

}  // namespace refrace
