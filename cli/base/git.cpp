#include "cli/base/git.hpp"

namespace refrace {

Finished run_git(const fs::path& folder, const std::vector<std::string>& arguments,
                 const fs::path& index) {
  // A hook inherits these. With GIT_DIR alone, git takes any folder for the top of the working
  // tree.
  std::vector<std::string> command = {"env"};
  for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_COMMON_DIR",
                           "GIT_INDEX_FILE", "GIT_PREFIX"}) {
    command.insert(command.end(), {"-u", name});
  }
  if (!index.empty()) command.push_back("GIT_INDEX_FILE=" + index.string());
  command.insert(command.end(), {"LC_ALL=C", "git", "-C", folder});
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_process({.arguments = command});
}

}  // namespace refrace
