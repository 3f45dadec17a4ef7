#include "program/thread_name.hpp"

#include <bit>
#include <charconv>

#include "program/limits.hpp"

namespace refrace {
namespace {

constexpr std::uint64_t kLastDigit = 8;

int digits_of(std::uint64_t path) { return (static_cast<int>(std::bit_width(path)) + 3) / 4; }

}  // namespace

std::optional<ThreadName> ThreadName::child(std::uint32_t place) const {
  const int digits = (static_cast<int>(std::bit_width(place)) + 2) / 3;
  if (place == 0 || digits_of(path) + digits > 16) return std::nullopt;
  ThreadName name = *this;
  for (int digit = digits - 1; digit >= 0; --digit) {
    name.path = name.path << 4 | (place >> (3 * digit) & 7);
  }
  name.path |= kLastDigit;
  return name;
}

bool ThreadName::leads_to(const ThreadName& other) const {
  if (path == 0) return root == other.root || other.root == kNoRoot;
  const int more = digits_of(other.path) - digits_of(path);
  return root == other.root && more >= 0 && other.path >> (4 * more) == path;
}

std::string print_name(const ThreadName& name) {
  std::string text = name.root == ThreadName::kNoRoot ? "" : std::to_string(name.root);
  std::uint64_t place = 0;
  for (int digit = digits_of(name.path) - 1; digit >= 0; --digit) {
    const std::uint64_t bits = name.path >> (4 * digit);
    place = place << 3 | (bits & 7);
    if ((bits & kLastDigit) == 0) continue;
    text.append(text.empty() ? "" : ".").append(std::to_string(place));
    place = 0;
  }
  return text;
}

std::optional<ThreadName> parse_name(std::string_view text, bool in_test) {
  if (text == "0") return ThreadName{};
  std::optional<ThreadName> name;
  if (in_test) name = {.root = ThreadName::kNoRoot};
  for (const char *next = text.data(), *end = next + text.size();; ++next) {
    std::uint32_t number = 0;
    const auto read = std::from_chars(next, end, number);
    if (read.ec != std::errc() || (!name && number > kMaxThreads)) return std::nullopt;
    name = name ? name->child(number) : ThreadName{static_cast<ThreadId>(number)};
    next = read.ptr;
    if (!name || next == end) return name;
    if (*next != '.') return std::nullopt;
  }
}

}  // namespace refrace
