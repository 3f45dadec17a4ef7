// What crosses between a target and the engine for declared operations. See ../abi.hpp.
#pragma once

#include <cstdint>
#include <refrace/detail/abi.hpp>

namespace refrace::detail {

struct ItemAccess;

inline constexpr int kLargestId = 32'767;
inline constexpr int kMostParameters = 3;
inline constexpr int kLongestList = 3;

// An item's word has its id, and above that the serial number of this copy. That is 0 for an empty
// item, and for one of the oracle's, which is not tracked.
inline constexpr std::uint64_t kItemIdBits = 0xffff;
inline constexpr std::uint64_t kDestroyedItem = 0xdead'dead'dead'0000;

enum class ParameterKind : std::uint8_t {
  Item,
  Number,
  Items,
  Numbers,
  Key,
  Strong,
  Token,
  ThreadId,
};

struct ParameterType {
  ParameterKind kind;
  int keys;
};

struct Argument {
  // The ids of items, numbers, or a token.
  std::uint64_t values[kLongestList];
  int count;
  const void* strong;
};

struct Invocation {
  void* state;  // a Shared, or a Reference
  void* local;
  Argument arguments[kMostParameters];
  const std::int64_t* claimed;  // for `accepts`: the words of the result to judge
};

// A callable of the adapter's. `call` returns what `accepts` or `ready` says.
struct ErasedCallable {
  bool (*call)(void* callable, Invocation* invocation);
  void* callable;
  bool takes_local;
};

enum class MayFail : std::uint8_t { Never, WhenOverlapped, Always };

// A result is sent as words, in the order of its shape. That is a letter for its type, followed by
// the shapes of its parts.
enum Shape : char {
  kVoidShape = 'v',
  kBoolShape = 'b',
  kIntegerShape = 'i',
  kItemShape = 't',      // the id
  kStrongShape = 's',    // the engine's name for the object
  kOptionalShape = 'o',  // 0; or 1 and the value
  kPairShape = 'p',
  kVectorShape = 'l',  // the size, and each element
};

struct DeclaredOperation {
  const char* name;
  int parameter_count;
  ParameterType parameters[kMostParameters];
  const char* result_shape;
  bool takes_const;
  ErasedCallable on_shared;
  ErasedCallable on_reference;
  ErasedCallable accepts;
  ErasedCallable ready;
  const char* wake;
  const char* role;
  MayFail may_fail;
  bool unchecked;
  bool lock_free;
};

}  // namespace refrace::detail

extern "C" {
// The operation lasts, and its modifiers may follow.
void refrace_declare_operation(const refrace::detail::DeclaredOperation* operation);

void refrace_result_word(refrace::detail::Invocation* invocation, std::int64_t word);
// In place of a word. It may move from the handle.
void refrace_result_strong(refrace::detail::Invocation* invocation, void* strong);
// The oracle's handle for such a word, or null.
const void* refrace_oracle_strong(refrace::detail::Invocation* invocation, std::int64_t word);

void refrace_item_used(std::uint64_t word);
// Returns the word of the copy.
std::uint64_t refrace_item_copied(std::uint64_t word);
void refrace_item_destroyed(std::uint64_t word);
}
