#include "cli/campaign/finding_groups.hpp"

#include <algorithm>

#include "model/verdict.hpp"

namespace refrace {
namespace {

// What comes with a change of the code, to a target that was failing already, is a second bug
// unless it surely is the first. Else a new bug could hide in a known one.
bool came_together(const FindingRecord& a, const FindingRecord& b) {
  const Night a_began = a.spell.first_bad.night;
  const Night b_began = b.spell.first_bad.night;
  return a_began == b_began || !(a_began > b_began ? a : b).came_with_a_change;
}

bool is_same_bug(const FindingRecord& a, const FindingRecord& b) {
  // Nothing is known of the cause of a test's, and each must show under the name of its case.
  if (!a.story.test.empty() || !b.story.test.empty()) return false;
  return have_one_root(a.cause, b.cause) ||
         (came_together(a, b) && (a.signature == b.signature || are_alike(a.cause, b.cause)));
}

// It must fit them all: one finding that needs two bugs does not make them one.
bool belongs(const FindingRecord& found, const std::vector<const FindingRecord*>& group) {
  return std::ranges::any_of(group, [&](auto* member) { return is_same_bug(*member, found); }) &&
         std::ranges::none_of(group,
                              [&](auto* member) { return are_apart(member->cause, found.cause); });
}

}  // namespace

std::vector<std::vector<const FindingRecord*>> group_by_bug(
    std::vector<const FindingRecord*> finding_records) {
  // The oldest, so that a bug keeps its name; then the one that says most, in fewest operations.
  std::ranges::sort(finding_records, {}, [](const FindingRecord* found) {
    return std::tuple(!found->confirmed, found->first_night, found->story.backtraces.empty(),
                      found->story.kind != name_of(FindingKind::UseAfterFree), found->size,
                      std::string_view(found->id));
  });
  std::vector<std::vector<const FindingRecord*>> groups;
  while (!finding_records.empty()) {
    std::vector<const FindingRecord*>& group = groups.emplace_back(1, finding_records.front());
    finding_records.erase(finding_records.begin());
    for (std::size_t before = 0; before != group.size();) {
      before = group.size();
      std::erase_if(finding_records, [&](const FindingRecord* other) {
        const bool joins = belongs(*other, group);
        if (joins) group.push_back(other);
        return joins;
      });
    }
  }
  return groups;
}

}  // namespace refrace
