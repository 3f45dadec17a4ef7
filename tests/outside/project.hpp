// The project in this folder, as its maintainer would keep it.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {

using Json = nlohmann::json;

// One line of src/counts.c, and what takes its place.
struct Fault {
  std::string right;
  std::string wrong;
};

inline const Fault kUpgradeInTwoSteps = {
    "if (add_owner(&counts->strong, &seen)) return 1;",
    "return __atomic_fetch_add(&counts->strong, 1, __ATOMIC_ACQUIRE), 1;"};
inline const Fault kWeakReleaseOnly = {"&counts->weak, 1, __ATOMIC_ACQ_REL",
                                       "&counts->weak, 1, __ATOMIC_RELEASE"};
inline const Fault kAddedAtomic = {"void counts_retain(struct Counts* counts) {",
                                   "void counts_retain(struct Counts* counts) { "
                                   "__atomic_fetch_add(&counts->retains, 1, __ATOMIC_RELAXED);"};

inline fs::path build_folder() { return fs::path(command_path()).parent_path().parent_path(); }

class ProjectTest : public CommandTest {
 protected:
  ProjectTest() { fs::copy(source("tests/outside/project"), project, fs::copy_options::recursive); }

  Finished run(const Words& command, const Environment& environment = {}) const {
    return run_process({.arguments = command, .environment = environment, .directory = project});
  }

  // Returns what it printed.
  std::string succeed(const Words& command, const Environment& environment = {}) const {
    const Finished finished = run(command, environment);
    const testing::AssertionResult result = exits(finished, 0);
    if (!result) throw std::runtime_error(testing::PrintToString(command) + result.message());
    return finished.out;
  }

  // Commits all that has changed, and returns the commit.
  std::string commit() const {
    succeed({"git", "init", "-q"});
    succeed({"git", "add", "CMakeLists.txt", "adapter.cpp", "include", "src"});
    succeed({"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit",
             "--no-gpg-sign", "--allow-empty", "-qm", "Change"});
    const std::string head = succeed({"git", "rev-parse", "HEAD"});
    return head.substr(0, head.find('\n'));
  }

  // Leaves the library with these faults alone.
  void plant(const std::vector<Fault>& faults) const {
    std::string text = read_file(source("tests/outside/project/src/counts.c"));
    for (const auto& [right, wrong] : faults) text.replace(text.find(right), right.size(), wrong);
    if (text != read_file(project / "src/counts.c")) write_file(project / "src/counts.c", text);
  }

  const fs::path project = folder / "l'été";
};

}  // namespace refrace::test
