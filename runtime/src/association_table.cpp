#include <refrace/runtime/detail/association_table.hpp>

#include <refrace/runtime/detail/outcome.hpp>

namespace refrace::rt::detail {
namespace {

// Negated, so that a leak scanner does not take the table for a reference to the owner.
std::uintptr_t disguised(const Object* owner) noexcept { return 0 - to_word(owner); }

void delete_map(AddressMap* map) noexcept {
  if (map != nullptr) map->clear();
  delete map;
}

}  // namespace

// An entry's value is relaxed throughout this file: the lock orders it.
Held AssociationTable::held_in(const Entry* entry) noexcept {
  if (entry == nullptr) return {};
  return {entry->policy, entry->value.load(std::memory_order_relaxed)};
}

AddressMap* AssociationTable::keys_of(const Object* owner) const noexcept {
  return static_cast<AddressMap*>(owners_.find(disguised(owner)));
}

Entry* AssociationTable::find(const Object* owner, std::uintptr_t key) const noexcept {
  const AddressMap* keys = keys_of(owner);
  return keys != nullptr ? static_cast<Entry*>(keys->find(key)) : nullptr;
}

Held AssociationTable::swap(const Object* owner, std::uintptr_t key, Held fresh) {
  const SpinGuard guard(lock_);
  Entry* entry = find(owner, key);
  const Held old = held_in(entry);
  if (entry == nullptr) {
    if (fresh.word != 0) insert(owner, key, fresh);
  } else if (fresh.word == 0) {
    erase(owner, entry);
  } else {
    entry->policy = fresh.policy;
    entry->value.store(fresh.word, std::memory_order_relaxed);
  }
  return old;
}

void AssociationTable::insert(const Object* owner, std::uintptr_t key, Held fresh) {
  AddressMap* keys = keys_of(owner);
  AddressMap* new_keys = nullptr;
  Entry* entry = nullptr;
  // Everything is allocated before anything is linked, so a failure leaves no trace.
  FirstError error;
  error.attempt([&] {
    entry = new Entry(key, fresh);
    if (keys == nullptr) keys = new_keys = new AddressMap;
    keys->reserve_one();
    if (new_keys != nullptr) owners_.reserve_one();
  });
  if (error.any()) {
    delete entry;
    delete_map(new_keys);
  } else {
    if (new_keys != nullptr) owners_.insert(disguised(owner), new_keys);
    keys->insert(key, entry);
  }
  error.rethrow();
}

void AssociationTable::erase(const Object* owner, Entry* entry) noexcept {
  AddressMap* keys = keys_of(owner);
  keys->erase(entry->key);
  delete entry;
  if (keys->empty()) {
    owners_.erase(disguised(owner));
    delete_map(keys);
  }
}

Entry* AssociationTable::detach_all(const Object* owner) noexcept {
  AddressMap* keys = nullptr;
  {
    const SpinGuard guard(lock_);
    keys = keys_of(owner);
    if (keys == nullptr) return nullptr;
    owners_.erase(disguised(owner));
  }
  Entry* list = nullptr;
  keys->for_each_value([&list](void* value) {
    auto* entry = static_cast<Entry*>(value);
    entry->next = list;
    list = entry;
  });
  delete_map(keys);
  return list;
}

}  // namespace refrace::rt::detail
