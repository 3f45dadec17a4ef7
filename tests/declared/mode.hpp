// The variable MODE has words that choose an adapter's operations and its faults.
#pragma once

#include <cstdlib>
#include <string>

inline const std::string& mode() {
  static const char* const kGiven = std::getenv("MODE");
  static const std::string kWords = " " + std::string(kGiven != nullptr ? kGiven : "") + " ";
  return kWords;
}

// For a constant at namespace scope, which an operation can then test with one plain load.
inline bool has(const char* word) {
  return mode().find(" " + std::string(word) + " ") != std::string::npos;
}
