// From a finding in a long-running worker to a small one that a fresh process replays.
#pragma once

#include <optional>

#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// Runs the file exactly, as `refrace replay` does. The replay worker's record then says whether it
// diverged.
std::optional<Finding> replay(BuiltTarget& built, const OpsFile& file, Profile profile);

// Never drops the finding: what cannot be repeated comes back as it was, marked unconfirmed.
// Ctrl-C cuts the shrinking short.
Finding confirm_and_shrink(BuiltTarget& built, Finding found, Liberties liberties);

// Its cause may lie outside the target, so it fails no run: the note stands in its place.
bool is_unconfirmed_hang(const Finding& finding);
std::string note_on_unconfirmed_hang(const Finding& hang);

}  // namespace refrace
