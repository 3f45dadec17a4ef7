// One bug often has several signatures: a missed check is a use after free in one schedule, a
// double free in another, and a race in the other profile. Each is tracked by itself, and reports
// join them.
#pragma once

#include "cli/nightly/records.hpp"
#include "cli/subject.hpp"
#include "report/finding.hpp"

namespace refrace {

// The reverse happens where there is no stack: all leaks have one signature. In place of source
// lines, such a finding has the parts of the adapter that its program uses.
std::vector<std::string> parts_of(const Finding& finding);
// Whether the finding's program uses any of the parts that the case needs.
bool could_explain(const Case& known, const Finding& finding);

// What a shrunk finding shows of its cause. Findings with a clue in common are taken for one bug.
// May replay it on the subject's trial worker.
std::vector<std::string> clues_of(const Finding& finding, Subject& subject);

// Of one target. The case that speaks for a bug comes first in its group.
std::vector<std::vector<const Case*>> group_by_bug(std::vector<const Case*> cases);

// The entries of an adapter that the operation uses, beyond those that every adapter has.
std::set<std::string_view> capabilities_of(const OpInfo& info);

}  // namespace refrace
