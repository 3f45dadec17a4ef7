// The calls that the compiler pass (harness/pass) puts into a target, and the engine defines. Each
// learns its place in the target from its return address.
#pragma once

#include <cstddef>
#include <cstdint>
#include <refrace/detail/abi.hpp>

namespace refrace::detail {

__extension__ using AtomicValue = unsigned __int128;

enum class AtomicOperation : std::uint8_t {
  Load,
  Store,
  Exchange,
  Add,
  Sub,
  And,
  Or,
  Xor,
  Nand,
  CompareExchange,
  // Any other update is these two, and one event. The first gives the newest value, from which the
  // target computes the next with no other call between. The second is a compare-exchange, which
  // can fail only on threads that run in parallel; the target then begins again.
  BeginUpdate,
  EndUpdate,
};

// Whose rules an access follows.
enum class AtomicSource : std::uint8_t {
  Language,  // those of C++, by its order
  Assembly,  // those of x86; an update is a `lock` form
  Volatile,  // those of x86 and the compiler. Also a lone access between two compiler barriers
};

// Passed as the 8 bytes that it is, in one register.
struct AtomicKind {
  AtomicOperation operation;
  std::uint8_t size;  // 1, 2, 4, 8 or 16
  AtomicSource source;
  // The values of std::memory_order. Only those of the language have any.
  std::uint8_t order;
  std::uint8_t failure_order;
  // A volatile store of a value that was computed from a volatile load of its address: `n++`.
  bool rewrites;
  // A weak compare-exchange that is only tried again if it fails spuriously.
  bool only_retries;
  std::uint8_t unused;
};
static_assert(sizeof(AtomicKind) == sizeof(std::uint64_t));

// What else orders accesses, beside the language's fence.
enum class Barrier : std::uint8_t {
  // mfence, and a `lock` form on a local that no other thread can reach.
  Full,
  // sfence, lfence, and an empty asm that clobbers memory and has no operands.
  AcquireRelease,
  // atomic_signal_fence, and any other asm that clobbers memory. It matters only to a later
  // volatile store.
  Compiler,
};

// What a function of <string.h> does with its arguments `first`, `second` and `limit`. One that has
// no limit passes SIZE_MAX.
enum class StringFunction : std::uint8_t {
  Length,          // strlen, strnlen, strrchr, strdup, strndup: reads `first` to its end
  Compare,         // strcmp, strncmp: reads both up to where they differ
  CompareAnyCase,  // strcasecmp, strncasecmp
  Copy,            // strcpy, stpcpy: `second` to `first`
  CopyAndPad,      // strncpy, stpncpy
  Append,          // strcat, strncat
  FindCharacter,   // strchr, strchrnul: `second` is the character
  FindByte,        // memchr, rawmemchr: likewise
  FindString,      // strstr
  SpanOf,          // strspn
  SpanWithout,     // strcspn, strpbrk
};

// The 8 bytes in front of every function that the pass has seen.
inline constexpr std::uint64_t kSeenFunction = 0x01'65'63'61'72'66'65'72;

}  // namespace refrace::detail

extern "C" {
// Returns the value that it read. Values are zero-extended.
refrace::detail::AtomicValue refrace_atomic(volatile void* address,
                                            refrace::detail::AtomicKind kind,
                                            refrace::detail::AtomicValue operand,
                                            refrace::detail::AtomicValue expected);
// Before a weak compare-exchange. If it returns 1, that fails, and is a load of its failure order.
int refrace_fails_spuriously();
// `order` is a std::memory_order.
void refrace_fence(int order);
void refrace_barrier(refrace::detail::Barrier barrier);
void refrace_pause();

// Before a plain access, or a block of them such as memcpy's or memcmp's.
void refrace_read(const volatile void* address, std::size_t size);
void refrace_write(const volatile void* address, std::size_t size);
void refrace_string_function(refrace::detail::StringFunction function, const char* first,
                             const char* second, std::size_t limit);

// Before a call through a pointer, or of a function that is defined in another file. It is a
// compiler barrier too.
void refrace_call(const void* function);
// Before assembly that may touch shared memory, and that the pass could not read.
void refrace_unread_assembly();

// Before a throwing `operator new`. Returns null, or a function to call in its place, which throws.
refrace::detail::ErasedFunction refrace_allocation_fails(void* caller);
// Around each call that a destructor makes.
void refrace_enter_destructor();
void refrace_leave_destructor();
}
