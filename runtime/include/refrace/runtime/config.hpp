// The template argument of everything in the runtime: a variant and its limits.
//
// To change a limit, derive and hide it:
//
//   struct Tiny : LockFree { static constexpr std::uint32_t kInlineStrongMax = 2; };
//
// Each configuration is a runtime of its own, with its own locks, tables and pools. Any number can
// share a process, but an object must stay with the one that made it. One of your own that
// several shared libraries use is declared REFRACE_PROCESS_WIDE, as these are.
#pragma once

#include <cstddef>
#include <cstdint>

#include <refrace/runtime/detail/visibility.hpp>

namespace refrace::rt {

struct REFRACE_PROCESS_WIDE Limits {
  // The largest strong count kept in the header. One more forms a side table.
  static constexpr std::uint32_t kInlineStrongMax = 255;
  // Passing one of these is fatal. The unowned and weak limits include the implicit count.
  static constexpr std::uint32_t kStrongMax = 1U << 30;
  static constexpr std::uint32_t kUnownedMax = (1U << 31) - 1;
  static constexpr std::uint32_t kWeakMax = UINT32_MAX;
  static constexpr std::size_t kArcCountMax = PTRDIFF_MAX;

  static constexpr std::size_t kPoolPageEntries = 505;
  // The first size of a class's method cache, which doubles as it fills. A power of two. It is
  // roomy, since a send is slower for each bucket that it must pass.
  static constexpr std::size_t kMethodCacheEntries = 32;
  static constexpr std::size_t kTypeIdMax = 1023;
  // A branch of the lock-free association trie has 2^kTrieBits children.
  static constexpr unsigned kTrieBits = 3;
  // This many of an owner's first entries are also found without the trie.
  static constexpr std::uint8_t kAssociationShortcuts = 4;
  static constexpr std::size_t kLockStripes = 64;
};

// Counts, weak variables, slots and associations never wait for another thread.
struct REFRACE_PROCESS_WIDE LockFree : Limits {
  static constexpr bool kLockFree = true;
};

// Side tables, weak variables, slots and Arc counts are guarded by address-striped spinlocks, and
// all associations by one more.
struct REFRACE_PROCESS_WIDE Spinlock : Limits {
  static constexpr bool kLockFree = false;
};

namespace detail {
// Named, and never called, wherever objects are made. See c_variant.hpp.
template <class C>
struct MakesObjects {};
void note_objects_of(...);
}  // namespace detail

}  // namespace refrace::rt
