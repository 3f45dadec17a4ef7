// A case is a small function that is compiled in several ways, one of them without the pass. All
// must compute the same, and those with the pass must make the events that the case lists.
#pragma once

#include <cstddef>
#include <cstdint>

namespace refrace::pass::test {

struct State {
  // Plain accesses are recorded only here.
  alignas(16) std::uint64_t memory[4];
  std::uint64_t a, b, c, d;
  bool flags[16];

  // The middle of the memory, so that a bit's number may be negative.
  template <class T>
  T& word() {
    return *reinterpret_cast<T*>(&memory[2]);
  }
  bool operator==(const State&) const = default;
};

struct [[gnu::visibility("default")]] Case {
  // Joins the list of all cases.
  Case(const char* variant, const char* name, const char* events, void (*run)(State&)) noexcept;

  const char* variant;
  const char* name;
  const char* events;  // a regular expression. recorder.cpp has their names
  void (*run)(State&);
  const Case* next;
};

}  // namespace refrace::pass::test

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define CASE(name, events)                                                                    \
  static void name(::refrace::pass::test::State& s);                                          \
  static const ::refrace::pass::test::Case name##_case(REFRACE_VARIANT, #name, events, name); \
  static void name([[maybe_unused]] ::refrace::pass::test::State& s)
// NOLINTEND(bugprone-macro-parentheses)
