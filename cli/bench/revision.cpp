#include "cli/bench/revision.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <optional>

#include "cli/build_cache.hpp"
#include "cli/errors.hpp"
#include "cli/process.hpp"
#include "program/lines.hpp"

namespace refrace::bench {
namespace {

// The first line that git prints, unless it fails.
std::optional<std::string> git(const fs::path& folder, Arguments arguments,
                               const std::map<std::string, std::string>& environment = {}) {
  arguments.insert(arguments.begin(), {"git", "-C", folder});
  try {
    const Finished run = run_process({.arguments = arguments, .environment = environment});
    return run.status == 0 ? std::optional(run.out.substr(0, run.out.find('\n'))) : std::nullopt;
  } catch (const std::system_error&) {
    throw UsageError("--against-rev needs git: install it");
  }
}

fs::path repository_of(const Target& target) {
  for (const fs::path& folder : {target.adapter.parent_path(), fs::current_path()}) {
    if (const auto top = git(folder, {"rev-parse", "--show-toplevel"})) return fs::canonical(*top);
  }
  throw UsageError("--against-rev: " + target.adapter.string() + " is not in a git repository");
}

fs::path check_out(const fs::path& repository, const std::string& revision) {
  const auto commit =
      git(repository, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
  if (!commit) {
    throw UsageError(
        fmt::format("--against-rev: {} has no revision {}", repository.string(), shown(revision)));
  }
  const fs::path folder = cache_root() / ("step-" + *commit);
  // The cache takes this file's time for the folder's last use.
  write_file(folder / "inputs", "");
  const fs::path tree = fs::canonical(folder) / "tree";
  if (fs::exists(tree)) return tree;

  const std::string partial = fmt::format("{}.{}", tree.string(), getpid());
  const std::map<std::string, std::string> own_index = {{"GIT_INDEX_FILE", partial + ".index"}};
  fs::create_directories(partial);
  const bool copied =
      git(repository, {"read-tree", *commit}, own_index) &&
      git(repository, {"checkout-index", "-af", "--prefix=" + partial + "/"}, own_index);
  fs::remove(partial + ".index");
  std::error_code another_was_first;
  if (copied) fs::rename(partial, tree, another_was_first);
  fs::remove_all(partial);
  if (!copied) throw UsageError("--against-rev: git could not check out " + shown(revision));
  return tree;
}

class Rewinder {
 public:
  Rewinder(const Target& target, const std::string& revision, std::vector<std::string>& notes)
      : revision_(revision),
        repository_(repository_of(target)),
        tree_(check_out(repository_, revision)),
        notes_(notes) {}

  Target rewind(const Target& now) {
    std::optional<Target> then = from_old_catalogue(now);
    if (!then) {
      then = now;
      then->adapter = old_path(now.adapter);
      then->own_flags = old_paths(now.own_flags);
      for (Arguments& part : then->parts) part = old_paths(part);
      if (!now.build.empty()) {
        throw UsageError(fmt::format("--against-rev: {} cannot build {}, as it has no entry for it",
                                     shown(revision_), now.name));
      }
    }
    then->user_flags = old_paths(now.user_flags);
    if (!used_) {
      throw UsageError(fmt::format("--against-rev: no file of {} is in {} of {}", display_name(now),
                                   shown(revision_), repository_.string()));
    }
    return *then;
  }

 private:
  std::optional<fs::path> place_in_tree(const fs::path& path) const {
    const fs::path relative = path.lexically_relative(repository_);
    if (relative.empty() || *relative.begin() == "..") return std::nullopt;
    return (tree_ / relative).lexically_normal();
  }

  // That revision's entry lists that revision's sources. One from before the target had a form for
  // benchmarks would measure something else.
  std::optional<Target> from_old_catalogue(const Target& now) {
    const auto file = place_in_tree(now.catalogue);
    if (!file || !fs::exists(*file)) return std::nullopt;
    for (const Target& then : read_catalogue(*file)) {
      if (then.name != now.name || place_in_tree(now.adapter) != for_bench(then).adapter) continue;
      used_ = true;
      return for_bench(then);
    }
    return std::nullopt;
  }

  fs::path old_path(const fs::path& path) {
    const auto old = place_in_tree(path);
    if (!old || !fs::exists(path)) return path;
    // A submodule is checked out as an empty folder.
    if (fs::exists(*old) && !(fs::is_directory(*old) && fs::is_empty(*old))) {
      used_ = true;
      return *old;
    }
    notes_.push_back(fmt::format("{} is not in {}, so both sides use the working tree's",
                                 path.lexically_relative(repository_).string(), revision_));
    if (!is_source(path)) return path;
    // Beside the old files, so that it includes the old headers.
    used_ = true;
    const std::string text = read_file(path);
    const fs::path copy =
        old->parent_path() / fmt::format("{:016x}-{}", fingerprint(text), path.filename().string());
    if (!fs::exists(copy)) write_file(copy, text);
    return copy;
  }

  Arguments old_paths(const Arguments& arguments) {
    return change_paths(arguments,
                        [this](std::string_view, const fs::path& path) { return old_path(path); });
  }

  std::string revision_;
  fs::path repository_;
  fs::path tree_;
  std::vector<std::string>& notes_;
  bool used_ = false;
};

}  // namespace

Target target_at(const Target& target, const std::string& revision,
                 std::vector<std::string>& notes) {
  return Rewinder(target, revision, notes).rewind(target);
}

}  // namespace refrace::bench
