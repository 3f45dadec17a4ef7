#include "cli/targets/availability.hpp"

#include <algorithm>
#include <iterator>
#include <system_error>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

// Nothing if the program fails, or is not there.
std::optional<std::string> output_of_probe(const Arguments& command) {
  try {
    Finished run = run_process({.arguments = command});
    if (run.status == 0) return std::move(run.out);
  } catch (const std::system_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

bool has_header(const Target& target, const std::string& header) {
  Arguments command = {toolchain::kCompiler, "-E", "-xc++", "-include", header, "/dev/null"};
  std::ranges::copy_if(target.own_flags, std::back_inserter(command),
                       [](const std::string& flag) { return flag.starts_with("-stdlib="); });
  return output_of_probe(command).has_value();
}

// pkg-config puts a backslash before a space that is part of a flag.
Arguments split_flags(const std::string& text) {
  Arguments flags(1);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == ' ' || text[i] == '\n') {
      flags.emplace_back();
    } else {
      flags.back() += text[text[i] == '\\' && i + 1 < text.size() ? ++i : i];
    }
  }
  std::erase(flags, "");
  return flags;
}

}  // namespace

std::optional<Arguments> locate_library(const Target& target) {
  const Needs& needs = target.needs;
  if (!needs.header.empty() && !has_header(target, needs.header)) return std::nullopt;
  if (!needs.program.empty() && !output_of_probe({needs.program, "--version"})) return std::nullopt;
  if (needs.pkg_config.empty()) return Arguments{};
  const auto flags = output_of_probe({"pkg-config", "--cflags", "--libs", needs.pkg_config});
  return flags ? std::optional(split_flags(*flags)) : std::nullopt;
}

Arguments require_library(const Target& target) {
  if (auto flags = locate_library(target)) return *std::move(flags);
  throw UsageError(target.name + " is unavailable: install " + target.needs.package);
}

}  // namespace refrace
