// The switch of the bugs that plant.cmake puts in a copy of the runtime.
#pragma once

#include <cstdlib>
#include <cstring>

inline const char* const kPlantedBug = std::getenv("PLANTED");

inline bool planted(const char* name) {
  return kPlantedBug != nullptr && std::strcmp(kPlantedBug, name) == 0;
}
