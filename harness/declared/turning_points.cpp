#include "declared/turning_points.hpp"

#include <algorithm>
#include <bit>
#include <optional>
#include <utility>

#include "hooks/process.hpp"
#include "program/random.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostPoints = 24;

// Calls of one operation, and then perhaps of a second.
struct Fill {
  const Operation* operation = nullptr;
  std::optional<Shrinking> way_down;
  bool is_mixed = false;
  std::uint32_t calls = 0;  // of `operation`
  std::vector<std::uint64_t> efforts;
};

Fill& fill_under_way() {
  static auto* fill = new Fill;
  return *fill;
}

void note_turning_point(const Fill& fill, std::uint32_t calls) {
  Habits& habits = fill.operation->declaration().habits;
  if (!fill.way_down) {
    std::vector<std::uint32_t>& points = habits.turning_points;
    if (points.size() < kMostPoints && std::ranges::count(points, calls) == 0)
      points.push_back(calls);
    return;
  }
  const Shrinking found{fill.way_down->filler, fill.way_down->filled, calls};
  // Empty is reached by any program.
  if (found.taken + 1 >= found.filled) return;
  const auto known = std::ranges::find_if(habits.shrinkings, [&](const Shrinking& each) {
    return each.filled - each.taken == found.filled - found.taken;
  });
  if (known == habits.shrinkings.end()) {
    if (habits.shrinkings.size() < kMostPoints) habits.shrinkings.push_back(found);
  } else if (found.filled < known->filled) {
    *known = found;
  }
}

}  // namespace

Effort Effort::so_far() {
  return {this_thread.synchronisations, live_heap_bytes(), this_thread.sites_met};
}

void start_efforts() {
  Fill& fill = fill_under_way();
  fill.operation = nullptr;
  fill.way_down.reset();
  fill.is_mixed = false;
  fill.calls = 0;
  fill.efforts.clear();
}

void note_effort(const Operation& operation, const Effort& before, bool failed) {
  Fill& fill = fill_under_way();
  if (fill.calls != 0 && fill.operation != &operation) {
    fill.is_mixed |= fill.way_down.has_value();
    fill.way_down = {fill.operation->code, std::exchange(fill.calls, 0), 0};
    fill.efforts.clear();
  }
  fill.operation = &operation;
  const std::uint32_t earlier_calls = fill.calls++;
  if (fill.is_mixed) return;

  const Effort after = Effort::so_far();
  // A retry or a longer probe is nothing new, but twice the work is.
  const auto scale = std::bit_width(after.synchronisations - before.synchronisations);
  const std::uint64_t effort =
      mix(2 * scale + (failed ? 1 : 0), after.heap_bytes - before.heap_bytes);
  // A list, whose every call is dearer than the last, has no size that matters more than others.
  const bool is_new_effort =
      fill.efforts.size() < kMostPoints && std::ranges::count(fill.efforts, effort) == 0;
  if (is_new_effort) fill.efforts.push_back(effort);
  if (earlier_calls != 0 && (is_new_effort || after.sites != before.sites)) {
    note_turning_point(fill, earlier_calls);
  }
}

}  // namespace refrace
