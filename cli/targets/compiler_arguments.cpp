#include "cli/targets/compiler_arguments.hpp"

#include <algorithm>
#include <set>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

// The path follows at once, or is the next argument.
constexpr std::string_view kPathOptions[] = {"-I",          "-L",          "-isystem",
                                             "-iquote",     "-idirafter",  "-include",
                                             "-Wl,-rpath,", "-Wl,-rpath=", "--sysroot="};

bool takes_next_argument(std::string_view argument) {
  static const std::set<std::string_view> kOptions = {
      "-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-D", "-U",
      "-l", "-x", "-Xlinker", "-Xclang", "-mllvm",     "-target",  "-z", "-u"};
  return kOptions.contains(argument);
}

bool is_for_linker(std::string_view argument) {
  return argument.starts_with("-l") || argument.starts_with("-L") || argument.starts_with("-Wl,") ||
         argument == "-Xlinker" || argument == "-z" || argument == "-u";
}

}  // namespace

bool is_source(const fs::path& path) {
  static const std::set<fs::path> kExtensions = {".c", ".cc", ".cpp", ".cxx", ".c++",
                                                 ".C", ".m",  ".mm",  ".s",   ".S"};
  return kExtensions.contains(path.extension());
}

bool is_c_source(const fs::path& path) {
  return std::set<fs::path>{".c", ".m", ".s", ".S"}.contains(path.extension());
}

Arguments change_paths(
    Arguments arguments,
    const std::function<std::string(std::string_view, const fs::path&)>& change) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    std::string& argument = arguments[i];
    const auto* option = std::ranges::find_if(
        kPathOptions, [&](std::string_view name) { return argument.starts_with(name); });
    const bool has_path = option != std::end(kPathOptions);
    if (takes_next_argument(argument)) {
      if (++i < arguments.size() && has_path) arguments[i] = change(*option, arguments[i]);
    } else if (has_path && argument[option->size()] != '$') {
      argument = std::string(*option) + change(*option, argument.substr(option->size()));
    } else if (!argument.empty() && argument[0] != '-') {
      argument = change("", argument);
    }
  }
  return arguments;
}

Arguments with_absolute_paths(Arguments arguments, const fs::path& base) {
  return change_paths(std::move(arguments), [&](std::string_view option, const fs::path& path) {
    if (path.native().starts_with("{out}")) return path.string();
    // `-include cstdint` names a header on the search path.
    if (option == "-include" && !fs::exists(base / path)) return path.string();
    return fs::weakly_canonical(fs::absolute(base / path)).string();
  });
}

std::string portable_path(const fs::path& path, const fs::path& base) {
  if (path.is_relative()) return path.string();
  const fs::path from = fs::weakly_canonical(fs::absolute(base));
  const auto second = [](const fs::path& whole) {
    return whole.has_relative_path() ? *whole.relative_path().begin() : fs::path();
  };
  const bool of_system = std::set<fs::path>{"usr", "opt", "lib", "lib64"}.contains(second(path));
  if (of_system && second(path) != second(from)) return path.string();
  const std::string relative = path.lexically_relative(from).string();
  // So that it is never taken for an option, or for the name of a built-in target.
  return relative.starts_with('.') ? relative : "./" + relative;
}

Arguments with_relative_paths(Arguments arguments, const fs::path& base) {
  return change_paths(std::move(arguments), [&](std::string_view, const fs::path& path) {
    return portable_path(path, base);
  });
}

SortedArguments sort_arguments(const Arguments& arguments) {
  SortedArguments sorted;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (argument.empty()) continue;
    if (argument[0] != '-') {
      if (!fs::is_regular_file(argument)) throw UsageError("there is no file " + argument);
      if (is_source(argument)) {
        sorted.sources.emplace_back(argument);
        continue;
      }
      sorted.link.push_back(argument);
      sorted.link.insert(sorted.link.end(),
                         {"-Xlinker", "-rpath", "-Xlinker", fs::path(argument).parent_path()});
      continue;
    }
    Arguments& into = is_for_linker(argument) ? sorted.link : sorted.common;
    into.push_back(argument);
    if (takes_next_argument(argument) && ++i < arguments.size()) into.push_back(arguments[i]);
    // A shared library is then found at run time where it was at link time.
    if (argument.starts_with("-L")) {
      const std::string folder = argument == "-L" ? into.back() : argument.substr(2);
      into.insert(into.end(), {"-Xlinker", "-rpath", "-Xlinker", folder});
    }
  }
  return sorted;
}

}  // namespace refrace
