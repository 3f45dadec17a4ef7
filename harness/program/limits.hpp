// The size limits of a program, as docs/programs.md states them.
#pragma once

#include <cstddef>
#include <cstdint>

namespace refrace {

inline constexpr std::size_t kMaxFileBytes = std::size_t{256} * 1024;
inline constexpr std::size_t kMaxThreads = 64;
// For the main thread, a program's threads, and those that the target has started and not joined.
inline constexpr std::size_t kThreadSlots = 255;
inline constexpr std::uint32_t kMaxTestSteps = 10'000'000;
inline constexpr std::size_t kMaxScripts = 64;
inline constexpr std::size_t kMaxOps = 2048;
inline constexpr std::uint32_t kMaxTimes = 2048;
inline constexpr std::size_t kMaxCalls = 6000;  // of declared operations, with their repeats
inline constexpr std::size_t kMaxDeclarations = 64;
inline constexpr std::size_t kMaxVariables = 1024;
inline constexpr std::size_t kMaxNameLength = 32;
inline constexpr std::size_t kMaxDecisions = 2048;
inline constexpr std::uint32_t kMaxMinute = 80'000'000;
inline constexpr std::uint32_t kMaxRepeats = 100'000;

}  // namespace refrace
