// The options that several commands share.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/base/command.hpp"
#include "cli/base/files.hpp"
#include "cli/base/profile.hpp"
#include "cli/search/accept_list.hpp"
#include "program/op_table.hpp"
#include "program/schedule.hpp"

namespace refrace {

std::uint32_t usable_cores();

// Each throws UsageError.
double parse_duration(const std::string& text);
std::uint64_t parse_number(const std::string& text, std::uint64_t least, std::uint64_t most);
Profile parse_profile(const std::string& text);
std::vector<std::string> split_list(const std::string& text);

// `--profile`; with none given, `profiles` stays empty.
void declare_profile(OptionSet& options, std::vector<Profile>& profiles);

struct SearchOptions {
  SearchOptions();
  void declare(OptionSet& options);
  // None when only `--executions` bounds the search.
  std::optional<double> time_limit() const;
  // Only once the targets are built, since they may declare the operations. Throws UsageError.
  OpSet excluded() const;

  // A command sets these four before declare().
  double default_seconds = 20;
  bool generates_programs = true;
  bool has_adapter = true;
  bool has_out = true;

  std::optional<double> seconds;
  std::uint64_t executions = 0;  // 0 is no limit
  std::uint64_t seed;
  std::uint32_t jobs;
  std::vector<Profile> profiles;
  fs::path out = "refrace-out";
  bool json = false;
  Liberties liberties;
  std::vector<std::string> without;
  OpSet also_excluded;
  std::vector<std::string> required;  // capabilities
  std::vector<KnownFinding> accepted;
};

}  // namespace refrace
