#include "tests/support.hpp"

#include <cstdlib>
#include <regex>

namespace refrace::test {

std::string source(const std::string& relative) { return fs::path(REFRACE_SOURCE_DIR) / relative; }
std::string command_path() { return REFRACE_COMMAND; }

CommandTest::CommandTest() {
  std::string pattern = fs::temp_directory_path() / "refrace-test-XXXXXX";
  folder = mkdtemp(pattern.data());
}

CommandTest::~CommandTest() { fs::remove_all(folder); }

Finished CommandTest::refrace(const Words& arguments, const Environment& environment) const {
  Launch launch{.arguments = {command_path()}, .environment = environment, .directory = folder};
  launch.arguments.insert(launch.arguments.end(), arguments.begin(), arguments.end());
  return run_process(launch);
}

Finished CommandTest::check(const std::string& target, int executions, const Words& more,
                            const Environment& environment) const {
  Words arguments = {"check",  target, "--seed",       "1",
                     "--jobs", "1",    "--executions", std::to_string(executions)};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return refrace(arguments, environment);
}

std::string CommandTest::write(const std::string& name, const std::string& text) const {
  write_file(folder / name, text, Outlasts::OurEnd);
  return name;
}

std::string CommandTest::read(const std::string& name) const { return read_file(folder / name); }

std::string CommandTest::reproducer_of(const Finished& run) {
  const std::string marker = "refrace replay ";
  const std::size_t start = run.out.rfind(marker);
  if (start == std::string::npos) return "";
  const std::string rest = run.out.substr(start + marker.size());
  return rest.substr(0, rest.find('\n'));
}

std::string unwrapped(const Finished& run) {
  return std::regex_replace(run.out, std::regex("\n {3,}"), " ");
}

testing::AssertionResult exits(const Finished& run, int status) {
  if (run.status == status) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "exit status " << run.status << "\n" << run.out << run.err;
}

testing::AssertionResult finds(const Finished& run, const std::string& kind) {
  if (run.out.starts_with(kind + " in ")) return exits(run, 1);
  return testing::AssertionFailure() << "no " << kind << ":\n" << run.out << run.err;
}

testing::AssertionResult finds_one_of(const Finished& run, const Words& kinds) {
  const auto found =
      std::ranges::find_if(kinds, [&](const auto& kind) { return finds(run, kind); });
  return finds(run, found == kinds.end() ? kinds.front() : *found);
}

testing::AssertionResult refuses(const Finished& run, const std::string& cause) {
  if (run.err.find(cause) != std::string::npos) return exits(run, 2);
  return testing::AssertionFailure() << "no word of " << cause << ":\n" << run.out << run.err;
}

}  // namespace refrace::test
