// A priority queue: a binary heap under a mutex, whose pop waits for an item and gives the least.
#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "common.hpp"

namespace faults {
namespace {

class BlockingHeap {
 public:
  void push(Item item) {
    const std::lock_guard lock(mutex_);
    items_.push_back(std::move(item));
    sift_up(items_.size() - 1);
    // Fault: only the first item wakes a waiter, though a second waiter may be asleep.
    if (!is_on("heap_wakes_only_if_empty") || items_.size() == 1) filled_.notify_one();
  }

  Item pop() {
    std::unique_lock lock(mutex_);
    filled_.wait(lock, [this] { return !items_.empty(); });
    std::swap(items_.front(), items_.back());
    Item least = std::move(items_.back());
    items_.pop_back();
    sift_down(0);
    return least;
  }

 private:
  void sift_up(std::size_t at) {
    while (at > 0 && items_[at] < items_[(at - 1) / 2]) {
      std::swap(items_[at], items_[(at - 1) / 2]);
      at = (at - 1) / 2;
    }
  }

  void sift_down(std::size_t at) {
    for (std::size_t child = 2 * at + 1; child < items_.size(); child = 2 * at + 1) {
      // Fault: a right child that is the last item is overlooked.
      const std::size_t end = items_.size() - (is_on("heap_skips_last_child") ? 1 : 0);
      if (child + 1 < end && items_[child + 1] < items_[child]) ++child;
      if (items_[at] < items_[child]) return;
      std::swap(items_[at], items_[child]);
      at = child;
    }
  }

  std::mutex mutex_;
  std::condition_variable filled_;
  std::vector<Item> items_;
};

struct Sorted {
  void push(Item item) {
    const auto place = std::lower_bound(items.begin(), items.end(), item);
    items.insert(place, std::move(item));
  }
  Item pop() {
    Item least = std::move(items.front());
    items.erase(items.begin());
    return least;
  }

  std::vector<Item> items;
};

struct Adapter {
  using Shared = BlockingHeap;
  using Reference = Sorted;
  static void operations(refrace::Operations<Adapter>& op) {
    op("push", &Shared::push, &Reference::push);
    op("pop", &Shared::pop, &Reference::pop)
        .waits_until([](const Reference& sorted) { return !sorted.items.empty(); }, "push");
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "blocking-heap");
