// Runs functions as threads under the scheduler, with weak memory, in every way that it can.
#pragma once

#include <functional>
#include <vector>

#include "memory/race.hpp"
#include "sched/choice_path.hpp"

namespace refrace::test {

using Body = std::function<void()>;

inline constexpr Bounds kUnbounded{.preemptions = 200, .weak_choices = 200};

// `before` and `after` run around each schedule, unscheduled. Returns how many schedules there are.
// The race check is on if there is an `on_race`.
std::uint64_t run_every_schedule(const std::vector<Body>& threads, const Body& before,
                                 const Body& after, Bounds bounds = kUnbounded,
                                 const std::function<void(const Race&)>& on_race = {});

// Tells the hooks, as a sanitizer's allocator does, that it has handed out this block.
void announce_allocation(const void* block, std::size_t size);

}  // namespace refrace::test
