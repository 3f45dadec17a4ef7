// What an object is, and its life cycle.
//
// Three counts keep three things alive:
//
//   strong    the object's fields   one for each owner
//   unowned   the object's memory   one for each unowned reference, +1 until teardown ends
//   weak      the side table        one for each weak variable, +1 until the memory is freed
//
// The first two start in the header. They move to a side table, in one step and for good, at the
// first weak reference, when the strong count outgrows the header or, in the lock-free variant, at
// the first association. A weak variable points to that table and never to the object, so nobody
// has to find the variables when the object dies.
//
// The states only go forward:
//
//   LIVE       Everything works. The release that takes strong to 0 enters DYING in the same step,
//              so no try_retain or weak load can slip in between.
//   DYING      That thread tears the object down: (1) `dealloc`, then destructors, most derived
//              first; (2) associations, until none is left; (3) the side table's link to the object
//              is cut; (4) the implicit unowned count is dropped. Weak loads and stores yield nil.
//              Retain and release move a temporary count that starts at 0 and never restarts
//              teardown. Releasing it at 0 is an over-release; leaving it above 0 after step 2 is
//              an escaped reference.
//   DESTROYED  The memory is kept for unowned references, so that using one is detected. Retain,
//              release and unowned_load are fatal. Skipped when there are none.
//   FREED      Only the side table is left, for weak variables, which read nil. Skipped when there
//              are none.
//   GONE       Nothing is left, so nothing can observe this state.
//
// Nil and immortals (objects made so, classes, metaclasses, tagged pointers) have no counts and no
// side table. Immortals are always LIVE.
#pragma once

#include <atomic>
#include <cstdint>
#include <new>

namespace refrace::rt {

struct Class;

enum class State : std::uint8_t { Live, Dying, Destroyed, Freed };

// The header. An instance's fields follow it.
struct alignas(16) Object {
  Class* isa;                       // read it through class_of()
  std::atomic<std::uint64_t> word;  // see detail/count_word.hpp
};
static_assert(sizeof(Object) == 16 && sizeof(void*) == 8);
static_assert(__STDCPP_DEFAULT_NEW_ALIGNMENT__ >= alignof(Object));
static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

inline std::uintptr_t to_word(const void* pointer) noexcept {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

template <class T = Object>
T* from_word(std::uintptr_t word) noexcept {
  return reinterpret_cast<T*>(word);
}

// The fields of `x`, seen as a T.
template <class T>
T& fields(Object* x) noexcept {
  static_assert(alignof(T) <= alignof(Object));
  return *std::launder(reinterpret_cast<T*>(x + 1));
}

// A tagged pointer has no memory: bit 0 is set, bits 1-3 pick a class, and 60 bits are payload.
inline constexpr unsigned kTaggedClasses = 8;

inline Object* make_tagged(unsigned class_index, std::uint64_t payload) noexcept {
  return from_word(payload << 4 | (class_index % kTaggedClasses) << 1 | 1);
}
inline bool is_tagged(const Object* x) noexcept { return (to_word(x) & 1) != 0; }
inline unsigned tagged_class_index(const Object* x) noexcept {
  return (to_word(x) >> 1) % kTaggedClasses;
}
inline std::uint64_t tagged_payload(const Object* x) noexcept { return to_word(x) >> 4; }

// Neither nil nor tagged. With the tag turned into the sign, that is one test.
inline bool has_header(const Object* x) noexcept {
  return static_cast<std::intptr_t>(to_word(x) >> 1 | to_word(x) << 63) > 0;
}

}  // namespace refrace::rt
