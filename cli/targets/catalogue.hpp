// From what a user calls a target to what must be compiled.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cli/targets/compiler_arguments.hpp"
#include "program/weakening.hpp"

namespace refrace {

// How to tell that an optional target's library is installed. Any of the tests may be empty.
struct Needs {
  std::string package;  // what to install if it is not
  std::string header;
  std::string program;
  std::string pkg_config;  // a module, whose flags the target gets
};

// Flags, commands and the environment may hold the placeholders that library_build.hpp expands.
struct Target {
  std::string name;  // in the catalogue; empty for an adapter given by its path
  std::string description;
  fs::path adapter;  // or a test's first file
  bool is_test = false;
  std::vector<fs::path> more_sources;        // of a test
  Arguments own_flags;                       // the catalogue's, as it has them
  Arguments user_flags;                      // from the command line or a reproducer
  std::map<std::string, std::string> notes;  // by kind of finding
  std::optional<Weakening> weakening;
  bool is_for_complete_search = false;

  fs::path catalogue;  // the file that names it, if one does
  bool built_in = false;
  std::vector<Arguments> parts;  // sources that are compiled with flags of their own
  std::vector<Arguments> build;  // commands, run in the catalogue's folder for each profile
  std::vector<fs::path> inputs;  // if there are any, `build` runs only when one has changed
  std::map<std::string, std::string> environment;  // for `build`, and for the workers
  Needs needs;
  std::shared_ptr<const Target> bench;  // what stands for it in benchmarks, if not itself
};

// For messages before it is built.
std::string display_name(const Target& target);
// What the paths in `own_flags` and `parts` are relative to.
fs::path folder_of_flags(const Target& target);
Target for_bench(const Target& target);

// All of these throw UsageError.
std::vector<Target> read_catalogue(const fs::path& given);
std::vector<Target> built_in_targets();
// Those of the refrace.json in `folder` or the nearest folder above it, if there is one.
std::vector<Target> user_targets(const fs::path& folder);

// `given` is a name, FILE.json:NAME or an adapter's path. Paths are relative to `base`, like those
// in `flags`.
Target find_target(const std::string& given, const Arguments& flags, const fs::path& base);
// The same for a test, which may be several files.
Target find_test(const std::vector<std::string>& given, const Arguments& flags,
                 const fs::path& base);
// For a command that takes both. A file is an adapter.
Target find_target_or_test(const std::string& given, const Arguments& flags, const fs::path& base);
// What find_target() takes, with that `base`, to find it again.
std::string reference_to(const Target& target, const fs::path& base);

}  // namespace refrace
