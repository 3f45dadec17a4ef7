// Writes litmus tests, and runs them through the compiler pass and the hooks.
#pragma once

#include "axioms.hpp"

namespace refrace::test {

using Kind = Instruction::Kind;
using enum Order;
enum Location : int { X, Y, Z };

inline Instruction load(int at, Order order = Relaxed) { return {Kind::Load, order, at}; }
inline Instruction store(int at, int value, Order order = Relaxed) {
  return {Kind::Store, order, at, value};
}
inline Instruction swap(int at, int value, Order order = Relaxed) {
  return {Kind::Exchange, order, at, value};
}
inline Instruction cas(int at, int expected, int value, Order order) {
  return {Kind::Cas, order, at, value, expected};
}
inline Instruction fence(Order order) { return {Kind::Fence, order}; }

// Each returns what the instruction read, or -1. The last two take no notice of its order.
using Perform = int (*)(const Instruction& instruction, int* memory);
int with_built_ins(const Instruction& instruction, int* memory);
int with_assembly(const Instruction& instruction, int* memory);
// With __sync built-ins for the rest.
int with_volatile(const Instruction& instruction, int* memory);

// Under every schedule and every weak choice. It expects the complete search to give the same.
std::set<Values> observed_outcomes(const Litmus& litmus, Perform perform = with_built_ins);

}  // namespace refrace::test
