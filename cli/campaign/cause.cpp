#include "cli/campaign/cause.hpp"

#include <algorithm>

namespace refrace {
namespace {

using Harm = Cause::Harm;

bool overlap(const Cause::Names& a, const Cause::Names& b) {
  return std::ranges::find_first_of(a, b) != a.end();
}

bool differ(const Cause::Names& a, const Cause::Names& b) {
  return !a.empty() && !b.empty() && !overlap(a, b);
}

// One mistake may be reached from several callers.
Cause::Names lines_of_windows(const Cause& cause) {
  Cause::Names lines;
  for (const std::string& window : cause.windows) {
    lines.insert(window.substr(0, window.find(Cause::kCalledFrom)));
  }
  return lines;
}

bool has_a_place(const Cause& cause) { return !cause.windows.empty() || !cause.orders.empty(); }

// Whether something has to happen in the middle of an operation.
bool needs_overlap(const Cause& cause) {
  return has_a_place(cause) || cause.has_script || cause.harm == Harm::Race;
}

bool is_of_counting(Harm harm) { return harm != Harm::Other && harm != Harm::Hang; }

}  // namespace

bool are_apart(const Cause& a, const Cause& b) {
  if (differ(a.parts, b.parts)) return true;
  // Either thread of a deadlock may be the one that is stopped.
  if (!has_a_place(a) || !has_a_place(b) || (a.harm == Harm::Hang && b.harm == Harm::Hang)) {
    return false;
  }
  return !overlap(lines_of_windows(a), lines_of_windows(b)) && !overlap(a.orders, b.orders);
}

bool have_one_root(const Cause& a, const Cause& b) {
  // Some order or other hides a race in the one schedule that was tried, whatever opened its
  // window.
  const bool same_order = overlap(a.orders, b.orders) && a.windows.empty() == b.windows.empty();
  return overlap(a.windows, b.windows) || same_order || overlap(a.clues, b.clues);
}

bool are_alike(const Cause& a, const Cause& b) {
  if (!is_of_counting(a.harm) || !is_of_counting(b.harm)) return false;
  if (!a.is_known || !b.is_known) return a.harm == b.harm;
  if (a.parts != b.parts) return false;
  if (a.harm == b.harm) return needs_overlap(a) == needs_overlap(b) || a.operations == b.operations;
  if (!needs_overlap(a) || !needs_overlap(b)) return false;
  // A count that is too high and one that is too low are seldom one mistake.
  return std::set{a.harm, b.harm} != std::set{Harm::Leak, Harm::EarlyDeath};
}

bool could_have_become(const Cause& then, const Cause& now) {
  if (!then.is_known || !now.is_known) return true;
  if (differ(then.parts, now.parts)) return false;
  if (then.harm == Harm::Hang || !has_a_place(then) || !has_a_place(now)) return true;
  return then.windows.empty() == now.windows.empty() && !differ(then.interrupted, now.interrupted);
}

}  // namespace refrace
