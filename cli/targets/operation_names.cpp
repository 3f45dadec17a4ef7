#include "cli/targets/operation_names.hpp"

#include <algorithm>
#include <cctype>
#include <vector>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

using SourceTokens = std::vector<std::string_view>;

bool is_word_letter(unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; }

std::size_t length_through(std::string_view text, std::string_view end, std::size_t from) {
  const std::size_t at = text.find(end, from);
  return at == std::string_view::npos ? text.size() : at + end.size();
}

// Just enough of C++ to match brackets: comments, literals and words are whole.
std::size_t token_length(std::string_view text) {
  if (text.starts_with("//")) return length_through(text, "\n", 2);
  if (text.starts_with("/*")) return length_through(text, "*/", 2);
  if (text.starts_with("R\"")) {
    const std::string delimiter(text.substr(2, text.find('(') - 2));
    return length_through(text, ")" + delimiter + "\"", 2);
  }
  std::size_t length = 1;
  if (text[0] == '"' || text[0] == '\'') {
    while (length < text.size() && text[length] != text[0] && text[length] != '\n') {
      length += text[length] == '\\' ? 2 : 1;
    }
    return std::min(length + 1, text.size());
  }
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0;
  while (is_word_letter(text[0]) && length < text.size() &&
         (is_word_letter(text[length]) || (is_number && text[length] == '\''))) {
    ++length;
  }
  return length;
}

SourceTokens code_tokens(std::string_view text) {
  SourceTokens tokens;
  while (!text.empty()) {
    const std::string_view token = text.substr(0, token_length(text));
    text.remove_prefix(token.size());
    const bool is_blank = std::isspace(static_cast<unsigned char>(token[0])) != 0;
    if (!is_blank && !token.starts_with("//") && !token.starts_with("/*")) tokens.push_back(token);
  }
  return tokens;
}

std::size_t offset_in(std::string_view text, const SourcePlace& place) {
  std::size_t start = 0;
  for (std::size_t line = 1; line < place.line; ++line) start = length_through(text, "\n", start);
  return std::min(start + place.column - 1, text.size());
}

// From the bracket that opens a modifier's arguments, back to the one that opens those of `op`.
std::size_t start_of_chain(const SourceTokens& tokens, std::size_t bracket) {
  while (bracket >= 3 && tokens[bracket - 2] == "." && tokens[bracket - 3] == ")") {
    bracket -= 3;
    for (int depth = 1; depth > 0 && bracket > 0;) {
      --bracket;
      if (tokens[bracket] == ")") ++depth;
      if (tokens[bracket] == "(") --depth;
    }
  }
  return bracket;
}

}  // namespace

std::optional<std::string> operation_declared_at(const SourcePlace& call) {
  std::string text;
  try {
    text = read_file(call.file);
  } catch (const UsageError&) {
    // A #line directive can name any file.
    return std::nullopt;
  }
  const SourceTokens tokens = code_tokens(text);
  const char* place = text.data() + offset_in(text, call);
  auto token = std::ranges::find(tokens, place, [](std::string_view one) { return one.data(); });
  if (token != tokens.end() && *token != "(") ++token;
  if (token == tokens.end() || *token != "(") return std::nullopt;

  const std::size_t bracket = start_of_chain(tokens, token - tokens.begin());
  if (bracket + 2 >= tokens.size() || tokens[bracket + 2] != ",") return std::nullopt;
  const std::string_view name = tokens[bracket + 1];
  if (!name.starts_with('"')) return std::nullopt;
  return std::string(name.substr(1, name.size() - 2));
}

}  // namespace refrace
