#include "program/lines.hpp"

#include <algorithm>
#include <charconv>

#include "program/limits.hpp"
#include "program/ops_file.hpp"

namespace refrace {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
constexpr std::string_view kVerbatimSettings[] = {"target", "flags", "sources"};

char lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

bool same_ignoring_case(std::string_view word, std::string_view keyword) {
  return std::ranges::equal(word, keyword, {}, lower);
}

std::size_t space_at(std::string_view text) {
  if (text[0] == ' ' || text[0] == '\t' || text[0] == '\f' || text[0] == '\v') return 1;
  return text.starts_with(kNoBreakSpace) ? kNoBreakSpace.size() : 0;
}

std::size_t punctuation_at(std::string_view text) {
  if (text.starts_with("=>")) return 2;
  return text[0] == '=' || text[0] == ':' ? 1 : 0;
}

std::string take_quoted(std::string_view& text, std::size_t line) {
  std::string word;
  for (std::size_t i = 1; i < text.size(); ++i) {
    if (text[i] == '"') {
      text.remove_prefix(i + 1);
      return word;
    }
    if (text[i] == '\\' && i + 1 < text.size()) {
      ++i;
      word += text[i] == 'n' ? '\n' : text[i] == 'r' ? '\r' : text[i];
    } else {
      word += text[i];
    }
  }
  throw ParseError(line, "a quotation mark is not closed");
}

std::vector<std::string> split_words(std::string_view text, std::size_t line) {
  std::vector<std::string> words;
  // Paths and compiler flags have `=` and `:` in them, so only spaces part the words of such lines.
  bool verbatim = false;
  while (!text.empty() && text[0] != '#') {
    if (const std::size_t space = space_at(text); space != 0) {
      text.remove_prefix(space);
      continue;
    }
    if (text[0] == '"') {
      words.push_back(take_quoted(text, line));
      continue;
    }
    std::size_t length = verbatim ? 0 : punctuation_at(text);
    if (length == 0) {
      while (length < text.size() && text[length] != '#' && space_at(text.substr(length)) == 0 &&
             (verbatim || punctuation_at(text.substr(length)) == 0)) {
        ++length;
      }
    }
    words.emplace_back(text.substr(0, length));
    text.remove_prefix(length);
    if (words.size() == 1) {
      verbatim = std::ranges::any_of(kVerbatimSettings, [&](std::string_view setting) {
        return same_ignoring_case(words[0], setting);
      });
    }
  }
  return words;
}

}  // namespace

bool is_name(std::string_view word) {
  const auto letter = [](char c) { return (lower(c) >= 'a' && lower(c) <= 'z') || c == '_'; };
  return !word.empty() && word.size() <= kMaxNameLength && letter(word[0]) &&
         std::ranges::all_of(word, [&](char c) { return letter(c) || (c >= '0' && c <= '9'); });
}

void require_name(const Line& line, std::string_view word) {
  if (is_name(word)) return;
  line.fail(shown(word) + " is not a name: use up to " + std::to_string(kMaxNameLength) +
            " letters, digits and underscores, and no digit first");
}

std::string lower_case(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower);
  return lowered;
}

std::string shown(std::string_view word) {
  constexpr std::size_t kLongest = 40;
  std::string text(word.substr(0, kLongest));
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return "`" + text + (word.size() > kLongest ? "...`" : "`");
}

std::vector<Line> split_lines(std::string_view text) {
  if (text.size() > kMaxFileBytes) {
    throw ParseError(1, "the file is larger than " + std::to_string(kMaxFileBytes / 1024) + " KiB");
  }
  if (text.find('\0') != std::string_view::npos) {
    throw ParseError(1, "the file has NUL bytes: it is binary or UTF-16; save it as UTF-8");
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<Line> lines;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
    if (auto words = split_words(text.substr(0, end), number); !words.empty()) {
      lines.emplace_back(number, std::move(words));
    }
    text.remove_prefix(end);
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

bool Line::sees(std::string_view keyword, std::size_t ahead) const {
  return next_ + ahead < words_.size() && same_ignoring_case(words_[next_ + ahead], keyword);
}

bool Line::accept(std::string_view keyword) {
  if (!sees(keyword)) return false;
  ++next_;
  return true;
}

void Line::expect(std::string_view keyword) {
  if (accept(keyword)) return;
  fail("expected " + shown(keyword) + (done() ? " at the end" : ", not " + shown(words_[next_])));
}

void Line::expect_end() const {
  if (!done()) fail("unexpected " + shown(words_[next_]) + " at the end of the line");
}

const std::string& Line::word(std::string_view what) {
  if (done()) fail(std::string(what) + " is missing");
  return words_[next_++];
}

std::uint64_t Line::number(std::string_view what, std::uint64_t minimum, std::uint64_t maximum) {
  const std::string& text = word(what);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < minimum ||
      value > maximum) {
    fail(std::string(what) + " must be a whole number from " + std::to_string(minimum) + " to " +
         std::to_string(maximum) + ", not " + shown(text));
  }
  return value;
}

const std::string& Line::name(std::string_view what) {
  const std::string& text = word(what);
  require_name(*this, text);
  return text;
}

Line Line::split_at_brackets() {
  std::vector<std::string> parts;
  for (; !done() && !sees("=>"); ++next_) {
    for (std::string_view text = words_[next_]; !text.empty();) {
      parts.emplace_back(text.substr(0, std::max<std::size_t>(text.find_first_of("()[]<>,-"), 1)));
      text.remove_prefix(parts.back().size());
    }
  }
  return {number_, std::move(parts)};
}

std::string Line::rest() {
  std::string text;
  for (; !done(); ++next_) text.append(text.empty() ? "" : " ").append(words_[next_]);
  return text;
}

void Line::fail(const std::string& cause) const { throw ParseError(number_, cause); }

}  // namespace refrace
