#include "cli/bench/revision.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <sstream>

#include "cli/base/errors.hpp"
#include "cli/base/git.hpp"
#include "cli/targets/build_cache.hpp"
#include "program/lines.hpp"

namespace refrace::bench {
namespace {

// The first line that git prints, unless it fails.
std::optional<std::string> git(const fs::path& folder, const Arguments& arguments,
                               const fs::path& index = {}) {
  if (find_program("git").empty()) throw UsageError("--against-rev needs git: install it");
  const Finished run = run_git(folder, arguments, index);
  return run.status == 0 ? std::optional(run.out.substr(0, run.out.find('\n'))) : std::nullopt;
}

bool is_within(const fs::path& path, const fs::path& folder) {
  const fs::path relative = path.lexically_relative(folder);
  return !relative.empty() && *relative.begin() != "..";
}

// Refrace may have been built inside the repository.
bool is_ours(const fs::path& input) {
  return is_within(input, installation() / "include/refrace") ||
         is_within(input, installation() / "lib/refrace") ||
         is_within(fs::weakly_canonical(input), cache_root());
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
  const fs::path folder = cache_entry({"revision", *commit});
  use_entry(folder);
  const fs::path tree = folder / "tree";
  if (fs::exists(tree)) return tree;

  const std::string partial = fmt::format("{}.{}", tree.string(), getpid());
  const fs::path own_index = partial + ".index";
  fs::create_directories(partial);
  const bool copied =
      git(repository, {"read-tree", *commit}, own_index) &&
      git(repository, {"checkout-index", "-af", "--prefix=" + partial + "/"}, own_index);
  fs::remove(own_index);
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
      then->own_flags = old_paths(with_absolute_paths(now.own_flags, folder_of_flags(now)));
      for (Arguments& part : then->parts) {
        part = old_paths(with_absolute_paths(part, folder_of_flags(now)));
      }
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
    rewind_search_paths(*then);
    return *then;
  }

  // A compiler has more ways to reach a file than rewind() knows. By any of them, both sides would
  // measure the same code.
  void check_inputs(const std::set<fs::path>& inputs) {
    for (const fs::path& input : inputs) {
      const fs::path file = fs::weakly_canonical(input);
      const auto old = place_in_tree(file);
      if (!old || is_ours(input)) continue;
      if (!fs::is_regular_file(*old)) {
        note_borrowed(file);
      } else if (read_file(*old) != read_file(file)) {
        throw UsageError(fmt::format(
            "--against-rev: the build of {} read {} from the working tree, where it has changed. "
            "Reach it by -I or by a relative #include",
            shown(revision_), file.lexically_relative(repository_).string()));
      }
    }
  }

 private:
  // The compiler inherits our environment, so it gets the old folders as flags, which come first.
  void rewind_search_paths(Target& then) {
    for (const auto& [variable, flag] : {std::pair{"CPATH", "-I"},
                                         {"CPLUS_INCLUDE_PATH", "-isystem"},
                                         {"C_INCLUDE_PATH", "-isystem"}}) {
      const char* value = std::getenv(variable);
      if (value == nullptr || *value == '\0') continue;
      std::vector<std::string> folders;
      std::istringstream list(value + std::string(":"));
      for (std::string entry; std::getline(list, entry, ':');) {
        const fs::path now = fs::weakly_canonical(fs::current_path() / entry);
        folders.push_back(old_path(now));
        if (folders.back() == now) continue;
        then.own_flags.push_back(flag + folders.back());
        for (Arguments& part : then.parts) part.push_back(then.own_flags.back());
      }
      then.environment.emplace(variable, fmt::format("{}", fmt::join(folders, ":")));
    }
  }

  void note_borrowed(const fs::path& path) {
    const auto covers_it = [&](const fs::path& noted) { return is_within(path, noted); };
    if (std::ranges::any_of(borrowed_, covers_it)) return;
    borrowed_.push_back(path);
    notes_.push_back(fmt::format("{} is not in {}, so both sides use the working tree's",
                                 path.lexically_relative(repository_).string(), revision_));
  }

  std::optional<fs::path> place_in_tree(const fs::path& path) const {
    if (!is_within(path, repository_)) return std::nullopt;
    return (tree_ / path.lexically_relative(repository_)).lexically_normal();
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
    note_borrowed(path);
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
    return change_paths(arguments, [this](const fs::path& path, bool) {
      // A link from outside may lead into the repository.
      return old_path(path.is_relative() || place_in_tree(path) ? path
                                                                : fs::weakly_canonical(path));
    });
  }

  std::string revision_;
  fs::path repository_;
  fs::path tree_;
  std::vector<std::string>& notes_;
  std::vector<fs::path> borrowed_;  // from the working tree
  bool used_ = false;
};

}  // namespace

Executables build_revision(const Target& target, const std::string& revision,
                           const std::string& compiler, std::vector<std::string>& notes) {
  Rewinder rewinder(target, revision, notes);
  const Target then = rewinder.rewind(target);
  std::optional<Executables> executables;
  try {
    executables.emplace(then, compiler);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("in {}, {}", revision, error.what()));
  }
  rewinder.check_inputs(executables->inputs());
  return *executables;
}

}  // namespace refrace::bench
