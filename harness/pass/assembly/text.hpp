// An asm's template, as the lines that an assembler would see.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include <string>
#include <vector>

namespace refrace::pass::assembly {

// Stands on both sides of a mention of an operand, such as `2` or `2:b`. A dollar would be taken
// for the sign of a number.
inline constexpr char kMention = '`';

inline std::string expand_template(llvm::StringRef text, bool is_intel) {
  constexpr int kOutside = -1;
  std::string expanded;
  // Which part of `{att|intel}` this is.
  int variant = kOutside;
  const auto add = [&](const llvm::Twine& more) {
    if (variant == kOutside || variant == (is_intel ? 1 : 0)) expanded += more.str();
  };
  while (!text.empty()) {
    const llvm::StringRef plain = text.take_until([](char c) { return c == '$'; });
    add(plain);
    text = text.drop_front(plain.size());
    if (!text.consume_front("$")) break;
    if (text.consume_front("$")) {
      add(is_intel ? "" : "$");
    } else if (text.consume_front("(")) {
      variant = 0;
    } else if (text.consume_front("|")) {
      ++variant;
    } else if (text.consume_front(")")) {
      variant = kOutside;
    } else if (text.consume_front("{:uid}")) {
      add("99");
    } else if (text.consume_front("{:private}")) {
      add(".L");
    } else if (text.consume_front("{:comment}")) {
      add("#");
    } else if (text.consume_front("{")) {
      const auto [mention, rest] = text.split('}');
      add(llvm::Twine(kMention) + mention + llvm::Twine(kMention));
      text = rest;
    } else {
      const llvm::StringRef digits = text.take_while(llvm::isDigit);
      add(llvm::Twine(kMention) + digits + llvm::Twine(kMention));
      text = text.drop_front(digits.size());
    }
  }
  return expanded;
}

// Without comments and empty lines.
inline std::vector<std::string> split_lines(llvm::StringRef text) {
  std::vector<std::string> lines(1);
  while (!text.empty()) {
    if (text.consume_front("/*")) {
      text = text.split("*/").second;
    } else if (text.starts_with("#") || text.starts_with("//")) {
      text = text.drop_until([](char c) { return c == '\n'; });
    } else if (text.consume_front("\n") || text.consume_front(";")) {
      lines.emplace_back();
    } else if (text.consume_front("\"")) {
      text = text.split('"').second;
    } else {
      lines.back() += llvm::isSpace(text[0]) ? ' ' : text[0];
      text = text.drop_front();
    }
  }
  std::erase_if(lines, [](llvm::StringRef line) { return line.trim().empty(); });
  return lines;
}

// At the commas that are in no brackets.
inline std::vector<llvm::StringRef> split_operands(llvm::StringRef text) {
  std::vector<llvm::StringRef> operands;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    depth += text[i] == '(' ? 1 : text[i] == ')' ? -1 : 0;
    if (text[i] != ',' || depth != 0) continue;
    operands.push_back(text.slice(start, i).trim());
    start = i + 1;
  }
  if (!text.trim().empty()) operands.push_back(text.drop_front(start).trim());
  return operands;
}

}  // namespace refrace::pass::assembly
