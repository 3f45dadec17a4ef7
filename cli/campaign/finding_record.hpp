// A way in which a target has failed, and what has become of it.
#pragma once

#include <set>
#include <string>

#include "cli/campaign/cause.hpp"
#include "cli/campaign/run_record.hpp"

namespace refrace {

struct FindingRecord {
  std::string id;
  std::string target;

  Night first_night = 0;
  Night last_failed = 0;
  std::int64_t first_seen = 0;
  std::int64_t last_seen = 0;
  // Each time that it fails gets a number of its own, which the next verdict in that folder
  // settles. So a pass answers only the failures that came before it in its own history: the nights
  // of two folders cannot be compared. This is the observed-remove set of replicated data types.
  std::set<std::uint64_t> unsettled;
  std::set<std::uint64_t> settled;  // the latest
  Spell spell;
  bool came_with_a_change = true;  // of the code, on the first night of that spell

  // As it last failed.
  std::string signature;
  bool confirmed = true;
  std::uint32_t size = 0;  // in operations
  Cause cause;
  std::string reproducer;  // .ops text, with paths relative to `directory`
  std::string directory;   // where the campaign ran
  FindingView story;

  bool is_fixed() const { return unsettled.empty(); }
  // 0 while it fails.
  Night fixed_on() const { return spell.fixed ? spell.fixed->night : 0; }
  Standing standing_on(Night night) const;
  // Whether it has a failure that `copy` has not seen answered.
  bool stands_against(const FindingRecord& copy) const;

  void fail_on(const NightMark& night, const Precedent& precedent);
  void pass_on(const NightMark& night);
  // Takes in what another copy of it has been through.
  void add_history(const FindingRecord& copy);
};

}  // namespace refrace
