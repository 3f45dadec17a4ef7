#pragma once

#include <cstddef>
#include <cstdint>

namespace refrace::rt::detail {

// A hash map from words to non-null pointers, with linear probing. It shrinks as it empties and
// holds no memory when empty. It has no destructor, so a global one is usable until the process
// ends; others must be emptied or cleared.
class AddressMap {
 public:
  void* find(std::uintptr_t key) const noexcept;
  // Makes sure that the next insert needs no memory.
  void reserve_one();
  // `key` must be absent, and room reserved.
  void insert(std::uintptr_t key, void* value) noexcept;
  // `key` must be present.
  void erase(std::uintptr_t key) noexcept;
  void clear() noexcept;
  bool empty() const noexcept { return size_ == 0; }

  template <class Visit>
  void for_each_value(Visit visit) const {
    for (std::size_t i = 0; i < capacity_; ++i) {
      if (buckets_[i].value != nullptr) visit(buckets_[i].value);
    }
  }

 private:
  struct Bucket {
    std::uintptr_t key;
    void* value;  // null marks a free bucket, since any key is valid
  };

  std::size_t home(std::uintptr_t key) const noexcept;
  std::size_t probe(std::uintptr_t key) const noexcept;
  void move_to(Bucket* buckets, std::size_t capacity) noexcept;

  Bucket* buckets_ = nullptr;
  std::size_t capacity_ = 0;  // zero or a power of two
  std::size_t size_ = 0;
};

}  // namespace refrace::rt::detail
