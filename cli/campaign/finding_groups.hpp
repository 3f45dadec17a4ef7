// Each way in which a bug shows is tracked by itself, and reports join them.
#pragma once

#include "cli/campaign/finding_record.hpp"

namespace refrace {

// Of one target. The record that speaks for a bug comes first in its group.
std::vector<std::vector<const FindingRecord*>> group_by_bug(
    std::vector<const FindingRecord*> finding_records);

}  // namespace refrace
