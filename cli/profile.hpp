// The two ways in which a target is instrumented.
#pragma once

#include <cstdint>
#include <string>

namespace refrace {

enum class Profile : std::uint8_t {
  Race,    // ThreadSanitizer
  Memory,  // AddressSanitizer and UBSan, with only the atomic hooks
};

inline std::string name_of(Profile profile) { return profile == Profile::Race ? "race" : "memory"; }
inline Profile profile_named(const std::string& name) {
  return name == "race" ? Profile::Race : Profile::Memory;
}

}  // namespace refrace
