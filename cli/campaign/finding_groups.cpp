#include "cli/campaign/finding_groups.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/search/triage.hpp"

namespace refrace {
namespace {

// A shrunk program has only what its bug needs, so this tells which part of the target is at fault.
// Operations on one kind of cell or handle count as one, since each can stand in for another.
std::set<std::string_view> parts_used(const Program& program) {
  constexpr std::uint32_t kFew = 4;
  std::set<std::string_view> parts;
  for (const Block& block : program.blocks) {
    for (const Op& op : block) {
      parts.merge(capabilities_of(op.info()));
      for (std::size_t i = 0; i < op.info().operands.size(); ++i) {
        if (op.info().operands[i].role == Role::Count && op.arguments[i] > kFew)
          parts.insert("bulk");
      }
    }
  }
  return parts;
}

// The places of these are where the harm showed, and say little of its cause.
bool is_of_lifetime(const Finding& finding) {
  if (finding.kind == FindingKind::DataRace) {
    return std::ranges::any_of(finding.stacks, frees_memory) ||
           std::ranges::any_of(finding.stacks, touches_payload);
  }
  return finding.kind == FindingKind::UseAfterFree || finding.kind == FindingKind::DoubleFree;
}

// The race profile lets freed memory be read, and anything may come of that.
bool comes_of_freed_memory(const Finding& finding, BuiltTarget& built) {
  if (finding.kind == FindingKind::DataRace || finding.hung || !finding.confirmed ||
      profile_named(finding.observed.file.profile) != Profile::Race ||
      !built.allows(Profile::Memory)) {
    return false;
  }
  const std::optional<Finding> there = replay(built, finding.observed.file, Profile::Memory);
  return there && is_of_lifetime(*there);
}

// The atomics after which a thread was preempted within an operation: each opens a window. A store
// is left out, as it is mostly a lock's, which many windows follow.
std::vector<std::string> windows_of(const Observed& observed) {
  std::vector<std::string> places;
  for (std::size_t i = 0; i + 1 < observed.accesses.size(); ++i) {
    const TraceEntry& last = observed.accesses[i].entry;
    const TraceEntry& next = observed.accesses[i + 1].entry;
    if (last.thread == next.thread || last.thread == 0 || !is_atomic(last.access.act) ||
        last.access.act == Act::Store || last.repeats != 0) {
      continue;
    }
    bool went_on = false;
    for (std::size_t at = last.clock;
         at < std::min<std::size_t>(next.clock, observed.events.size()); ++at) {
      went_on |= observed.events[at].thread == last.thread;
    }
    const std::vector<SourceLine> lines = target_lines(observed.accesses[i].lines);
    if (!went_on && !lines.empty()) places.push_back(print_place(lines[0]));
  }
  return places;
}

std::vector<std::string> clues_of_lifetime(const Finding& finding, const std::string& parts) {
  std::vector<std::string> clues = {"a lifetime, with: " + parts};
  if (const std::vector<std::string> windows = windows_of(finding.observed); windows.size() == 1) {
    clues.push_back("a lifetime, after " + windows[0]);
  }
  if (finding.stacks.size() > 1 && std::ranges::none_of(finding.stacks, touches_payload)) {
    clues.push_back("a lifetime, at" + signature(finding).substr(name_of(finding.kind).size()));
  }
  return clues;
}

bool overlap(const std::vector<std::string>& a, const std::vector<std::string>& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool is_same_bug(const FindingRecord& a, const FindingRecord& b) {
  const bool apart = !a.parts.empty() && !b.parts.empty() && !overlap(a.parts, b.parts);
  return (a.signature == b.signature && !apart) || overlap(a.clues, b.clues);
}

}  // namespace

std::set<std::string_view> capabilities_of(const OpInfo& info) {
  std::set<std::string_view> types;
  for (const Operand& operand : info.operands) {
    if (operand.is_variable()) types.insert(kind_info(operand.kind).adapter_type);
  }
  types.erase("");
  types.erase("Strong");
  return types.empty() ? std::set(info.needs.begin(), info.needs.end()) : types;
}

std::vector<std::string> parts_of(const Finding& finding) {
  if (!finding.stacks.empty()) return {};
  const std::set<std::string_view> parts = parts_used(finding.observed.file.program);
  return {parts.begin(), parts.end()};
}

bool could_explain(const FindingRecord& known, const Finding& finding) {
  return known.parts.empty() || overlap(known.parts, parts_of(finding));
}

std::vector<std::string> clues_of(const Finding& finding, BuiltTarget& built) {
  const std::string parts =
      fmt::format("{}", fmt::join(parts_used(finding.observed.file.program), ", "));
  if (is_of_lifetime(finding) || comes_of_freed_memory(finding, built)) {
    return clues_of_lifetime(finding, parts);
  }
  std::vector<std::string> clues;
  if (finding.kind == FindingKind::Deadlock || finding.kind == FindingKind::Livelock) {
    clues.push_back("a hang, with: " + parts);
  } else if (finding.kind == FindingKind::DataRace) {
    for (const Stack& stack : finding.stacks) {
      const std::vector<SourceLine> lines = target_lines(stack.lines);
      if (!lines.empty()) clues.push_back("a race at " + print_place(lines[0]));
    }
  } else if (finding.stacks.empty()) {
    clues.push_back(fmt::format("a {}, with: {}", name_of(finding.kind), parts));
  }
  return clues;
}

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
    for (std::size_t member = 0; member < group.size(); ++member) {
      std::erase_if(finding_records, [&](const FindingRecord* other) {
        const bool joins = is_same_bug(*group[member], *other);
        if (joins) group.push_back(other);
        return joins;
      });
    }
  }
  return groups;
}

}  // namespace refrace
