// The result of a declared operation, as one number that says what it is. One with several parts is
// the hash of its text, which this process must have learnt in order to print it.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "program/op_table.hpp"

namespace refrace {

enum class ResultKind : std::uint8_t { Nothing, Boolean, Integer, Empty, Object, Text };

std::int64_t make_value(ResultKind kind, std::int64_t number = 0);
ResultKind kind_of_value(std::int64_t value);
// For what print_value() gives, in any spacing and case.
std::int64_t value_of_text(std::string_view text);
// Empty for Nothing.
std::string print_value(std::int64_t value);
// The results of one line that ran several times.
std::string print_results_in_turn(const OpInfo& info, std::span<const std::int64_t> results);

// Takes the texts of results to another process. Plain data.
class ResultTexts {
 public:
  void clear() { size_ = 0; }
  // Does nothing for a value that needs no text, or when there is no room.
  void add(std::int64_t value);
  // So that this process can print them.
  void learn() const;

 private:
  std::uint32_t size_ = 0;
  std::array<char, 65'536> lines_;
};

}  // namespace refrace
