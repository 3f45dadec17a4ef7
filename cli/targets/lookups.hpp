// The paths that a compiler or linker looked at, and what it found there.
#pragma once

#include <string>
#include <vector>

#include "cli/base/process.hpp"
#include "cli/targets/tracer/file_state.hpp"

namespace refrace {

// Differs whenever the file, or the list of the folder, has changed.
std::string state_of(const std::string& path);

struct PathLookup {
  FileUse use;
  std::string state;
  std::string path;  // if relative, then to whichever folder is current

  // As of now.
  static PathLookup of(const std::string& path, FileUse use);
  // One that never holds.
  static PathLookup doubt() { return {FileUse::Probed, "doubt", ""}; }
  bool found_a_file() const;
  // Whether the tool would find the same now.
  bool still_holds() const;

  auto operator<=>(const PathLookup&) const = default;
};

std::string print_lookups(const std::vector<PathLookup>& lookups);
std::vector<PathLookup> parse_lookups(const std::string& text);

// Of one run of a tool, and of all that it starts.
class ToolTrace {
 public:
  // The tool makes its files in `own_folder`.
  explicit ToolTrace(fs::path own_folder);

  // `launch`, with the tracer in it.
  Launch traced(Launch launch) const;
  // Once the tool has ended. They include doubt() if we cannot be sure of what it read.
  std::vector<PathLookup> lookups() const;

 private:
  fs::path own_folder_;
  timespec started_{};
  Descriptor tracer_;
  MemoryFile log_;
};

}  // namespace refrace
