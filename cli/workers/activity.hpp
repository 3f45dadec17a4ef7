// What the kernel says that a process is doing, which tells a hang from a want of processor time.
#pragma once

#include <cstdint>

namespace refrace {

enum class Activity : std::uint8_t {
  Gone,
  Asleep,   // every thread waits for something, by its own choice
  Wanting,  // some thread runs, or would if it had a processor or its pages
  Stopped,  // by a signal, a debugger or the freezer
};

Activity activity_of(int process);

}  // namespace refrace
