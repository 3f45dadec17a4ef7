// What each form of a night's report tells its reader, in one shape, so that they can be compared.
#pragma once

#include <ostream>
#include <set>

#include "tests/support.hpp"

namespace refrace::test {

inline const std::string kRace = "data-race";
// Which harm comes of raising a dead object depends on the schedule, so all other kinds are one.
inline const std::string kOtherHarm = "other harm";
inline const std::string kRegression = "regression";
inline const std::string kGain = "gain";

struct Entry {
  std::string subject;         // one of the above
  std::string status = {};     // `new`, `known`, `returned`, or `fixed on night 8`
  std::string last_good = {};  // `night 3 (commit 0123456789, label TEXT)`
  std::string first_bad = {};
  std::string change = {};  // `atomics went from 2 to 3`

  auto operator<=>(const Entry&) const = default;
};

struct Reading {
  std::string verdict;
  std::string tonight;  // as `last_good`
  bool passed = false;
  bool has_new_baseline = false;
  std::multiset<Entry> entries;
  std::map<std::string, std::string> replays;  // the commands, by subject
};

std::ostream& operator<<(std::ostream& out, const Entry& entry);

// It does not say `passed`, and leaves out the history of what was fixed on earlier nights.
Reading read_console(const Finished& run);
// It has no `verdict` or `tonight`.
Reading read_junit(const std::string& text);
Reading read_json(const std::string& text);
Reading read_markdown(const std::string& text);
Reading read_page(const std::string& text);

}  // namespace refrace::test
