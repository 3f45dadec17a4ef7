// Suggestions for a mistyped name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace refrace {

// "; did you mean `X`?" with the nearest candidate, or nothing when none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates);

// The same among the names of operations.
std::string suggest_op(std::string_view typed);

}  // namespace refrace
