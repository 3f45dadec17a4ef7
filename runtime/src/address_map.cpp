#include <refrace/runtime/detail/address_map.hpp>

#include <bit>
#include <new>

namespace refrace::rt::detail {
namespace {

constexpr std::size_t kMinCapacity = 2;

}  // namespace

std::size_t AddressMap::home(std::uintptr_t key) const noexcept {
  // Fibonacci hashing: the top bits of the product depend on every bit of the key.
  return key * 0x9E3779B97F4A7C15U >> (64 - std::countr_zero(capacity_));
}

// The bucket that has `key`, or else the free one where it would go.
std::size_t AddressMap::probe(std::uintptr_t key) const noexcept {
  std::size_t i = home(key);
  while (buckets_[i].value != nullptr && buckets_[i].key != key) i = (i + 1) & (capacity_ - 1);
  return i;
}

void* AddressMap::find(std::uintptr_t key) const noexcept {
  return empty() ? nullptr : buckets_[probe(key)].value;
}

void AddressMap::reserve_one() {
  if ((size_ + 1) * 4 <= capacity_ * 3) return;
  const std::size_t capacity = capacity_ == 0 ? kMinCapacity : capacity_ * 2;
  move_to(new Bucket[capacity](), capacity);
}

void AddressMap::insert(std::uintptr_t key, void* value) noexcept {
  buckets_[probe(key)] = {key, value};
  ++size_;
}

void AddressMap::erase(std::uintptr_t key) noexcept {
  // Close the gap with any later entry that probed past it, so no tombstone is needed.
  const std::size_t mask = capacity_ - 1;
  std::size_t gap = probe(key);
  for (std::size_t i = (gap + 1) & mask; buckets_[i].value != nullptr; i = (i + 1) & mask) {
    if (((i - home(buckets_[i].key)) & mask) >= ((i - gap) & mask)) {
      buckets_[gap] = buckets_[i];
      gap = i;
    }
  }
  buckets_[gap] = {};
  if (--size_ == 0) {
    clear();
  } else if (size_ * 8 <= capacity_) {
    // Without memory for a smaller table, the larger one will do.
    if (auto* smaller = new (std::nothrow) Bucket[capacity_ / 2]()) move_to(smaller, capacity_ / 2);
  }
}

void AddressMap::clear() noexcept {
  delete[] buckets_;
  *this = {};
}

void AddressMap::move_to(Bucket* buckets, std::size_t capacity) noexcept {
  AddressMap old = *this;
  buckets_ = buckets;
  capacity_ = capacity;
  for (std::size_t i = 0; i < old.capacity_; ++i) {
    if (old.buckets_[i].value != nullptr) buckets_[probe(old.buckets_[i].key)] = old.buckets_[i];
  }
  old.clear();
}

}  // namespace refrace::rt::detail
