// Fitting text to a terminal.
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
// 1,234,567
std::string with_commas(std::uint64_t number);
// Quoted, if it must be, for a person to paste into a shell.
std::string shell_word(std::string_view word);

}  // namespace refrace
