// Reads a sanitizer's report out of a worker's log.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/verdict.hpp"

namespace refrace {

// Workers are told to print frames like this, and unsymbolised, which is many times faster.
inline constexpr std::string_view kStackTraceFormat = "refrace-frame %o %m";

struct CodeAddress {
  std::string module;
  std::uint64_t offset = 0;

  auto operator<=>(const CodeAddress&) const = default;
};

struct SourceLine {
  std::string function;
  std::string file;  // the module, where there is no debug information
  std::uint32_t line = 0;
};

struct MemoryRange {
  std::uintptr_t begin = 0;
  std::uint64_t size = 0;

  bool contains(const volatile void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - begin < size;
  }
};

struct Stack {
  std::string what;  // "atomic write of 4 bytes", "freed"
  std::optional<ThreadId> thread;
  std::vector<CodeAddress> addresses;
  std::vector<SourceLine> lines;  // innermost first, with inlined calls; for the caller to fill
  bool frees = false;             // though its first line is no function that does
  MemoryRange memory = {};        // that it touches: the whole block, if the sanitizer names one
  std::uint16_t carrier = 0;      // in place of `thread`, for one that the target has started
};

struct SanitizerReport {
  FindingKind kind;
  std::string cause;
  std::vector<Stack> stacks;
  bool deliberate = false;  // an abort or a trap, as of a failed assertion
};

std::optional<SanitizerReport> read_sanitizer_report(std::string_view log);

// The last few lines that the target itself printed, such as a failed assertion.
std::vector<std::string> last_words(std::string_view log);

}  // namespace refrace
