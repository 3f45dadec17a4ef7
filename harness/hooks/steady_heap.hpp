// Gives each allocation of a thread the block that it got in the execution before. A library that
// picks a lock or a bucket by an object's address then repeats its steps, as a complete search
// needs. The blocks are ASan's own, and are poisoned while they are free.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <tuple>
#include <vector>

#include "memory/freed_blocks.hpp"
#include "program/program.hpp"

namespace refrace {

// For a process whose threads all take turns.
class SteadyHeap {
 public:
  using Shape = FreedBlocks::Shape;
  using Allocate = void* (*)(std::size_t size, std::size_t alignment);

  void* allocate(ThreadId thread, const Shape& shape, Allocate really_allocate);
  // A size of 0 is one that the call does not state. Returns false if the caller must really free
  // it, which is also how ASan comes to report a wrong call.
  bool take_back(void* block, const Shape& shape);
  // It is really being freed. Returns whether it was free already.
  bool forget(const volatile void* block);

 private:
  struct Lane {
    std::vector<void*> blocks;
    std::size_t used = 0;
    std::uint64_t run = 0;
  };
  struct Entry {
    Shape shape;
    std::uint64_t run;  // in which it was last given out
    bool is_free;
  };
  using Key = std::tuple<ThreadId, std::uintptr_t, std::size_t, std::size_t>;

  boost::unordered_flat_map<Key, Lane> lanes_;
  boost::unordered_flat_map<const volatile void*, Entry> entries_;
};

// Null until a search needs it.
inline constinit SteadyHeap* steady_heap = nullptr;

}  // namespace refrace
