// The list of planted faults, as the manifests in targets/faults give it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace refrace::score {

// Puts a fault, behind a switch, in a copy of the runtime.
struct Replacement {
  std::string target;  // the built-in target that is compiled against the copy
  std::string file;    // relative to runtime/
  std::string old_text;
  std::string new_text;  // in which BUG is true while the fault is on
};

struct Fault {
  std::string name;
  std::string fault_class;
  std::string design;
  std::vector<std::string> kinds;          // what it may rightly be reported as
  std::uint64_t median = 0;                // executions to find it, when last measured
  std::optional<Replacement> replacement;  // none for an adapter or a container
  // A folder of corpus/runtime, or empty. A fault that is given programs tests an oracle and not
  // the search, so it is not on the scoreboard.
  std::string programs;
  // The file of targets/faults/containers that has it behind a switch, without `.cpp`, or empty.
  std::string container = {};
  // Blind search takes long to find it. It has a file of targets/faults/deep, and a switch.
  bool is_deep = false;

  bool expects(const std::string& kind) const;
  // The same code without the fault. The faults of one built-in target or container have one twin.
  std::string twin() const;
  // The executions within which a test must find it.
  std::uint64_t bound() const;
};

// `root` is the project's source folder. Throws std::exception on bad input.
std::vector<Fault> load_faults(const std::filesystem::path& root);

}  // namespace refrace::score
