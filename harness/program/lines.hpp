// Splits the text of an .ops file into lines of words. Everything that people and editors vary
// (line ends, spacing, comments, a byte-order mark, the case of keywords) is settled here.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace refrace {

// Reads one line's words from left to right. Every failure is a ParseError for that line.
class Line {
 public:
  Line(std::size_t number, std::vector<std::string> words)
      : number_(number), words_(std::move(words)) {}

  std::size_t number() const { return number_; }
  bool done() const { return next_ == words_.size(); }
  // Whether the word so far ahead is this keyword, in any case.
  bool sees(std::string_view keyword, std::size_t ahead = 0) const;
  // Empty past the end.
  std::string_view peek(std::size_t ahead) const {
    return next_ + ahead < words_.size() ? words_[next_ + ahead] : std::string_view();
  }
  bool accept(std::string_view keyword);
  void expect(std::string_view keyword);
  void expect_end() const;
  // `what` names the word in the message if it is missing or malformed.
  const std::string& word(std::string_view what);
  std::uint64_t number(std::string_view what, std::uint64_t minimum, std::uint64_t maximum);
  // Letters, digits and underscores.
  const std::string& name(std::string_view what);
  // Takes the words up to any `=>`, and gives them with each bracket, comma and `-` as a word.
  Line split_at_brackets();
  // Takes the other words, and joins them with spaces.
  std::string rest();
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::size_t number_;
  std::vector<std::string> words_;
  std::size_t next_ = 0;
};

// Leaves out lines that have no words.
std::vector<Line> split_lines(std::string_view text);

// Throws ParseError unless the word can name a variable or an operation.
void require_name(const Line& line, std::string_view word);
bool is_name(std::string_view word);

std::string lower_case(std::string_view text);
// A word as messages show it: in backquotes, cut short, and with control characters made visible.
std::string shown(std::string_view word);

}  // namespace refrace
