// Which of clang's checks is behind a report of UBSan's.
#pragma once

#include <string>
#include <string_view>

namespace refrace {

// As -fno-sanitize= takes it. `error_type` is from the report's summary, `message` its first line.
std::string ubsan_check_of(std::string_view error_type, std::string_view message);

}  // namespace refrace
