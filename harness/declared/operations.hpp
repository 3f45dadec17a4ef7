// The operations that the target has declared.
#pragma once

#include <refrace/detail/declared/abi.hpp>
#include <span>
#include <string>
#include <vector>

#include "program/declaration.hpp"

namespace refrace {

struct Operation : detail::DeclaredOperation {
  OpCode code = 0;
  const Operation* woken_by = nullptr;

  bool waits() const { return ready.call != nullptr; }
  Declaration& declaration() const { return *op_info(code).declaration; }
};

// In the adapter's order. Throws std::invalid_argument for a mistake in them.
std::vector<Declaration> declarations_of_target();
// Gives each its row, with these codes, and so makes it one that programs can call.
void adopt_operations(std::span<const OpCode> codes);

const Operation& operation_of(OpCode code);
// Otherwise the oracle is `Shared` itself.
bool has_reference();

}  // namespace refrace
