#pragma once

#include <cstdint>

#include <refrace/runtime/detail/address_map.hpp>
#include <refrace/runtime/detail/association_entry.hpp>
#include <refrace/runtime/detail/spin_lock.hpp>

namespace refrace::rt::detail {

// The associations of many owners, under one lock: a map from owners to maps from keys to entries.
// It moves values in and out and never counts them.
class AssociationTable {
 public:
  // Calls use(held) under the lock, with a zero word if there is no entry.
  template <class Use>
  auto read(const Object* owner, std::uintptr_t key, Use use) {
    const SpinGuard guard(lock_);
    return use(held_in(find(owner, key)));
  }

  // Returns what `fresh` displaced. A zero word removes the entry. Changes nothing if it throws.
  Held swap(const Object* owner, std::uintptr_t key, Held fresh);

  // The owner's entries, now the caller's, linked through Entry::next.
  Entry* detach_all(const Object* owner) noexcept;

 private:
  static Held held_in(const Entry* entry) noexcept;
  AddressMap* keys_of(const Object* owner) const noexcept;
  Entry* find(const Object* owner, std::uintptr_t key) const noexcept;
  void insert(const Object* owner, std::uintptr_t key, Held fresh);
  void erase(const Object* owner, Entry* entry) noexcept;

  SpinLock lock_;
  AddressMap owners_;
};

}  // namespace refrace::rt::detail
