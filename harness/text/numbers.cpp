#include "text/numbers.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <cmath>

#include "text/layout.hpp"

namespace refrace {
namespace {

std::tm calendar(std::int64_t time) {
  constexpr std::int64_t kEndOfYear9999 = 253'402'300'799;
  return fmt::gmtime(std::clamp<std::time_t>(time, 0, kEndOfYear9999));
}

}  // namespace

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string print_number(double number) {
  if (number >= 999 && number < 1e15) return with_commas(std::llround(number));
  return fmt::format("{:.{}g}", number, number >= 100 ? 4 : 3);
}

std::string print_growth(double before, double after) {
  return fmt::format("{:+.1f}%", 100 * (after / before - 1));
}

std::string print_duration(double seconds) {
  const auto in = [&](double unit) { return print_number(std::round(10 * seconds / unit) / 10); };
  if (seconds < 120) return in(1) + " s";
  return seconds < 7200 ? in(60) + " min" : in(3600) + " h";
}

std::string print_day(std::int64_t time) { return fmt::format("{:%F}", calendar(time)); }
std::string print_instant(std::int64_t time) { return fmt::format("{:%FT%TZ}", calendar(time)); }
std::string print_minute(std::int64_t time) { return fmt::format("{:%F %R} UTC", calendar(time)); }

}  // namespace refrace
