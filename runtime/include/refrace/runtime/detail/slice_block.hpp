// The memory of a slice: some bytes of the owner's, and then the elements.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>

#include <refrace/runtime/detail/outcome.hpp>

namespace refrace::rt::detail {

template <class T, std::size_t HeadBytes>
struct SliceBlock {
  static constexpr std::size_t kAlignment = alignof(T) > alignof(void*) ? alignof(T)
                                                                        : alignof(void*);
  static constexpr std::size_t kOffset = (HeadBytes + alignof(T) - 1) / alignof(T) * alignof(T);

  // Element i is make(i). If one throws, nothing is left.
  template <class Make>
  static void* create(std::size_t size, Make& make) {
    // A size that no allocator has must not wrap round to one that it has.
    const bool fits = size <= (PTRDIFF_MAX - kOffset) / sizeof(T);
    void* block = ::operator new(fits ? kOffset + size * sizeof(T) : PTRDIFF_MAX,
                                 std::align_val_t{kAlignment});
    std::size_t made = 0;
    FirstError error;
    error.attempt([&] {
      for (; made < size; ++made) ::new (elements(block) + made) T(make(made));
    });
    if (error.any()) {
      error.attempt([&] { destroy(block, made); });
      free(block);
    }
    error.rethrow();
    return block;
  }

  static T* elements(void* block) noexcept {
    return reinterpret_cast<T*>(static_cast<std::byte*>(block) + kOffset);
  }

  // First to last, as in Rust, and all of them even if one throws.
  static void destroy(void* block, std::size_t size) {
    FirstError error;
    for (std::size_t i = 0; i < size; ++i)
      error.attempt([=] { std::destroy_at(elements(block) + i); });
    error.rethrow();
  }

  static void free(void* block) noexcept { ::operator delete(block, std::align_val_t{kAlignment}); }
};

}  // namespace refrace::rt::detail
