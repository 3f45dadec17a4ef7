#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt::detail {

// What an Rc or Arc points to. The value lives while strong > 0, and the block while weak > 0.
template <class T, class Counts>
struct SharedBlock {
  explicit SharedBlock(std::size_t strong) noexcept : counts(strong) {}

  Counts counts;
  alignas(T) std::byte storage[sizeof(T)];

  T* address() noexcept { return reinterpret_cast<T*>(storage); }
  T& value() noexcept { return *std::launder(address()); }
  static SharedBlock* around(const T* value) noexcept {
    return from_word<SharedBlock>(to_word(value) - offsetof(SharedBlock, storage));
  }

  void release_weak() noexcept {
    if (counts.release_weak()) delete this;
  }

  // Once strong is 0: calls use(value), destroys the value and drops the shared weak count, each
  // even if an earlier one throws.
  template <class Use>
  void retire(Use use) {
    FirstError error;
    error.attempt([&] { use(value()); });
    error.attempt([this] { value().~T(); });
    release_weak();
    error.rethrow();
  }

  // These four make a block the Target of a slot.
  static bool counted(std::uintptr_t word) noexcept { return word != 0; }
  static Outcome retain(std::uintptr_t word) noexcept {
    return counted(word) ? from_word<SharedBlock>(word)->counts.retain() : Outcome::Done;
  }
  static void add(std::uintptr_t word, std::uintptr_t n) noexcept {
    from_word<SharedBlock>(word)->counts.add_strong(n);
  }
  static void release(std::uintptr_t word) {
    auto* block = from_word<SharedBlock>(word);
    if (block != nullptr && block->counts.release()) block->retire([](T&) {});
  }
};

}  // namespace refrace::rt::detail
