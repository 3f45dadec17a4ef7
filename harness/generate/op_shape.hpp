// What an operation's operands say about its use. The generator knows operations by this alone.
#pragma once

#include <array>
#include <bit>

#include "program/op_table.hpp"

namespace refrace {

// In order of code. A target has few of the table's operations, so this goes a word at a time.
template <class Visit>
void for_each_code(const OpSet& ops, Visit visit) {
  const auto words = std::bit_cast<std::array<std::uint64_t, kMaxOpCodes / 64>>(ops);
  for (std::size_t word = 0; word < words.size(); ++word) {
    for (std::uint64_t rest = words[word]; rest != 0; rest &= rest - 1) {
      const auto code = static_cast<OpCode>(64 * word + std::countr_zero(rest));
      visit(code);
    }
  }
}

bool takes(const OpInfo& info, KindId kind);
bool takes_a_handle(const OpInfo& info);
bool has_role(const OpInfo& info, Role role);

// It gives the kind from nothing but handles: `make`, `clone`, `downgrade`.
bool derives(const OpInfo& info, KindId kind);
// It has two variables, and puts a reference from the second into the first.
bool converts(const OpInfo& info, KindId from);
bool empties_a_cell(const OpInfo& info, KindId kind);

// It works on an entry of a table that its first handle's object has, such as an association.
bool is_keyed(const OpInfo& info);
bool writes_an_entry(const OpInfo& info);

// They need one capability, or work on one kind of variable that is not a strong handle.
bool share_a_subject(const OpInfo& a, const OpInfo& b);

}  // namespace refrace
