// What the words of a result say.
#pragma once

#include "declared/request.hpp"

namespace refrace {

// False or empty, as an operation that `may_fail` says that it has. A pair goes by its bool.
bool is_failure(const Operation& operation, const Words& result);
// For the history: see program/result_value.hpp.
std::int64_t value_of_result(const Operation& operation, const Words& result);
// The ids of its Items, or the objects of its Strongs, but not 0.
Words parts_of_result(const Operation& operation, const Words& result, detail::Shape kind);

}  // namespace refrace
