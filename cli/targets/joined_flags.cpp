#include "cli/targets/joined_flags.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "cli/targets/compiler_arguments.hpp"

namespace refrace {
namespace {

constexpr const char* kBlanks = " \t\r\n";

bool has_blank(std::string_view text) { return text.find_first_of(kBlanks) != std::string::npos; }

// As against `-1` or `-x` in an expression.
bool looks_like_a_flag(std::string_view word) {
  if (word.size() < 2 || word[0] != '-') return false;
  const auto among = [&](std::string_view letters) {
    return letters.find(word[1]) != std::string::npos;
  };
  return word == "-g" || word == "-w" || word == "-pthread" || word.starts_with("-std") ||
         among("DUILOWX") ||
         (among("-filmg") && word.size() > 2 && std::isalpha(word[2]) != 0 &&
          word.find('(') == std::string::npos);
}

// Whether a word after the first is a flag, or names a source.
bool goes_on_with_more(const std::string& text, const fs::path& base) {
  std::istringstream words(text.substr(std::min(text.find_first_of(kBlanks), text.size())));
  std::error_code error;
  for (std::string word; words >> word;) {
    if (looks_like_a_flag(word)) return true;
    const bool is_input =
        is_source(word) || word.ends_with(".a") || word.ends_with(".o") || word.ends_with(".so");
    if (is_input && fs::is_regular_file(base / word, error)) return true;
  }
  return false;
}

// Clang passes over a folder that is not there, and a build system may name one. So only the part
// that is missing is judged, by its looks.
bool is_joined_path(const fs::path& path, const fs::path& base) {
  std::error_code error;
  fs::path there = path;
  while (there.has_relative_path() && !fs::exists(base / there, error)) there = there.parent_path();
  const std::string missing = path.native().substr(there.native().size());
  return !missing.empty() &&
         (has_blank(missing.substr(0, 1)) || has_blank(missing.substr(missing.size() - 1)) ||
          goes_on_with_more(missing, base));
}

// Without what stands in quotes or brackets.
std::string outermost_part(std::string_view text) {
  std::string outermost;
  int depth = 0;
  char quote = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (quote != 0) {
      i += c == '\\' ? 1 : 0;
      if (c == quote) quote = 0;
    } else if (c == '"' || (c == '\'' && (i == 0 || std::isdigit(text[i - 1]) == 0))) {
      quote = c;
    } else if (c == '(' || c == '[' || c == '{' || c == ')' || c == ']' || c == '}') {
      depth += c == '(' || c == '[' || c == '{' ? 1 : -1;
    } else if (depth == 0) {
      outermost += c;
    }
  }
  return outermost;
}

bool is_joined(const CompilerOption& option, const fs::path& base) {
  const std::string value = option.value();
  if (option.is_file || option.has(ValueKind::Path) || option.has(ValueKind::SearchedPath) ||
      option.has(ValueKind::Prefix)) {
    return is_joined_path(value, base);
  }
  if (option.has(ValueKind::Macro)) return goes_on_with_more(outermost_part(value), base);
  const std::string& first = option.words[0];
  return has_blank(first.substr(0, first.find_first_of("=,/"))) ||
         goes_on_with_more(outermost_part(first), base);
}

}  // namespace

std::optional<std::string> find_joined_flags(const Arguments& arguments, const fs::path& base) {
  if (std::ranges::none_of(arguments, has_blank)) return std::nullopt;
  for (const CompilerOption& option : split_options(arguments)) {
    const auto word = std::ranges::find_if(option.words, has_blank);
    if (word == option.words.end() || !is_joined(option, base)) continue;
    return fmt::format(
        "`{}` would reach the compiler as one argument; give each word as a string of its own",
        *word);
  }
  return std::nullopt;
}

}  // namespace refrace
