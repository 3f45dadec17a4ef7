#include "declared/turning_points.hpp"

#include <algorithm>
#include <bit>

#include "hooks/process.hpp"
#include "program/random.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

struct Fill {
  const Operation* operation = nullptr;
  bool is_mixed = false;
  std::uint32_t calls = 0;
  std::vector<std::uint64_t> efforts;
};

Fill& fill_under_way() {
  static auto* fill = new Fill;
  return *fill;
}

}  // namespace

Effort Effort::so_far() { return {this_thread.synchronisations, live_heap_bytes()}; }

void start_efforts() {
  Fill& fill = fill_under_way();
  fill.operation = nullptr;
  fill.is_mixed = false;
  fill.calls = 0;
  fill.efforts.clear();
}

void note_effort(const Operation& operation, const Effort& before, bool failed) {
  // A list, whose every call is dearer than the last, has no size that matters more than others.
  constexpr std::size_t kMostEfforts = 24;
  Fill& fill = fill_under_way();
  fill.is_mixed |= fill.calls != 0 && fill.operation != &operation;
  fill.operation = &operation;
  const std::uint32_t earlier_calls = fill.calls++;
  if (fill.is_mixed || fill.efforts.size() == kMostEfforts) return;

  const Effort after = Effort::so_far();
  // A retry or a longer probe is nothing new, but twice the work is.
  const auto scale = std::bit_width(after.synchronisations - before.synchronisations);
  const std::uint64_t effort =
      mix(2 * scale + (failed ? 1 : 0), after.heap_bytes - before.heap_bytes);
  if (std::ranges::count(fill.efforts, effort) != 0) return;
  fill.efforts.push_back(effort);
  std::vector<std::uint32_t>& points = operation.declaration().habits.turning_points;
  if (earlier_calls != 0 && points.size() < kMostEfforts &&
      std::ranges::count(points, earlier_calls) == 0) {
    points.push_back(earlier_calls);
  }
}

}  // namespace refrace
