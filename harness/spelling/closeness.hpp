// When a name that refrace does not know is a misspelling of one that it does.
#pragma once

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <refrace/detail/known_members.hpp>
#include <string>

namespace refrace::spelling {

// `using Payload = ...` is no attempt at `payload`, and `shared()` is none at `Shared`.
enum class Sort : bool { Type, Value };

// Any edit to a shorter name, such as `make` or `Slot`, is too likely to give another word.
inline constexpr std::size_t kShortestWithAnyEdit = 6;
inline constexpr std::size_t kShortestWithTwoEdits = 12;
// Words of the trade that the rules would take for `Shared`, `Strong`, `protect` and so on.
inline constexpr llvm::StringLiteral kOtherWords[] = {
    "shard", "sharded", "sharer", "string", "project", "preference", "threads", "referenced"};

inline std::string without_case_or_underscores(llvm::StringRef name) {
  std::string letters = name.lower();
  llvm::erase(letters, '_');
  return letters;
}

// One letter is left out or doubled, or two neighbours have changed places.
inline bool is_slip_of(const std::string& known, const std::string& name) {
  for (std::size_t at = 0; at < known.size(); ++at) {
    std::string swapped = known;
    if (at > 0) std::swap(swapped[at - 1], swapped[at]);
    if (name == swapped || name == std::string(known).erase(at, 1) ||
        name == std::string(known).insert(at, 1, known[at])) {
      return true;
    }
  }
  return false;
}

inline unsigned most_edits(const std::string& known) {
  if (known.size() >= kShortestWithTwoEdits) return 2;
  return known.size() >= kShortestWithAnyEdit ? 1 : 0;
}

// The known member that `name` is closest to. Null if it is known itself, or close to none.
inline const char* intended_member(llvm::StringRef name, Sort sort) {
  const std::string written = without_case_or_underscores(name);
  if (llvm::is_contained(detail::kKnownMembers, name) || llvm::is_contained(kOtherWords, written)) {
    return nullptr;
  }
  const char* closest = nullptr;
  unsigned fewest_edits = 0;
  for (const char* member : detail::kKnownMembers) {
    if (llvm::isUpper(member[0]) != (sort == Sort::Type)) continue;
    const std::string known = without_case_or_underscores(member);
    const unsigned edits = llvm::StringRef(known).edit_distance(written);
    if (edits > most_edits(known) && !is_slip_of(known, written)) continue;
    if (closest == nullptr || edits < fewest_edits) {
      closest = member;
      fewest_edits = edits;
    }
  }
  return closest;
}

}  // namespace refrace::spelling
