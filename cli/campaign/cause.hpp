// Whether two findings are one bug. A signature says where the harm showed, which is neither: one
// missed check is a use after free in one schedule and a race in another, and two mistakes may well
// end on the same two lines.
#pragma once

#include <cstdint>
#include <set>
#include <string>

namespace refrace {

// What a shrunk finding needs in order to fail. All but `harm` are empty if it was never shrunk.
struct Cause {
  enum class Harm : std::uint8_t {
    Other,
    EarlyDeath,  // a use after free, a double free, or a race with either
    Leak,
    WrongResult,
    Race,
    Hang,
  };
  using Names = std::set<std::string>;

  Harm harm = Harm::Other;
  bool is_known = false;
  bool has_script = false;  // a destructor runs operations, as if another thread came between
  Names operations;         // of its program, but for those that every adapter has
  // What those need of the adapter. Operations on one kind of cell or handle count as one.
  Names parts;
  Names interrupted;  // the operations that have a window
  // Where a thread must be stopped within an operation: a line, kCalledFrom, and its caller's.
  Names windows;
  Names orders;     // the lines at which a stronger memory order takes the failure away
  Names functions;  // in which those windows and orders lie
  Names clues;      // anything else that only findings of one bug share

  static constexpr const char* kCalledFrom = " from ";
};

// No one mistake could give both.
bool are_apart(const Cause& a, const Cause& b);
// They need the same mistake.
bool have_one_root(const Cause& a, const Cause& b);
// They do like harm by like means. That is enough only if nothing suggests a second bug.
bool are_alike(const Cause& a, const Cause& b);
// As far as can be told when an edit has moved the lines.
bool could_have_become(const Cause& then, const Cause& now);
// Leaves out of `now` the orders that `then` did without, if they have others in common. A second
// bug may add to what hides the first, and must not be taken for it.
void narrow(Cause& now, const Cause& then);

}  // namespace refrace
