// The two programs that are built from a target to measure it. bench/runner has their other end.
#pragma once

#include <set>

#include "cli/bench/results.hpp"
#include "cli/targets/catalogue.hpp"

namespace refrace::bench {

// Throws UsageError if valgrind is not installed.
std::string valgrind_version();

// Every member throws UsageError if the target does not build, and NoVerdict if it fails to run.
class Executables {
 public:
  // With no `compiler`, our own.
  Executables(const Target& target, const std::string& compiler);

  // The catalogue's, or else the one that the adapter gives itself.
  const std::string& name() const { return name_; }
  const Build& build() const { return build_; }
  const std::vector<std::string>& operations() const { return operations_; }
  // Every file that the compiler and the linker read.
  std::set<fs::path> inputs() const;

  std::map<std::string, Counts> count(const std::vector<std::string>& operations) const;
  // Adds one round to the measurement's times.
  void time(Measurement& measurement, unsigned threads, int round) const;

 private:
  struct Instructions {
    double all = 0;
    double locked = 0;
  };

  // By operation, what callgrind counted of this command.
  std::map<std::string, Instructions> trace(const Arguments& command) const;
  // What the program answered.
  std::string run(const Arguments& command, const std::string& activity) const;

  std::string name_;
  std::map<std::string, std::string> environment_;
  fs::path timer_;
  fs::path counter_;
  Build build_;
  std::vector<std::string> operations_;
};

}  // namespace refrace::bench
