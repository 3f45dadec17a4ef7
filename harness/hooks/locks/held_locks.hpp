// The locks that the program's threads hold, for what a lock cannot tell by itself.
#pragma once

#include <cstdint>

namespace refrace {

struct HeldLock {
  enum class Kind : std::uint8_t { Exclusive, Robust, Shared, Spin };

  const volatile void* lock;
  Kind kind;
  // POSIX does not forbid freeing a held lock that is never destroyed. C++ does, and libstdc++'s
  // locks are those that no call initialised. Their destructors make no call either.
  bool must_outlive_hold;
  void* pc;
};

// Both do nothing on a thread that is not the program's.
void note_held(const HeldLock& held);
// Returns whether the calling thread held it.
bool forget_held(const volatile void* lock);

bool is_noted_as_held(const volatile void* lock);

}  // namespace refrace
