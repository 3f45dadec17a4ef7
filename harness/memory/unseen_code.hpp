// What a target ran that the compiler pass had not read. Plain data, which lasts from job to job.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "program/limits.hpp"

namespace refrace {

enum class Sight : std::uint8_t {
  Known,        // the C and C++ runtimes, the sanitizers and the engine
  AtomicsOnly,  // built with ThreadSanitizer's own pass: its plain accesses are unseen
  Plain,        // all unseen, but it has no atomic instruction
  Blind,        // it may synchronise unseen
};

// The range of a piece of assembly begins at the return address of its hook, with this bit added.
// That keeps it apart from the ranges of functions, which may cover it.
inline constexpr std::uintptr_t kAssemblyBit = std::uintptr_t{1} << 62;

struct CodeRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  Sight sight = Sight::Known;
  std::uint64_t last_execution = 0;  // that entered it beside other threads; 0 is none

  bool contains(std::uintptr_t address) const { return address - begin < end - begin; }
};

struct UnseenCode {
  std::uint32_t count = 0;
  std::array<CodeRange, 4096> ranges;
  CodeRange question;  // the worker sets `begin`, and the driver the rest
  std::uint64_t execution = 0;
  std::uint64_t blind_executions = 0;
  const void* x86_site = nullptr;  // the first access or barrier that followed the rules of x86
  // A thread of the target's that runs freely has entered such code, and may be there at any time.
  bool has_blind_thread = false;

  // Of the execution that is under way.
  bool blind = false;
  std::array<std::uint16_t, kThreadSlots> last_entered{};  // by thread: an index, plus 1

  std::span<const CodeRange> met() const { return {ranges.data(), count}; }
  void begin_execution() {
    ++execution;
    blind = has_blind_thread;
    blind_executions += blind ? 1 : 0;
    last_entered = {};
  }
};

}  // namespace refrace
