// A class's answers to past lookups: read with no lock, written under the class table's mutex.
//
// A bucket keeps its selector for good, and invalidation only clears the method, so a reader can
// never pair one selector with another's method. Filling and invalidating share the mutex with the
// search, so a late fill cannot restore a stale answer. A full cache is replaced by one twice as
// large, which owns it: a reader may still be in the old one, and all the old ones together are
// smaller than the new.
//
// Every access is sequentially consistent. Loads pair with the stores in put() and invalidate(), so
// a lookup that begins after a change has returned cannot see what came before.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <vector>

#include <refrace/runtime/class.hpp>

namespace refrace::rt::detail {

class MethodCache {
 public:
  explicit MethodCache(std::size_t capacity) : buckets_(capacity) {}

  // Null if the answer is not known.
  Method get(Selector selector) const noexcept {
    for (std::size_t i = home(selector);; i = after(i)) {
      const Selector key = buckets_[i].selector.load();
      if (key == selector) return buckets_[i].method.load();
      if (key == nullptr) return nullptr;
    }
  }

  // False if there is no room. A quarter of the buckets stays free, which ends every probe.
  bool put(Selector selector, Method method) noexcept {
    for (std::size_t i = home(selector);; i = after(i)) {
      const Selector key = buckets_[i].selector.load();
      if (key == nullptr) {
        if ((used_ + 1) * 4 > buckets_.size() * 3) return false;
        ++used_;
        buckets_[i].selector.store(selector);
      } else if (key != selector) {
        continue;
      }
      buckets_[i].method.store(method);
      return true;
    }
  }

  void invalidate() noexcept {
    for (Bucket& bucket : buckets_) {
      if (bucket.method.load() != nullptr) bucket.method.store(nullptr);
    }
  }

  // Keeps the answers, since a remembered miss must not send anyone to the resolver again.
  static void grow(std::unique_ptr<MethodCache>& cache) {
    auto larger = std::make_unique<MethodCache>(cache->buckets_.size() * 2);
    for (const Bucket& bucket : cache->buckets_) {
      if (const Method method = bucket.method.load()) larger->put(bucket.selector.load(), method);
    }
    larger->retired_ = std::move(cache);
    cache = std::move(larger);
  }

 private:
  struct Bucket {
    std::atomic<Selector> selector{nullptr};
    std::atomic<Method> method{nullptr};
  };

  std::size_t home(Selector selector) const noexcept {
    return (to_word(selector) * 0x9E3779B97F4A7C15U >> 32) & (buckets_.size() - 1);
  }
  std::size_t after(std::size_t i) const noexcept { return (i + 1) & (buckets_.size() - 1); }

  std::vector<Bucket> buckets_;  // a power of two
  std::size_t used_ = 0;
  std::unique_ptr<MethodCache> retired_;
};

}  // namespace refrace::rt::detail
