// Makes a failing program small. It knows nothing of execution: it proposes, and is told.
#pragma once

#include <functional>
#include <optional>

#include "program/ops_file.hpp"

namespace refrace {

enum class Effort {
  ScheduleAsGiven,  // the schedule is what changed
  SearchSchedules,  // the program changed, so its schedule is only a first guess
};

// Returns the candidate with the schedule and conditions under which it fails, if it still does.
using StillFails = std::function<std::optional<OpsFile>(const OpsFile& candidate, Effort effort)>;

// In the result, no one operation, thread or script can go without losing the failure.
OpsFile shrink(OpsFile failing, const StillFails& still_fails);

}  // namespace refrace
