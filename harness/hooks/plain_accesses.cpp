// The target's plain accesses, for the race check. ASan checks them itself, just after these.
#include <algorithm>
#include <cctype>
#include <cstdint>
#include <refrace/detail/abi.hpp>
#include <refrace/detail/events.hpp>

#include "hooks/hook.hpp"
#include "memory/sanitizer.hpp"

namespace refrace {
namespace {

[[gnu::always_inline]] inline void note_access(const volatile void* address, std::size_t size,
                                               bool writes, void* pc) {
  // A size that has gone negative would take us for ever, and is for ASan to report.
  constexpr std::size_t kLargeBlock = std::size_t{1} << 16;
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr) return;
  const bool in_test = scheduler->runs_test();
  if (in_test) scheduler->before_plain_access(address, writes, pc);
  if (!scheduler->memory().is_concurrent()) return scheduler->note_site(pc);
  if (!writes && scheduler->memory().may_speculate(address)) scheduler->before_speculative_read(pc);
  if (size > kLargeBlock) [[unlikely]] {
    if (size > PTRDIFF_MAX) return;
    sanitizer::check_access(address, size, writes, pc);
  }
  if (!in_test) scheduler->count_plain_access(pc);
  scheduler->memory().plain(address, size, writes, pc);
}

// How many bytes a scan reads that ends at the first for which `stops` is true.
template <class Stops>
std::size_t scanned(std::size_t limit, Stops stops) {
  for (std::size_t i = 0; i < limit; ++i) {
    if (stops(i)) return i + 1;
  }
  return limit;
}

std::size_t string_size(const char* text, std::size_t limit = SIZE_MAX) {
  return scanned(limit, [&](std::size_t i) { return text[i] == '\0'; });
}

bool is_among(char character, const char* set) {
  while (*set != '\0' && *set != character) ++set;
  return *set != '\0';
}

std::size_t bytes_searched(const char* text, const char* wanted) {
  for (std::size_t start = 0;; ++start) {
    std::size_t i = 0;
    while (wanted[i] != '\0' && text[start + i] == wanted[i]) ++i;
    if (wanted[i] == '\0') return start + i;
    if (text[start + i] == '\0') return start + i + 1;
  }
}

int lowered(char character) { return std::tolower(static_cast<unsigned char>(character)); }

}  // namespace

extern "C" {

void refrace_read(const volatile void* address, std::size_t size) {
  note_access(address, size, false, REFRACE_CALLER);
}

void refrace_write(const volatile void* address, std::size_t size) {
  note_access(address, size, true, REFRACE_CALLER);
}

void refrace_strict_read(const void* address) {
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().expect_strict_read(address);
}

// Only the bytes on which the result depends, so that a neighbour's write is no race.
void refrace_string_function(detail::StringFunction function, const char* first, const char* second,
                             std::size_t limit) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr || !scheduler->memory().is_concurrent()) return;
  void* const pc = REFRACE_CALLER;
  const auto read = [&](const char* text, std::size_t size) { note_access(text, size, false, pc); };
  const auto write = [&](const char* text, std::size_t size) { note_access(text, size, true, pc); };
  const auto character = static_cast<char>(reinterpret_cast<std::uintptr_t>(second));
  using enum detail::StringFunction;
  switch (function) {
    case Length:
      return read(first, string_size(first, limit));
    case Compare:
    case CompareAnyCase: {
      const std::size_t size = scanned(limit, [&](std::size_t i) {
        return first[i] == '\0' || (function == Compare ? first[i] != second[i]
                                                        : lowered(first[i]) != lowered(second[i]));
      });
      read(first, size);
      return read(second, size);
    }
    case Copy:
    case CopyAndPad: {
      const std::size_t size = string_size(second, limit);
      read(second, size);
      return write(first, function == Copy ? size : limit);
    }
    case Append: {
      const std::size_t had = string_size(first);
      const std::size_t size = string_size(second, limit);
      read(first, had);
      read(second, size);
      return write(first + had - 1, size != 0 && second[size - 1] == '\0' ? size : size + 1);
    }
    case FindCharacter:
    case FindByte:
      return read(first, scanned(limit, [&](std::size_t i) {
                    return first[i] == character || (function == FindCharacter && first[i] == '\0');
                  }));
    case FindString:
      read(second, string_size(second));
      return read(first, bytes_searched(first, second));
    case SpanOf:
    case SpanWithout:
      read(second, string_size(second));
      return read(first, scanned(limit, [&](std::size_t i) {
                    return first[i] == '\0' || is_among(first[i], second) != (function == SpanOf);
                  }));
  }
}

}  // extern "C"

}  // namespace refrace
