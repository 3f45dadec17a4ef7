// Runs the commands with which a catalogue builds a target's library.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/base/profile.hpp"
#include "cli/targets/catalogue.hpp"

namespace refrace {

// `{profile}` becomes the profile's name, `{out}` a folder in the cache that is this target's and
// profile's own, and `{cc}`, `{cxx}` and `{refrace}` the paths of those programs.
Arguments expanded(Arguments arguments, const Target& target, Profile profile);
// The catalogue's variables, and those with which a program of the target is to run.
std::map<std::string, std::string> own_environment_of(const Target& target, Profile profile);
std::map<std::string, std::string> environment_of(const Target& target, Profile profile);

// While it lives, no other refrace with the same cache builds this library.
class BuiltLibrary {
 public:
  // Throws UsageError if a command fails, or NoVerdict if that is for lack of room.
  BuiltLibrary(const Target& target, const std::vector<Profile>& profiles);

 private:
  std::optional<Descriptor> lock_;
};

}  // namespace refrace
