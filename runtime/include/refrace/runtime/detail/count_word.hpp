// The bits behind the counts.
//
//   Counts        | strong: 31 | unowned: 31 | state: 2 |
//   header word   | Counts, with strong cut to 28 bits | associations | immortal | 0 |
//            or   | address of the side table                                    | 1 |
//   weak word     | version: 30 | weak: 34 |
//
// Every field that a cell's writer adds to is wider than its limit, so that adding cannot fail.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/object.hpp>

namespace refrace::rt::detail {

struct Counts {
  static constexpr std::uint64_t kStateMask = 3;
  static constexpr std::uint64_t kOneUnowned = kStateMask + 1;
  static constexpr std::uint64_t kOneStrong = kOneUnowned << 31;

  std::uint64_t bits;

  constexpr std::uint64_t strong() const { return bits / kOneStrong; }
  constexpr std::uint64_t unowned() const { return bits % kOneStrong / kOneUnowned; }
  constexpr State state() const { return static_cast<State>(bits & kStateMask); }
  constexpr void enter(State next) { bits = (bits & ~kStateMask) | static_cast<unsigned>(next); }
};

// Live, with one owner and no unowned reference; and the same once that owner has let go.
inline constexpr Counts kSoleOwner{Counts::kOneStrong | Counts::kOneUnowned};
inline constexpr Counts kDyingAlone{Counts::kOneUnowned | static_cast<unsigned>(State::Dying)};

struct Header {
  // The tag is in the low bit so that a leak scanner still sees a pointer into the table.
  static constexpr std::uint64_t kSideTable = 1;
  static constexpr std::uint64_t kImmortal = 2;
  static constexpr std::uint64_t kHasAssociations = 4;
  static constexpr unsigned kFlagBits = 3;
  static constexpr std::uint64_t kStrongCapacity = (UINT64_MAX >> kFlagBits) / Counts::kOneStrong;

  static constexpr Counts counts(std::uint64_t word) { return {word >> kFlagBits}; }
  static constexpr std::uint64_t pack(Counts counts) { return counts.bits << kFlagBits; }
  // Keeps the flags. A change by a constant compiles to one addition.
  static constexpr std::uint64_t with_counts(std::uint64_t word, Counts changed) {
    return word + ((changed.bits - counts(word).bits) << kFlagBits);
  }
  // The flag bits of a side table's address are zero, so this needs no test for one.
  static constexpr bool immortal(std::uint64_t word) { return (word & kImmortal) != 0; }
};

struct WeakWord {
  // Each increment also bumps the version, so that is_unique() can tell "no weak reference all
  // along" from "none before and none after".
  static constexpr std::uint64_t kOneVersion = std::uint64_t{1} << 34;

  static constexpr std::uint64_t count(std::uint64_t word) { return word % kOneVersion; }
};

struct SideTable {
  std::atomic<std::uint64_t> counts;
  std::atomic<std::uint64_t> weak;
  // Plain: read only by a thread that holds a strong count, and cut only when none is left.
  Object* object;
  // The lock-free variant keeps the root of its trie here, and the spinlock variant just the flag.
  std::atomic<std::uintptr_t> associations;
  std::atomic<std::uintptr_t> shortcuts{0};  // to entries of that trie: see shortcuts.hpp
};
static_assert(alignof(SideTable) >= 1U << Header::kFlagBits);

}  // namespace refrace::rt::detail
