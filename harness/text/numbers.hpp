// Numbers, durations and dates as a reader wants them. Dates are in UTC.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace refrace {

// "1 night", "1,200 nights"
std::string counted(std::uint64_t count, std::string_view noun);
// "0.25", "12.5", "1,234"
std::string print_number(double number);
// "+12.5%". `before` is above zero.
std::string print_growth(double before, double after);
// "45 s", "12 min", "7.5 h"
std::string print_duration(double seconds);
// "2026-03-01"
std::string print_day(std::int64_t time);
// "2026-03-01T04:30:00Z"
std::string print_instant(std::int64_t time);
// "2026-03-01 04:30 UTC"
std::string print_minute(std::int64_t time);

}  // namespace refrace
