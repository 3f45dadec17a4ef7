// The ways in which a target is built and judged.
#pragma once

#include <cstdint>
#include <string>

namespace refrace {

enum class Profile : std::uint8_t {
  Full,    // our race check, AddressSanitizer and UBSan
  Memory,  // the same build, without the race check
  Race,    // ThreadSanitizer
  Bench,   // optimised, with no sanitizer: no worker has it
};

inline std::string name_of(Profile profile) {
  constexpr const char* kNames[] = {"full", "memory", "race", "bench"};
  return kNames[static_cast<std::size_t>(profile)];
}
inline Profile profile_named(const std::string& name) {
  return name == "race" ? Profile::Race : name == "memory" ? Profile::Memory : Profile::Full;
}
inline Profile build_of(Profile profile) {
  return profile == Profile::Full ? Profile::Memory : profile;
}

}  // namespace refrace
