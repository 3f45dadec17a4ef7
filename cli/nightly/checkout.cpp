#include "cli/nightly/checkout.hpp"

#include "cli/base/git.hpp"

namespace refrace {
namespace {

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

bool is_modified(const fs::path& repository, const fs::path& campaign) {
  std::vector<std::string> status = {"--no-optional-locks", "status", "--porcelain",
                                     "--untracked-files=no"};
  const fs::path inside = fs::weakly_canonical(campaign).lexically_relative(repository);
  if (!inside.empty() && *inside.begin() != "..") {
    status.insert(status.end(), {"--", ":(top)", ":(top,exclude,literal)" + inside.string()});
  }
  return !run_git(repository, status).out.empty();
}

}  // namespace

void record_commit(Run& run, const std::vector<fs::path>& places, const fs::path& campaign) {
  if (find_program("git").empty()) return;
  std::string refusal;
  for (const fs::path& place : places) {
    const Finished top = run_git(place, {"rev-parse", "--show-toplevel"});
    if (top.status != 0) {
      if (top.err.find("not a git repository") == std::string::npos) refusal = first_line(top.err);
      continue;
    }
    const Finished head = run_git(place, {"rev-parse", "--verify", "--quiet", "HEAD"});
    if (head.status != 0) continue;
    run.commit = first_line(head.out);
    run.modified = is_modified(first_line(top.out), campaign);
    return;
  }
  if (!refusal.empty()) run.notes.push_back("no commit is recorded, as git said: " + refusal);
}

}  // namespace refrace
