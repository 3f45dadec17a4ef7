// The list of planted faults, as the manifests in targets/faults give it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace refrace::score {

// Turns a copy of the runtime into a faulty one.
struct Replacement {
  std::string target;  // the built-in target that is compiled against the copy
  std::string file;    // relative to runtime/
  std::string old_text;
  std::string new_text;
};

struct Fault {
  std::string name;
  std::string fault_class;
  std::string design;
  std::vector<std::string> kinds;          // what it may rightly be reported as
  std::optional<Replacement> replacement;  // none for an adapter, which has a twin instead

  bool has_twin() const { return !replacement; }
  bool expects(const std::string& kind) const;
};

// `root` is the project's source folder. These throw std::exception on bad input.
std::vector<Fault> load_faults(const std::filesystem::path& root);
std::string apply(const Replacement& replacement, std::string text);

// Makes `copy` hold the runtime's headers and sources, with the replacement applied. Files that are
// already right are left untouched, so that what was compiled from them stays cached.
void plant(const Replacement& replacement, const std::filesystem::path& root,
           const std::filesystem::path& copy);

}  // namespace refrace::score
