// A tool that cannot write its files fails as it does for a mistake in the source.
#pragma once

#include <string>

namespace refrace {

// `printed` is all the output of a tool that failed. Throws NoVerdict, which begins with
// `activity`, if a full disk, a quota or a limit on file size was the cause.
void reject_lack_of_room(const std::string& printed, const std::string& activity);

}  // namespace refrace
