// The result of a declared operation, as one number that says what it is. One with several parts is
// the hash of its text, which this process must have learnt in order to print it.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "program/op_table.hpp"

namespace refrace {

enum class ValueKind : std::uint8_t { Nothing, Boolean, Integer, Empty, Object, Text };

std::int64_t make_value(ValueKind kind, std::int64_t number = 0);
ValueKind kind_of_value(std::int64_t value);
// For what print_value() gives, in any spacing and case.
std::int64_t value_of_text(std::string_view text);
// Empty for Nothing.
std::string print_value(std::int64_t value);
// The results of one line that ran several times.
std::string print_results_in_turn(const OpInfo& info, std::span<const std::int64_t> results);

}  // namespace refrace
