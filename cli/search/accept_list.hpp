// The known findings of `--accept`. After a first line `refrace-accept 1`, each line is
// `SIGNATURE -- REASON`, where a `*` in the signature stands for any text.
#pragma once

#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

struct KnownFinding {
  std::string pattern;
  std::string reason;
  std::string place;  // FILE:LINE

  bool matches(const std::string& signature) const;
};

// Throws UsageError.
std::vector<KnownFinding> read_accept_list(const fs::path& path);

// Tells the user what to write to accept these findings.
std::string how_to_accept(const std::vector<std::string>& signatures);

}  // namespace refrace
