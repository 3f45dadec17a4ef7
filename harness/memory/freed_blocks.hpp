// The blocks that the target has freed in this execution, to be handed out again at once, to any
// thread. The sanitizers' allocators never do that, and so hide every mistake about an address that
// has come to name another object.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include "memory/sanitizer.hpp"

namespace refrace {

class FreedBlocks {
 public:
  // A block goes back only to the same allocation function, for the same size and alignment.
  struct Shape {
    void (*really_free)(void* block, std::size_t alignment);
    std::size_t size;
    std::size_t alignment;

    bool operator==(const Shape&) const = default;
  };

  // Returns false if the caller must really free it.
  bool keep(void* block, const Shape& shape) {
    constexpr std::size_t kMostKept = 64;
    // The second free of a block is for the sanitizer to report.
    if (const auto twice = std::ranges::find(kept_, block, &Kept::block); twice != kept_.end()) {
      release(*twice);
      kept_.erase(twice);
      return false;
    }
    if (kept_.size() == kMostKept) return false;
    sanitizer::poison(block, shape.size);
    kept_.push_back({block, shape});
    return true;
  }

  // The latest of that shape, or null.
  void* take(const Shape& shape) {
    const auto latest = std::ranges::find(kept_.rbegin(), kept_.rend(), shape, &Kept::shape);
    if (latest == kept_.rend()) return nullptr;
    void* block = latest->block;
    kept_.erase(std::next(latest).base());
    sanitizer::unpoison(block, shape.size);
    return block;
  }

  void release_all() {
    std::ranges::for_each(kept_, release);
    kept_.clear();
  }

 private:
  struct Kept {
    void* block;
    Shape shape;
  };

  static void release(const Kept& kept) {
    sanitizer::unpoison(kept.block, kept.shape.size);
    kept.shape.really_free(kept.block, kept.shape.alignment);
  }

  std::vector<Kept> kept_;
};

}  // namespace refrace
