#include "cli/campaign/reproducer_paths.hpp"

#include "cli/campaign/records.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/targets/compiler_arguments.hpp"

namespace refrace {
namespace {

// Unlike a path, the name of a built-in target has no slash: see reference_to().
bool names_a_file(const std::string& target) { return target.find('/') != std::string::npos; }

int count_missing_paths(const OpsFile& file, const fs::path& folder) {
  int missing = 0;
  const auto count = [&](const fs::path& path, bool /*may_be_a_name*/) {
    std::error_code unreadable;
    missing += fs::exists(folder / path, unreadable) ? 0 : 1;
    return path.string();
  };
  change_paths(file.flags, count);
  if (names_a_file(file.target)) {
    const std::size_t name = file.target.rfind(".json:");
    count(name == std::string::npos ? file.target : file.target.substr(0, name) + ".json", false);
  }
  return missing;
}

}  // namespace

std::string rebased_reproducer(const std::string& text, const fs::path& from, const fs::path& to) {
  OpsFile file = parse_ops(text);
  const auto rebased = [&](const Arguments& arguments) {
    return with_relative_paths(with_absolute_paths(arguments, from), to);
  };
  if (names_a_file(file.target)) file.target = rebased({file.target})[0];
  file.flags = rebased(file.flags);
  return print_ops(file);
}

OpsFile load_reproducer(const fs::path& path) {
  OpsFile file = load_ops(path);
  const std::optional<FindingRecord> record = record_beside(path);
  if (!record) return file;
  const fs::path folder = fs::absolute(path).parent_path();
  std::vector<fs::path> projects = {".", record->directory};
  for (fs::path above = folder; above.has_relative_path();) {
    projects.push_back(above = above.parent_path());
  }
  for (const fs::path& project : projects) {
    const OpsFile there = parse_ops(rebased_reproducer(record->reproducer, project, folder));
    if (count_missing_paths(there, folder) >= count_missing_paths(file, folder)) continue;
    file.target = there.target;
    file.flags = there.flags;
  }
  return file;
}

}  // namespace refrace
