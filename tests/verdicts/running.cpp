#include "tests/verdicts/running.hpp"

#include <unistd.h>

#include <fstream>
#include <iterator>

namespace refrace::test {
namespace {

constexpr std::size_t kMostOutput = std::size_t{1} << 20;

Words with_command(Words arguments) {
  arguments.insert(arguments.begin(), command_path());
  return arguments;
}

fs::path folder_of(int process) { return "/proc/" + std::to_string(process); }

std::vector<int> children_of(int process) {
  std::ifstream list(folder_of(process) / "task" / std::to_string(process) / "children");
  return {std::istream_iterator<int>(list), {}};
}

std::size_t resident_bytes_of(int process) {
  std::size_t mapped = 0;
  std::size_t resident = 0;
  std::ifstream(folder_of(process) / "statm") >> mapped >> resident;
  return resident * getpagesize();
}

}  // namespace

Running::Running(const Words& arguments, const Environment& environment, const fs::path& folder)
    : driver_(
          {.arguments = with_command(arguments),
           .environment = environment,
           .descriptors = {{STDOUT_FILENO, out_.descriptor()}, {STDERR_FILENO, err_.descriptor()}},
           .directory = folder}) {}

std::vector<int> Running::jobs() const {
  std::vector<int> all;
  for (const int worker : children_of(driver_.id())) {
    std::ranges::copy(children_of(worker), std::back_inserter(all));
  }
  return all;
}

std::size_t Running::resident_bytes() const {
  std::size_t total = resident_bytes_of(driver_.id());
  for (const int worker : children_of(driver_.id())) total += resident_bytes_of(worker);
  for (const int job : jobs()) total += resident_bytes_of(job);
  return total;
}

std::string Running::remarks() const { return err_.tail(kMostOutput); }

Finished Running::finish() {
  const int status = driver_.wait();
  return {status, out_.tail(kMostOutput), remarks()};
}

}  // namespace refrace::test
