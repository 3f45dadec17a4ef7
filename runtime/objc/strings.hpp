// NSString, which is also CFString.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "types.hpp"

// What clang makes the class of a CFSTR().
extern "C" refrace::rt::Class __CFConstantStringClassReference;

namespace refrace::objc {

// Above those of every TypeRegistry.
inline constexpr rt::TypeId kStringTypeId = Variant::kTypeIdMax + 1;

// +1.
id new_string(std::string_view utf8);
// In UTF-8. Nil is empty.
std::string text_of(id string);
// None if the text is not UTF-8.
std::optional<std::size_t> utf16_length(std::string_view utf8);

}  // namespace refrace::objc
