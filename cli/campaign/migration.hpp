// Records of version 1, as those of today. They are changed as they are read, so a folder that is
// only read stays as it is. A baseline's record is the same in both.
#pragma once

#include "cli/campaign/record_json.hpp"

namespace refrace {

// `earlier` has the runs of the nights before it. Both throw Json::exception.
Run run_of_version_1(Json record, const std::vector<Run>& earlier);
FindingRecord finding_of_version_1(Json record, const std::vector<Run>& runs);

}  // namespace refrace
