#include "text/layout.hpp"

#include <fmt/format.h>
#include <utf8cpp/utf8.h>

#include <algorithm>
#include <cctype>

namespace refrace {

std::string wrapped(std::string_view text, std::string_view prefix) {
  std::string out(prefix);
  const std::size_t width = kColumns - prefix.size();
  while (text.size() > width) {
    std::size_t cut = text.rfind(' ', width);
    if (cut == std::string_view::npos) cut = text.find(' ');
    if (cut == std::string_view::npos) break;
    out.append(text.substr(0, cut)).append("\n").append(prefix.size(), ' ');
    text.remove_prefix(cut + 1);
  }
  return out.append(text).append("\n");
}

std::string clipped(std::string_view text, std::size_t width) {
  std::string out(text);
  if (out.size() > width) {
    std::size_t cut = width > 3 ? width - 3 : 0;
    // Not in the middle of a UTF-8 sequence.
    while (cut > 0 && (out[cut] & 0xc0) == 0x80) --cut;
    out = out.substr(0, cut) + "...";
  }
  std::ranges::replace_if(out, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return out;
}

std::string printable(std::string_view text) {
  constexpr char32_t kPictures = U'\u2400';
  std::u32string letters = utf8::utf8to32(utf8::replace_invalid(std::string(text)));
  for (char32_t& letter : letters) {
    const auto within = [&](char32_t low, char32_t high) {
      return letter >= low && letter <= high;
    };
    if (letter < ' ' && letter != '\n' && letter != '\t') letter += kPictures;
    if (within(0x7f, 0x9f) || within(0x202a, 0x202e) || within(0x2066, 0x2069) ||
        within(0xfffe, 0xffff)) {
      letter = U'\ufffd';
    }
  }
  return utf8::utf32to8(letters);
}

std::string with_commas(std::uint64_t number) {
  std::string digits = std::to_string(number);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string shell_word(std::string_view word) {
  const bool plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("-_./=+,:@").find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (plain) return std::string(word);
  if (word.find_first_of("\n\t") != std::string_view::npos || printable(word) != word) {
    // Such bytes would not survive being shown and copied.
    std::string escaped = "$'";
    for (const unsigned char c : word) {
      const bool safe = c >= ' ' && c < 0x7f && c != '\'' && c != '\\';
      escaped += safe ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
    }
    return escaped + "'";
  }
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string replay_command(std::string_view reproducer) {
  return (reproducer.starts_with('-') ? "refrace replay ./" : "refrace replay ") +
         shell_word(reproducer);
}

}  // namespace refrace
