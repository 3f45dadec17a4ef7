// oneTBB promises an unbounded first-in, first-out queue for any number of threads. It does not
// promise to be lock-free: a pop waits for the push whose turn it has.
#include <oneapi/tbb/concurrent_queue.h>

#include <new>

#include "common.hpp"

// The queue gets its header from these, whatever its allocator. Those of libtbb.so would cost every
// execution its race check.
namespace tbb::detail::r1 {
void* cache_aligned_allocate(std::size_t size) {
  return operator new(size, std::align_val_t{max_nfs_size});
}
void cache_aligned_deallocate(void* block) {
  operator delete(block, std::align_val_t{max_nfs_size});
}
}  // namespace tbb::detail::r1

struct TbbQueue {
  // So large that a page holds only two.
  struct Element {
    Item item;
    char padding[120] = {};
  };
  using Shared = tbb::concurrent_queue<Element, std::allocator<Element>>;
  using Reference = references::Sequence<Item>;

  static void push(Shared& q, Item item) { q.push({std::move(item)}); }
  static std::optional<Item> try_pop(Shared& q) {
    Element element;
    if (!q.try_pop(element)) return std::nullopt;
    return std::move(element.item);
  }

  static void operations(refrace::Operations<TbbQueue>& op) {
    op("push", push, &Reference::push);
    op("try_pop", try_pop, &Reference::pop_oldest);
  }
};
REFRACE_TARGET(TbbQueue, "tbb-concurrent-queue");
