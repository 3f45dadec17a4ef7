// Fitting text to a terminal or a page.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace refrace {

inline constexpr std::size_t kColumns = 100;

// `prefix` starts the first line, and as many spaces each of the others. Ends with a newline.
std::string wrapped(std::string_view text, std::string_view prefix = "");
// Cut to the width, and with control characters made harmless.
std::string clipped(std::string_view text, std::size_t width);
// Valid UTF-8 that XML allows and that shows what it holds. A control character, but for a tab or a
// newline, becomes its picture; a stray byte, or a mark that reorders text, becomes U+FFFD.
std::string printable(std::string_view text);
// 1,234,567
std::string with_commas(std::uint64_t number);
// Quoted, if it must be, for a person to paste into a shell.
std::string shell_word(std::string_view word);
std::string replay_command(std::string_view reproducer);

}  // namespace refrace
