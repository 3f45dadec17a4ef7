// A copy of a pooled carrier's thread-local storage as it was before any thread ran there, so that
// each thread finds its own fresh.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace refrace {

class ThreadStorage {
 public:
  // Of the calling thread. What the C library and ThreadSanitizer keep there belongs to the
  // carrier, and is left out.
  ThreadStorage();

  void restore() const;
  template <class Visit>
  void for_each_block(Visit visit) const {
    for (const Block& block : blocks_) visit(std::span(block.begin, block.bytes.size()));
  }

 private:
  struct Block {
    std::byte* begin;
    std::vector<std::byte> bytes;
  };

  void add(std::byte* begin, std::byte* end);

  std::vector<Block> blocks_;
};

}  // namespace refrace
