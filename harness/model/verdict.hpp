// What was wrong with an execution.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "program/program.hpp"

namespace refrace {

enum class FindingKind : std::uint8_t {
  DataRace,
  UseAfterFree,
  DoubleFree,
  Leak,
  WrongResult,
  Deadlock,
  Livelock,
  NotLockFree,
  Crash,
  UndefinedBehaviour,
  TestFailed,
};

inline constexpr std::array<std::string_view, 11> kFindingKindNames = {
    "data-race",  "use-after-free", "double-free",   "leak",  "wrong-result",
    "deadlock",   "livelock",       "not-lock-free", "crash", "undefined-behaviour",
    "test-failed"};

inline std::string_view name_of(FindingKind kind) {
  return kFindingKindNames[static_cast<std::size_t>(kind)];
}

inline bool is_hang(FindingKind kind) {
  return kind == FindingKind::Deadlock || kind == FindingKind::Livelock ||
         kind == FindingKind::NotLockFree;
}

struct Verdict {
  FindingKind kind;
  // A sentence in which {call}, {result} and {object} stand for the two fields below.
  std::string_view cause;
  std::optional<std::uint32_t> call = std::nullopt;
  ObjectId object = 0;
  const void* leaked = nullptr;  // an address within a block that was left behind
};

}  // namespace refrace
