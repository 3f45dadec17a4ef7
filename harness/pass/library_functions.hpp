// What the functions of <string.h> read and write.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <refrace/detail/events.hpp>

namespace refrace::pass {

// The other members of both are positions of arguments.
inline constexpr int kNone = -1;

struct BlockFunction {
  llvm::StringRef name;
  int written;
  int read;
  int also_read;
  int size;
};

inline constexpr BlockFunction kBlockFunctions[] = {{"memcpy", 0, 1, kNone, 2},
                                                    {"memmove", 0, 1, kNone, 2},
                                                    {"mempcpy", 0, 1, kNone, 2},
                                                    {"bcopy", 1, 0, kNone, 2},
                                                    {"memset", 0, kNone, kNone, 2},
                                                    {"bzero", 0, kNone, kNone, 1},
                                                    {"explicit_bzero", 0, kNone, kNone, 1},
                                                    {"memcmp", kNone, 0, 1, 2},
                                                    {"bcmp", kNone, 0, 1, 2}};

struct StringCall {
  llvm::StringRef name;
  detail::StringFunction function;
  int second;
  int limit;
};

inline constexpr StringCall kStringFunctions[] = {
    {"strlen", detail::StringFunction::Length, kNone, kNone},
    {"strnlen", detail::StringFunction::Length, kNone, 1},
    {"strrchr", detail::StringFunction::Length, kNone, kNone},
    {"rindex", detail::StringFunction::Length, kNone, kNone},
    {"strdup", detail::StringFunction::Length, kNone, kNone},
    {"strndup", detail::StringFunction::Length, kNone, 1},
    {"strcmp", detail::StringFunction::Compare, 1, kNone},
    {"strncmp", detail::StringFunction::Compare, 1, 2},
    {"strcasecmp", detail::StringFunction::CompareAnyCase, 1, kNone},
    {"strncasecmp", detail::StringFunction::CompareAnyCase, 1, 2},
    {"strcpy", detail::StringFunction::Copy, 1, kNone},
    {"stpcpy", detail::StringFunction::Copy, 1, kNone},
    {"strncpy", detail::StringFunction::CopyAndPad, 1, 2},
    {"stpncpy", detail::StringFunction::CopyAndPad, 1, 2},
    {"strcat", detail::StringFunction::Append, 1, kNone},
    {"strncat", detail::StringFunction::Append, 1, 2},
    {"strchr", detail::StringFunction::FindCharacter, 1, kNone},
    {"index", detail::StringFunction::FindCharacter, 1, kNone},
    {"strchrnul", detail::StringFunction::FindCharacter, 1, kNone},
    {"memchr", detail::StringFunction::FindByte, 1, 2},
    {"rawmemchr", detail::StringFunction::FindByte, 1, kNone},
    {"strstr", detail::StringFunction::FindString, 1, kNone},
    {"strspn", detail::StringFunction::SpanOf, 1, kNone},
    {"strcspn", detail::StringFunction::SpanWithout, 1, kNone},
    {"strpbrk", detail::StringFunction::SpanWithout, 1, kNone}};

// Null if the table has neither that name, nor the one of which it is _FORTIFY_SOURCE's form.
template <class Row, std::size_t Size>
const Row* find_function(const Row (&table)[Size], llvm::StringRef name) {
  if (name.starts_with("__") && name.consume_back("_chk")) name = name.drop_front(2);
  const Row* found = llvm::find_if(table, [&](const Row& row) { return row.name == name; });
  return found != std::end(table) ? found : nullptr;
}

}  // namespace refrace::pass
