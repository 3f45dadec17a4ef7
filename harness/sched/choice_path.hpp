// Where an exhaustive search stands. Plain data, so that it can go on in another process.
#pragma once

#include <array>
#include <cstdint>

namespace refrace {

// How far one execution may depart from the default.
struct Bounds {
  std::uint32_t preemptions = 2;
  std::uint32_t weak_choices = 1;  // all departures from the default that switch no thread
};

// The choices of one execution, at each point that had more than one option.
struct ChoicePath {
  struct Point {
    std::uint64_t digest;  // of all that was offered up to here
    std::uint16_t taken;
    std::uint16_t options;
  };

  std::uint32_t size = 0;
  bool overflowed = false;  // some execution had more points, and took the default at those
  std::array<Point, 65536> points;
};

}  // namespace refrace
