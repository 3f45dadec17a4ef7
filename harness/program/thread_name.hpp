// A thread as schedules and reports know it. One that the target starts is named by its parent and
// its place among that parent's children, as in 1.2, which no change of schedule alters.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "program/program.hpp"

namespace refrace {

struct ThreadName {
  // The children of a test's main thread are plain 1, 2 and so on.
  static constexpr ThreadId kNoRoot = 0xff;

  ThreadId root = 0;  // the program's thread that it descends from
  // Its places, in octal digits of four bits each. The fourth marks a number's last digit.
  std::uint64_t path = 0;

  bool is_spawned() const { return path != 0; }
  // Counting from 1. There is none if the name would be too long.
  std::optional<ThreadName> child(std::uint32_t place) const;
  // Whether `other` is this thread, or descends from it.
  bool leads_to(const ThreadName& other) const;
  bool operator==(const ThreadName&) const = default;
};

// "0", "2" or "1.2".
std::string print_name(const ThreadName& name);
std::optional<ThreadName> parse_name(std::string_view text, bool in_test);

}  // namespace refrace
