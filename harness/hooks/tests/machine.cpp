#include "machine.hpp"

#include <gtest/gtest.h>

#include <memory>

#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "sched/exhaustive.hpp"
#include "searches.hpp"

namespace refrace::test {
namespace {

void (*malloc_hook)(const volatile void*, std::size_t) = nullptr;

[[maybe_unused]] const bool started_up = (end_start_up(), true);

[[noreturn]] void give_up(Stuck) {
  ADD_FAILURE() << "the threads are stuck";
  std::abort();
}

}  // namespace

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*on_malloc)(const volatile void*,
                                                                           std::size_t),
                                                         void (*)(const volatile void*)) {
  malloc_hook = on_malloc;
  return 1;
}

void announce_allocation(const void* block, std::size_t size) { malloc_hook(block, size); }

Machine::Machine(const std::vector<Body>& threads, const std::function<void(const Race&)>& on_race)
    : bodies_(threads), checks_races_(on_race != nullptr) {
  static auto* const log = new RunLog;
  watch_heap();
  scheduler_ = std::make_unique<Scheduler>(*log, give_up);
  scheduler_->memory().on_race(on_race);
}

void Machine::run(Strategy& strategy) {
  scheduler_->set_up(
      {.strategy = &strategy, .conditions = {.weak_memory = true}, .checks_races = checks_races_});
  scheduler_->run(*this, bodies_.size());
}

void Machine::run_thread(ThreadId thread) {
  if (thread == 0) return scheduler_->resume(1, static_cast<ThreadId>(bodies_.size()));
  bodies_[thread - 1]();
}

ReductionState& reduction_state() {
  static ReductionState state{};
  return state;
}

void run_reduced(Reduction& strategy, const Body& execute) {
  ReductionState& state = reduction_state();
  state.locations.clear();
  for (bool more = true; more;) {
    strategy.begin_execution();
    execute();
    strategy.end_execution();
    ASSERT_FALSE(state.has_strayed || state.gaps.any());
    if (state.has_learnt) state.path.clear();
    more = std::exchange(state.has_learnt, false) || state.path.advance();
  }
}

std::uint64_t run_every_schedule(const std::vector<Body>& threads, const Body& before,
                                 const Body& after, Bounds bounds,
                                 const std::function<void(const Race&)>& on_race) {
  const auto path = std::make_unique<ChoicePath>();
  Machine machine(threads, on_race);
  for (std::uint64_t schedules = 1;; ++schedules) {
    Exhaustive strategy(bounds, *path);
    before();
    machine.run(strategy);
    after();
    EXPECT_TRUE(strategy.repeated_prefix());
    if (!strategy.repeated_prefix() || !strategy.advance()) return schedules;
  }
}

}  // namespace refrace::test
