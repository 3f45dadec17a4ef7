#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

namespace refrace::objc {

// A set of pointers that is read with no lock. Nothing leaves it, and its writers take turns.
template <class T, std::size_t (*HashOf)(const T*)>
class GrowingSet {
 public:
  // A member with this hash for which matches(member), or null.
  template <class Matches>
  T* find(std::size_t hash, Matches matches) const {
    // Acquire, both: pairs with the releases in grow() and put(), to see what was added whole.
    const Buckets* buckets = current_.load(std::memory_order_acquire);
    if (buckets == nullptr) return nullptr;
    for (;; ++hash) {
      T* member = (*buckets)[hash & (buckets->size() - 1)].load(std::memory_order_acquire);
      if (member == nullptr || matches(member)) return member;
    }
  }

  void add(T* member) {
    if (tables_.empty() || (size_ + 1) * 2 > tables_.back()->size()) grow();
    put(*tables_.back(), member);
    ++size_;
  }

 private:
  using Buckets = std::vector<std::atomic<T*>>;  // a power of two, and at most half full
  static constexpr std::size_t kFirstSize = 16;

  // Relaxed loads, here and in grow(): no other thread writes.
  static void put(Buckets& buckets, T* member) {
    for (std::size_t hash = HashOf(member);; ++hash) {
      std::atomic<T*>& bucket = buckets[hash & (buckets.size() - 1)];
      if (bucket.load(std::memory_order_relaxed) != nullptr) continue;
      return bucket.store(member, std::memory_order_release);  // pairs with find()
    }
  }

  void grow() {
    auto larger =
        std::make_unique<Buckets>(tables_.empty() ? kFirstSize : tables_.back()->size() * 2);
    if (!tables_.empty()) {
      for (const std::atomic<T*>& bucket : *tables_.back()) {
        if (T* member = bucket.load(std::memory_order_relaxed)) put(*larger, member);
      }
    }
    tables_.push_back(std::move(larger));
    current_.store(tables_.back().get(), std::memory_order_release);  // pairs with find()
  }

  std::atomic<const Buckets*> current_{nullptr};
  std::vector<std::unique_ptr<Buckets>> tables_;  // a reader may still be in an old one
  std::size_t size_ = 0;
};

}  // namespace refrace::objc
