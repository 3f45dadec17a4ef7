// The calls of declared operations in a program: their fresh values, repeats and roles.
#pragma once

#include <vector>

#include "program/declaration.hpp"
#include "program/program.hpp"

namespace refrace {

inline constexpr std::uint32_t kLargestFresh = 32'767;
inline constexpr std::uint32_t kLongestList = 3;
// Three fit into one operand.
inline constexpr std::uint32_t kLargestInList = 1023;
// For Role::Times: once after each call of the repeated operation above, or else once.
inline constexpr std::uint32_t kInTurn = 0;

std::vector<std::uint32_t> unpack_list(std::uint32_t operand);
std::uint32_t pack_list(const std::vector<std::uint32_t>& values);

inline bool is_call(const Op& op) { return op.info().declaration != nullptr; }
bool has_calls(const Program& program);
// Whether a thread has a call that may wait.
bool has_waiting_calls(const Program& program);
// Null for an operation that cannot repeat.
std::uint32_t* times_argument(Op& op);
std::uint32_t times_of(const Op& op);
// The Items and Numbers that are written in it.
std::vector<std::uint32_t> fresh_values_of(const Op& op);
// With the repeats.
std::size_t count_calls(const Program& program);

// After edits: gives each fresh value that is 0 or repeats another a new one, takes calls out of
// scripts, puts the drain at the end of the set-up, and keeps repeats within kMaxCalls.
void put_calls_in_order(Program& program);
// Makes the fresh values 1, 2, 3 and so on, and keeps which is the larger.
void renumber_fresh_values(Program& program);

// A role belongs to the first thread that has one of its operations, or else to thread 0.
ThreadId owner_of_role(const Program& program, std::uint32_t role);

// One run of an operation.
struct Turn {
  Op op;                 // with the arguments of this run
  std::uint16_t index;   // in its block
  bool repeats = false;  // it follows from the line of the turn before
};
// By block.
std::vector<std::vector<Turn>> unroll(const Program& program);

// Values that no line of the program has, in an order that is neither rising nor falling.
class SpareValues {
 public:
  // Repeats draw on the start of that order, and never get this far.
  static constexpr std::uint32_t kPastRepeats = 24'000;

  explicit SpareValues(const Program& program, std::uint32_t skipped = 0);
  // Both give 0 once there are none left.
  std::uint32_t next();
  std::uint32_t next_for_list();

 private:
  std::vector<std::uint32_t> taken_;
  std::uint32_t drawn_;
  std::uint32_t last_for_list_ = kLargestInList + 1;
};

// The same operation, for one call with new values and with its keys moved on by `lap`.
Op repeated(Op op, std::uint32_t lap, SpareValues& spare);

}  // namespace refrace
