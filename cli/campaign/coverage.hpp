// A target's coverage over nights and shards.
#pragma once

#include "cli/campaign/records.hpp"

namespace refrace {

// A point for each past night, and then the curve of the union of the current runs.
std::vector<CoverageSeries> coverage_of(const std::string& target, const std::vector<Run>& runs);

// Makes the current runs past ones, and returns them. Features mean nothing to another build, so
// each keeps only the size of the union.
std::vector<const Run*> supersede(std::vector<Run>& runs);

}  // namespace refrace
