// The contents of an .ops file, and its text form (docs/programs.md).
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "program/program.hpp"
#include "program/schedule.hpp"
#include "program/weakening.hpp"

namespace refrace {

inline constexpr std::uint32_t kOpsFormatVersion = 2;
// An entry of a corpus is named by its text. Only a schedule tells the versions apart.
inline constexpr std::uint32_t kCorpusEntryVersion = 1;

// The name of a test that is all of its program, and no case of GoogleTest's.
inline constexpr std::string_view kWholeProgram = "main";

struct OpsFile {
  // A schedule of an earlier version counts other steps, and is only a guide.
  std::uint32_t version = kOpsFormatVersion;
  std::string target;              // a name, or a path relative to the file
  std::vector<std::string> flags;  // for the compiler; paths are relative to the file
  // Of a test, which has no program: its name, and its files other than `target`.
  std::string test;
  std::vector<std::string> sources;
  std::string profile;
  std::string finding;     // the kind of finding that this file reproduces
  std::uint64_t seed = 0;  // of the schedules that the fuzzer tries on this input
  std::uint32_t runs = 0;  // in one process, if a replay needs more than usual
  Conditions conditions;
  Program program;
  Schedule schedule;
  std::optional<Weakening> weakening;

  bool operator==(const OpsFile&) const = default;
};

class ParseError : public std::runtime_error {
 public:
  ParseError(std::size_t line, const std::string& cause) : std::runtime_error(cause), line_(line) {}
  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

// Throws ParseError.
OpsFile parse_ops(std::string_view text);

std::string print_ops(const OpsFile& file);
std::string print_op(const Program& program, const Op& op);
std::string print_block_name(const Program& program, BlockId block);
std::string print_decision(const Decision& decision);
std::string print_object(ObjectId object);
// Empty for an operation that has nothing to show.
std::string print_result(const OpInfo& info, std::int64_t value);

}  // namespace refrace
