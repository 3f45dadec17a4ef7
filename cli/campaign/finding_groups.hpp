// One bug often has several signatures: a missed check is a use after free in one schedule, a
// double free in another, and a race in the other profile. Each is tracked by itself, and reports
// join them.
#pragma once

#include "cli/campaign/records.hpp"
#include "cli/workers/built_target.hpp"
#include "report/finding.hpp"

namespace refrace {

// The reverse happens where there is no stack: all leaks have one signature. In place of source
// lines, such a finding has the parts of the adapter that its program uses.
std::vector<std::string> parts_of(const Finding& finding);
// Whether the finding's program uses any of the parts that the known one needs.
bool could_explain(const FindingRecord& known, const Finding& finding);

// What a shrunk finding shows of its cause. Findings with a clue in common are taken for one bug.
// May replay it on the target's replay worker.
std::vector<std::string> clues_of(const Finding& finding, BuiltTarget& built);

// Of one target. The record that speaks for a bug comes first in its group.
std::vector<std::vector<const FindingRecord*>> group_by_bug(
    std::vector<const FindingRecord*> finding_records);

// The entries of an adapter that the operation uses, beyond those that every adapter has.
std::set<std::string_view> capabilities_of(const OpInfo& info);

}  // namespace refrace
