// Child processes, started from argument lists. Each is in a process group of its own, so that
// Ctrl-C reaches only us, and each dies with us however we end.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

struct Launch {
  std::vector<std::string> arguments;                   // the first is a path, or a name on PATH
  std::map<std::string, std::string> environment = {};  // on top of ours
  std::string unset_prefix = {};        // the child gets no variable whose name starts so
  std::map<int, int> descriptors = {};  // the child's number, and ours
  fs::path directory = {};
  bool fixed_addresses = false;  // without ASLR, where the system allows
};

// A name with no slash is looked for on PATH, and is empty if it is not there.
fs::path find_program(const std::string& name);

class Process {
 public:
  // Its standard input is empty. Throws std::system_error.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  // Kills it, and all that it started.
  ~Process();

  int id() const;
  bool running();
  // The exit status, or 128 and the signal.
  int wait();

 private:
  struct Child;
  std::unique_ptr<Child> child_;
};

struct Finished {
  int status;
  std::string out;
  std::string err;
};

Finished run_process(Launch launch);

// Processor time of the processes that have ended, and of all that they waited for.
double children_seconds();

}  // namespace refrace
