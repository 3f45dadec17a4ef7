// The engine's own allocator and block moves, which the build keeps private to it.
//
// The sanitizers intercept malloc and memcpy even in uninstrumented code. TSan would see the engine
// use its own data from one thread after another, with no edge between them, and report races; and
// the engine's blocks would be counted among the target's. These go to glibc past the interceptors.
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>

extern "C" {
void* __libc_malloc(std::size_t size);
void __libc_free(void* block);
void* checked_memcpy(void*, const void*, std::size_t, std::size_t) asm("__memcpy_chk");
void* checked_memmove(void*, const void*, std::size_t, std::size_t) asm("__memmove_chk");
void* checked_memset(void*, int, std::size_t, std::size_t) asm("__memset_chk");

// A bound that the compiler could see through would let it turn those back into the plain
// functions.
static const volatile std::size_t kUnbounded = SIZE_MAX;

void* memcpy(void* to, const void* from, std::size_t size) {
  return checked_memcpy(to, from, size, kUnbounded);
}

void* memmove(void* to, const void* from, std::size_t size) {
  return checked_memmove(to, from, size, kUnbounded);
}

void* memset(void* to, int byte, std::size_t size) {
  return checked_memset(to, byte, size, kUnbounded);
}

int memcmp(const void* left, const void* right, std::size_t size) {
  const auto* a = static_cast<const unsigned char*>(left);
  const auto* b = static_cast<const unsigned char*>(right);
  for (std::size_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

int bcmp(const void* left, const void* right, std::size_t size) {
  return memcmp(left, right, size);
}

std::size_t strlen(const char* text) {
  std::size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}
}

// The array and nothrow forms of the engine's copy of libstdc++ end up in these.
void* operator new(std::size_t size) {
  void* block = __libc_malloc(size);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept { __libc_free(block); }
void operator delete(void* block, std::size_t) noexcept { __libc_free(block); }
