#include "cli/targets/compiler_arguments.hpp"

#include <set>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

bool is_named(const CompilerOption& option, std::string_view name, std::string_view alias) {
  return option.known != nullptr && (option.known->name == name || option.known->name == alias);
}

// Flags that are copied from a build's log have these. We say what is made, and where.
bool is_ours_to_say(const CompilerOption& option) {
  return option.words[0] == "-c" || option.words[0] == "-o";
}

void sort_file(const std::string& file, const std::string& language, SortedArguments& sorted) {
  if (file.starts_with('@')) throw UsageError("there is no response file " + file.substr(1));
  std::error_code error;
  if (!fs::is_regular_file(file, error)) throw UsageError("there is no file " + file);
  if (!language.empty() || is_source(file)) {
    sorted.sources.push_back({file, language});
  } else {
    sorted.link.push_back(file);
    sorted.linked_files.emplace_back(file);
  }
}

void sort_option(const CompilerOption& option, SortedArguments& sorted) {
  if (is_named(option, "-std=", "--std")) {
    sorted.standards.push_back("-std=" + option.value());
  } else if (is_named(option, "-stdlib=", "--stdlib")) {
    sorted.common.push_back("-stdlib=" + option.value());
  } else if (!is_ours_to_say(option)) {
    Arguments& into =
        option.known != nullptr && option.known->only_links ? sorted.link : sorted.common;
    into.insert(into.end(), option.words.begin(), option.words.end());
  }
  if (is_named(option, "-L", "--library-directory")) {
    sorted.library_folders.emplace_back(option.value());
  }
}

}  // namespace

bool is_source(const fs::path& path) {
  static const std::set<fs::path> kOfCxx = {".cc",  ".cp",  ".cpp", ".cxx", ".c++", ".C", ".CC",
                                            ".CPP", ".CXX", ".C++", ".ii",  ".mm",  ".M", ".mii"};
  return kOfCxx.contains(path.extension()) || is_c_source(path);
}

bool is_c_source(const fs::path& path) {
  return std::set<fs::path>{".c", ".i", ".m", ".mi", ".s", ".S"}.contains(path.extension());
}

bool SourceFile::is_c() const {
  return language.empty() ? is_c_source(path) : language.find("++") == std::string::npos;
}

SortedArguments sort_arguments(const std::vector<Arguments>& lists) {
  SortedArguments sorted;
  for (const Arguments& list : lists) {
    std::string language;
    for (const CompilerOption& option : split_options(list)) {
      if (option.lacks_value) throw UsageError("`" + option.words[0] + "` needs a value");
      if (option.words[0].empty()) continue;
      if (option.is_file) {
        sort_file(option.words[0], language, sorted);
      } else if (option.has(ValueKind::Language)) {
        language = option.value() == "none" ? "" : option.value();
      } else {
        sort_option(option, sorted);
      }
    }
  }
  return sorted;
}

}  // namespace refrace
