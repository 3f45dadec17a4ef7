// A reproducer's paths are relative to its file, so they must follow it from folder to folder.
#pragma once

#include <string>

#include "cli/base/files.hpp"
#include "program/ops_file.hpp"

namespace refrace {

// A reproducer whose paths are relative to `from`, for a file in `to`. Throws ParseError.
std::string rebased_reproducer(const std::string& text, const fs::path& from, const fs::path& to);

// As load_ops(). If it is a campaign's, and its paths lead nowhere because the campaign has been
// moved, they are pointed at the project: the working directory, that of its night, or one that
// holds the campaign.
OpsFile load_reproducer(const fs::path& path);

}  // namespace refrace
