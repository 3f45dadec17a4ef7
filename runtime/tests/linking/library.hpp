#pragma once

#include <array>
#include <refrace/runtime/runtime.hpp>

using Addresses = std::array<const void*, 4>;

// Static, so that each side answers for itself.
template <class C>
static Addresses addresses_here() {
  namespace rt = refrace::rt;
  using Locks = rt::detail::Sync<rt::Spinlock>;
  return {&rt::selectors::kCopy, &rt::detail::tagged_classes<C>, &Locks::cell_locks,
          &Locks::count_locks};
}

template <class C>
struct [[gnu::visibility("default")]] Library {
  static Addresses addresses();
  // Autoreleases `x`, and gives a tagged pointer `value`.
  static void use(refrace::rt::Object* x, refrace::rt::Object* value);
};
