// The ways in which a target is built.
#pragma once

#include <cstdint>
#include <string>

namespace refrace {

enum class Profile : std::uint8_t {
  Race,    // ThreadSanitizer
  Memory,  // AddressSanitizer and UBSan, with only the atomic hooks
  Bench,   // optimised, with no sanitizer: no worker has it
};

inline std::string name_of(Profile profile) {
  return profile == Profile::Race ? "race" : profile == Profile::Memory ? "memory" : "bench";
}
inline Profile profile_named(const std::string& name) {
  return name == "race" ? Profile::Race : Profile::Memory;
}

}  // namespace refrace
