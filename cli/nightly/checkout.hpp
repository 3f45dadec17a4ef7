// Which commit of the user's project a night runs on.
#pragma once

#include <vector>

#include "cli/campaign/run_record.hpp"

namespace refrace {

// That of the first of `places` that is in a git repository, if any is. Changes in `campaign` are
// none of the project's. If git is there and will not tell, the run gets a note.
void record_commit(Run& run, const std::vector<fs::path>& places, const fs::path& campaign);

}  // namespace refrace
