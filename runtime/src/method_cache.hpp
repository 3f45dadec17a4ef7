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
#include <cstdint>
#include <memory>
#include <span>

#include <refrace/runtime/class.hpp>

namespace refrace::rt::detail {

struct SendLayout;

class MethodCache {
 public:
  explicit MethodCache(std::size_t capacity)
      : last_offset_((capacity - 1) * sizeof(Bucket)), buckets_(new Bucket[capacity]) {}
  MethodCache(const MethodCache&) = delete;
  MethodCache& operator=(const MethodCache&) = delete;
  ~MethodCache() {
    delete[] buckets_;
    delete retired_;
  }

  // Stands for "no method, and the resolver has been asked". Never called.
  static Method remembered_miss() noexcept { return reinterpret_cast<Method>(kRememberedMiss); }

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
        if ((used_ + 1) * 4 > capacity() * 3) return false;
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
    for (Bucket& bucket : all()) {
      if (bucket.method.load() != nullptr) bucket.method.store(nullptr);
    }
  }

  // Keeps the answers, since a remembered miss must not send anyone to the resolver again.
  static void grow(std::unique_ptr<MethodCache>& cache) {
    auto larger = std::make_unique<MethodCache>(cache->capacity() * 2);
    for (const Bucket& bucket : cache->all()) {
      if (const Method method = bucket.method.load()) larger->put(bucket.selector.load(), method);
    }
    larger->retired_ = cache.release();
    cache = std::move(larger);
  }

 private:
  struct Bucket {
    std::atomic<Selector> selector{nullptr};
    std::atomic<Method> method{nullptr};
  };

  // objc_msgSend does what get() does, in assembly.
  friend struct SendLayout;
  static constexpr std::uintptr_t kRememberedMiss = 1;

  std::size_t capacity() const noexcept { return last_offset_ / sizeof(Bucket) + 1; }
  std::span<Bucket> all() noexcept { return {buckets_, capacity()}; }
  std::size_t home(Selector selector) const noexcept {
    return (selector->hash & last_offset_) / sizeof(Bucket);
  }
  std::size_t after(std::size_t i) const noexcept { return (i + 1) & (capacity() - 1); }

  std::size_t last_offset_;  // of a bucket, in bytes. A mask, since the capacity is a power of two
  Bucket* buckets_;
  std::size_t used_ = 0;
  MethodCache* retired_ = nullptr;
};

}  // namespace refrace::rt::detail
