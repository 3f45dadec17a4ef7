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

// False, and no change, if they have nothing in common.
bool keep_common(Cause::Names& names, const Cause::Names& others) {
  if (!overlap(names, others)) return false;
  std::erase_if(names, [&](const std::string& name) { return !others.contains(name); });
  return true;
}

// One mistake may be reached from several callers.
Cause::Names lines_of_windows(const Cause& cause) {
  Cause::Names lines;
  for (const std::string& window : cause.windows) {
    lines.insert(window.substr(0, window.find(Cause::kCalledFrom)));
  }
  return lines;
}

Cause::Names lines_of(const Cause& cause) {
  Cause::Names lines = lines_of_windows(cause);
  lines.insert(cause.orders.begin(), cause.orders.end());
  return lines;
}

// What is read too early at a line may be an old value, or be overtaken in a window after it.
bool is_order_at_window(const Cause& a, const Cause& b) {
  return a.windows.empty() && overlap(a.orders, lines_of_windows(b));
}

// Whatever else shrinking has left in their programs.
bool meet_at_one_place(const Cause& a, const Cause& b) {
  return overlap(a.windows, b.windows) || overlap(a.clues, b.clues) || is_order_at_window(a, b) ||
         is_order_at_window(b, a) ||
         (a.windows.empty() && b.windows.empty() && overlap(a.orders, b.orders));
}

bool has_a_place(const Cause& cause) { return !cause.windows.empty() || !cause.orders.empty(); }

// Whether something has to happen in the middle of an operation.
bool needs_overlap(const Cause& cause) {
  return has_a_place(cause) || cause.has_script || cause.harm == Harm::Race;
}

bool is_of_counting(Harm harm) { return harm != Harm::Other && harm != Harm::Hang; }

}  // namespace

bool are_apart(const Cause& a, const Cause& b) {
  if (meet_at_one_place(a, b)) return false;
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
  return same_order || meet_at_one_place(a, b);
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
  // An edit may move the lines or rename the function, but seldom does both.
  if (differ(lines_of(then), lines_of(now)) && differ(then.functions, now.functions)) return false;
  return then.windows.empty() == now.windows.empty() && !differ(then.interrupted, now.interrupted);
}

void narrow(Cause& now, const Cause& then) {
  if (keep_common(now.orders, then.orders)) keep_common(now.functions, then.functions);
}

}  // namespace refrace
