// Misuse that the runtime detects, and the one handler that hears of it.
#pragma once

namespace refrace::rt {

enum class Cause {
  OverRelease,
  EscapedReference,
  CountOverflow,
  UnownedAfterDeath,
  BadPolicy,
  NilArgument,
  BadPoolToken,
  UnrecognizedSelector,
  BadClass,
  MutatedCollection,
};

// "over-release", "count-overflow" and so on.
const char* name_of(Cause cause) noexcept;

// Runs with no lock held. `message` starts with the cause's name and lasts for the call. A handler
// may throw; if it returns, the process aborts.
using FatalHandler = void (*)(Cause cause, const char* message);

// Returns the previous handler. Null stands for the default, which prints the message and aborts.
FatalHandler set_fatal_handler(FatalHandler handler) noexcept;

[[noreturn, gnu::cold]] void fatal(Cause cause, const char* detail);

}  // namespace refrace::rt
