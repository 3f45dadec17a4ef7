// A session's check for heap blocks that leak though every object dies.
#include <algorithm>
#include <utility>

#include "hooks/new_blocks.hpp"
#include "hooks/process.hpp"
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {

std::int64_t Session::repeat(const Schedule& schedule, const Conditions& conditions) {
  Guided guided(schedule);
  ++repeats_;
  // This schedule has had its race check, which only steers a run that has speculative reads.
  return run_once(guided, conditions, 0, speculates_ || record_.request.trace);
}

// In repeats. A fresh process has yet to see how many objects the library lets wait.
std::uint64_t Session::longest_wait_for_deaths() const {
  constexpr std::uint64_t kShortest = 2048;
  constexpr std::uint64_t kLongest = 66'000;
  if (record_.request.seeks_leak) return kLongest;
  return std::clamp(2 * execution_.stragglers().most_at_a_death(), kShortest, kLongest);
}

// Whether each batch of repeats, of `first`, twice that and so on to `last`, leaves more blocks
// behind in proportion. Once the heap is past `most_heap`, the repeats so far must do.
bool Session::keeps_growing(const Schedule& schedule, const Conditions& conditions,
                            std::uint64_t first, std::uint64_t last, std::int64_t most_heap) {
  constexpr std::uint64_t kMostSteps = 30'000'000;
  const Stragglers& stragglers = execution_.stragglers();
  std::uint64_t steps = 0;
  // Objects that wait to die hold blocks too, so a batch goes on until about as many wait as at its
  // start. One of no size comes first, to find a moment at which the library has just freed some.
  for (std::uint64_t batch = lost_objects_ ? 0 : first; batch <= last && steps < kMostSteps;) {
    const std::int64_t waiting = stragglers.count();
    std::int64_t growth = 0;
    std::int64_t repeats = 0;
    bool is_level = false;
    do {
      const std::uint64_t deaths = stragglers.deaths();
      growth += repeat(schedule, conditions);
      steps += scheduler_.steps();
      const std::int64_t more = stragglers.count() - waiting;
      is_level =
          more <= 0 || (stragglers.deaths() != deaths && (batch == 0 || more <= repeats / 64));
    } while (std::cmp_less(++repeats, batch + (is_level ? 0 : longest_wait_for_deaths())) &&
             live_heap_bytes() <= most_heap);
    if (!is_level) return false;
    const bool grew = batch != 0 && 2 * growth >= repeats;
    record_.fault.out_of_room = live_heap_bytes() > most_heap;
    if (record_.fault.out_of_room) return grew;
    if (!grew && batch != 0) return false;
    batch = batch == 0 ? first : 2 * static_cast<std::uint64_t>(repeats);
  }
  return true;
}

// One that two runs allocate, and that later ones do not free, as they would one of a cache or an
// object that waits to die.
const void* Session::find_leaked_block(const Schedule& schedule, Conditions conditions) {
  constexpr std::uint64_t kLaterRuns = 124;
  conditions.real_threads = false;
  const std::int64_t most_heap = live_heap_bytes() + record_.request.leak_room / 8;
  begin_noting_blocks();
  repeat(schedule, conditions);
  repeat(schedule, conditions);
  end_noting_blocks();
  const RunNumber noted = execution_.last_run();
  const auto some_wait = [&] {
    const Stragglers& stragglers = execution_.stragglers();
    return stragglers.left_by(noted - 1) != 0 || stragglers.left_by(noted) != 0;
  };
  for (std::uint64_t runs = 0; runs < (some_wait() ? longest_wait_for_deaths() : kLaterRuns) &&
                               live_heap_bytes() <= most_heap;
       ++runs) {
    repeat(schedule, conditions);
  }
  return some_wait() ? nullptr : oldest_noted_block();
}

// A target with a cache raises the suspicion at every turn, and it is dear to follow up.
bool Session::is_worth_checking_for_leak() const {
  constexpr std::uint32_t kAlwaysFollowed = 16;
  constexpr std::uint64_t kFreeRepeats = 2000;
  if (lost_objects_ && record_.request.seeks_only_objects) return false;
  if (lost_objects_ && repeats_ > kFreeRepeats + executions_ / 4) return false;
  return idle_suspicions_ <= kAlwaysFollowed ||
         record_.statistics.executions % std::min(idle_suspicions_, 256U) == 0;
}

// A surplus is only a suspicion, since caches and tables keep memory. A leak grows without end,
// both on threads that last, which rules out what a thread leaves at exit, and on threads that
// exit, which rules out a cache that each empties then.
void Session::check_for_leak(const Conditions& conditions, std::int64_t heap_before) {
  const Schedule schedule = record_.log.schedule();
  const std::int64_t room = record_.request.leak_room;
  const std::int64_t growth_of_one = live_heap_bytes() - heap_before;
  const auto grows = [&](bool real_threads, std::uint64_t first, std::uint64_t last, int eighths) {
    Conditions changed = conditions;
    changed.real_threads = real_threads;
    return keeps_growing(schedule, changed, first, last, heap_before + room * eighths / 8);
  };
  if (!grows(false, 1, 8, 1)) return;
  // On real threads, a long wait for deaths is too dear for each step of shrinking.
  if (!(lost_objects_ && record_.request.brief_leak_check) && !grows(true, 4, 16, 2)) {
    ++idle_suspicions_;
    return;
  }
  const auto has_room = [&] { return live_heap_bytes() + growth_of_one < heap_before + room; };
  if (!record_.request.brief_leak_check &&
      ((has_room() && !grows(false, 16, 16384, 7)) || (has_room() && !grows(true, 32, 256, 8)))) {
    return;
  }
  const bool out_of_room = record_.fault.out_of_room || !has_room();
  const void* leaked = nullptr;
  if (growth_of_one < room / 4) {
    if (record_.request.trace) leaked = find_leaked_block(schedule, conditions);
    // Once more as it was found, which is what the report shows.
    repeat(schedule, conditions);
  }
  record_.fault.out_of_room = out_of_room;
  end_job(record_,
          {FindingKind::Leak,
           "every object died, but each run of this program leaves more heap blocks behind",
           std::nullopt, 0, leaked});
}

}  // namespace refrace
