// .ops files on disk: reading them, with errors that name file and line, and saving findings.
#pragma once

#include <string>
#include <vector>

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// Follows the path of such a file.
inline constexpr const char* kIsOfTest =
    " is a schedule of a test, which has no program; `refrace replay` takes it";

// These throw UsageError.
OpsFile load_ops(const fs::path& path);
void require_support(const BuiltTarget& built, const OpsFile& file, const fs::path& path);

// A file that is run as it stands: by `replay`, or by `explore`.
struct GivenFile {
  fs::path path;
  OpsFile file;
  Target target;
};

// `target` and `flags`, where not empty, replace what the file says.
GivenFile with_target(const fs::path& path, OpsFile file, const std::string& target,
                      const Arguments& flags);

// After a run that found nothing. Throws NoVerdict if the file weakens a site that was never met.
void require_weakened_site(const BuiltTarget& built, const fs::path& path);

struct NamedProgram {
  fs::path path;
  OpsFile file;
  bool from_folder;
};

// A folder stands for every .ops file beneath it.
std::vector<NamedProgram> load_programs(const std::vector<fs::path>& paths);
// Leaves out those from folders that the target cannot run, or that use an excluded operation.
std::vector<std::string> runnable_texts(const std::vector<NamedProgram>& programs,
                                        const BuiltTarget& built, const OpSet& excluded);

// Names the finding's target, and adds what the catalogue has to say of it.
void attribute(Finding& finding, const BuiltTarget& built);
// Writes it to out/TARGET/KIND-HASH.ops, or to standard error if that cannot be done.
void save_reproducer(Finding& finding, const BuiltTarget& built, const fs::path& out);

}  // namespace refrace
