#include "cli/targets/argument_paths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <sstream>

#include "cli/targets/response_files.hpp"

namespace refrace {
namespace {

std::string changed_prefix(const fs::path& prefix, const PathChange& change) {
  const fs::path folder = prefix.has_parent_path() ? prefix.parent_path() : ".";
  return fs::path(change(folder, false)) / prefix.filename();
}

void change_path_of(CompilerOption& option, const PathChange& change, bool is_passed_on) {
  const std::string value = option.value();
  if (value.empty() || option.lacks_value) return;
  const auto set = [&](const std::string& path) {
    option.words.back().replace(option.value_starts, std::string::npos, path);
  };
  if (option.is_file) {
    // To another tool, it may be the value of an option that we do not know.
    if (!is_passed_on || value.find_first_of("./") != std::string::npos) {
      const std::string mark = value.starts_with('@') ? "@" : "";
      set(mark + change(value.substr(mark.size()), is_passed_on));
    }
  } else if (value == "-" || value.starts_with('=') || value.starts_with("$SYSROOT") ||
             value.starts_with("$ORIGIN") || value.starts_with("${")) {
    // The tool gives these a meaning of its own.
  } else if (option.has(ValueKind::Path) || option.has(ValueKind::SearchedPath)) {
    set(change(value, option.has(ValueKind::SearchedPath)));
  } else if (option.has(ValueKind::Prefix)) {
    set(changed_prefix(value, change));
  }
}

Arguments words_of(const std::vector<CompilerOption>& options) {
  Arguments words;
  for (const CompilerOption& option : options) {
    words.insert(words.end(), option.words.begin(), option.words.end());
  }
  return words;
}

bool is_list(const CompilerOption& option) { return option.known->name.ends_with(','); }

Arguments passed_by(const CompilerOption& option) {
  if (!is_list(option)) return {option.value()};
  Arguments pieces;
  std::istringstream list(option.value() + ",");
  for (std::string piece; std::getline(list, piece, ',');) pieces.push_back(piece);
  return pieces;
}

// An option for another tool may come in one argument, and its path in the next: as in
// `-Xlinker -rpath -Xlinker lib`.
void change_passed_paths(std::vector<CompilerOption>& options, ValueKind tool,
                         const PathChange& change) {
  const auto passes = [&](const CompilerOption& option) {
    return option.has(tool) && !option.lacks_value;
  };
  Arguments passed;
  for (const CompilerOption& option : options) {
    if (passes(option)) std::ranges::copy(passed_by(option), std::back_inserter(passed));
  }
  if (std::ranges::count(passed, "--") != 0) return;
  std::vector<CompilerOption> theirs = split_passed_options(passed, tool);
  for (CompilerOption& option : theirs) change_path_of(option, change, true);
  passed = words_of(theirs);

  auto next = passed.begin();
  for (CompilerOption& option : options) {
    if (!passes(option)) continue;
    const Arguments pieces(next, next + std::ssize(passed_by(option)));
    next += std::ssize(pieces);
    const auto has_comma = [](const std::string& piece) {
      return piece.find(',') != std::string::npos;
    };
    if (!is_list(option) || std::ranges::none_of(pieces, has_comma)) {
      option.words.back().replace(option.value_starts, std::string::npos,
                                  fmt::format("{}", fmt::join(pieces, ",")));
      continue;
    }
    option.words.clear();
    for (const std::string& piece : pieces) {
      option.words.insert(option.words.end(),
                          {tool == ValueKind::ForLinker ? "-Xlinker" : "-Xpreprocessor", piece});
    }
    option.known = nullptr;
  }
}

}  // namespace

Arguments change_paths(const Arguments& arguments, const PathChange& change) {
  std::vector<CompilerOption> options = split_options(arguments);
  for (CompilerOption& option : options) change_path_of(option, change, false);
  change_passed_paths(options, ValueKind::ForFrontEnd, change);
  change_passed_paths(options, ValueKind::ForLinker, change);
  return words_of(options);
}

Arguments with_absolute_paths(const Arguments& arguments, const fs::path& base) {
  const auto absolute = [&](const fs::path& path, bool may_be_a_name) -> std::string {
    if (path.native().starts_with("{out}")) return path;
    const fs::path whole = fs::absolute(base / path);
    std::error_code error;
    const bool comes_later = path.native().find("{profile}") != std::string::npos;
    if (may_be_a_name && !comes_later && !fs::is_regular_file(whole, error)) return path;
    // A link to a file keeps its name, which gives its language, and its neighbours.
    const fs::path real = fs::is_regular_file(whole, error)
                              ? fs::canonical(whole.parent_path(), error) / whole.filename()
                              : fs::weakly_canonical(whole, error);
    return error ? whole : real;
  };
  return change_paths(with_response_files_read(arguments, base), absolute);
}

std::string portable_path(const fs::path& path, const fs::path& base) {
  if (path.is_relative()) return path.string();
  const fs::path from = fs::weakly_canonical(fs::absolute(base));
  const auto second = [](const fs::path& whole) {
    return whole.has_relative_path() ? *whole.relative_path().begin() : fs::path();
  };
  const bool of_system =
      std::set<fs::path>{"", "usr", "opt", "lib", "lib64", "dev"}.contains(second(path));
  if (of_system && second(path) != second(from)) return path.string();
  const std::string relative = path.lexically_relative(from).string();
  // So that it is never taken for an option, or for the name of a built-in target.
  return relative.starts_with('.') ? relative : "./" + relative;
}

Arguments with_relative_paths(const Arguments& arguments, const fs::path& base) {
  return change_paths(arguments,
                      [&](const fs::path& path, bool) { return portable_path(path, base); });
}

}  // namespace refrace
