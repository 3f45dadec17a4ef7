// An atomic object of a size that the processor has no instruction for becomes a call to libatomic,
// which the compiler pass leaves alone. These take its place, so that each call counts once. They
// are weak, for a target that brings its own.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "tally.hpp"

namespace refrace::bench {
namespace {

std::mutex objects_mutex;

struct LargeAccess {
  LargeAccess() {
    ++tally.large_atomics;
    ++tally.irregular_atomics;
  }

  HiddenFromCallgrind hidden;
  std::lock_guard<std::mutex> lock{objects_mutex};
};

}  // namespace

// The compiler keeps libatomic's names for its built-ins.
[[gnu::weak]] void large_load(std::size_t size, void* object, void* into, int) asm("__atomic_load");
[[gnu::weak]] void large_store(std::size_t size, void* object, void* from,
                               int) asm("__atomic_store");
[[gnu::weak]] void large_exchange(std::size_t size, void* object, void* from, void* into,
                                  int) asm("__atomic_exchange");
[[gnu::weak]] bool large_compare_exchange(std::size_t size, void* object, void* expected,
                                          void* desired, int, int) asm("__atomic_compare_exchange");

void large_load(std::size_t size, void* object, void* into, int /*order*/) {
  const LargeAccess access;
  std::memcpy(into, object, size);
}

void large_store(std::size_t size, void* object, void* from, int /*order*/) {
  const LargeAccess access;
  std::memcpy(object, from, size);
}

// `from` and `into` may be the same.
void large_exchange(std::size_t size, void* object, void* from, void* into, int /*order*/) {
  const LargeAccess access;
  std::memmove(into, from, size);
  auto* bytes = static_cast<char*>(object);
  std::swap_ranges(bytes, bytes + size, static_cast<char*>(into));
}

bool large_compare_exchange(std::size_t size, void* object, void* expected, void* desired,
                            int /*order*/, int /*failure_order*/) {
  const LargeAccess access;
  const bool equal = std::memcmp(object, expected, size) == 0;
  std::memcpy(equal ? object : expected, equal ? desired : object, size);
  return equal;
}

}  // namespace refrace::bench
