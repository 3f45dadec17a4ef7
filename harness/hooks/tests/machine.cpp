#include "machine.hpp"

#include <gtest/gtest.h>

#include <memory>

#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "sched/exhaustive.hpp"
#include "sched/scheduler.hpp"

namespace refrace::test {
namespace {

void (*malloc_hook)(const volatile void*, std::size_t) = nullptr;

[[maybe_unused]] const bool started_up = (end_start_up(), true);

class Bodies final : public Runner::Threads {
 public:
  Bodies(Runner& runner, const std::vector<Body>& bodies) : runner_(runner), bodies_(bodies) {}

  void run_thread(ThreadId thread) override {
    if (thread == 0) return runner_.resume(1, static_cast<ThreadId>(bodies_.size()));
    bodies_[thread - 1]();
  }
  void thread_ended(ThreadId) override {}

 private:
  Runner& runner_;
  const std::vector<Body>& bodies_;
};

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

std::uint64_t run_every_schedule(const std::vector<Body>& threads, const Body& before,
                                 const Body& after, Bounds bounds,
                                 const std::function<void(const Race&)>& on_race) {
  watch_heap();
  const auto log = std::make_unique<RunLog>();
  const auto path = std::make_unique<ChoicePath>();
  const auto scheduler = std::make_unique<Scheduler>(*log, give_up);
  scheduler->memory().on_race(on_race);
  Bodies bodies(*scheduler, threads);
  for (std::uint64_t schedules = 1;; ++schedules) {
    Exhaustive strategy(bounds, *path);
    scheduler->set_up({.strategy = &strategy,
                       .conditions = {.weak_memory = true},
                       .checks_races = on_race != nullptr});
    before();
    scheduler->run(bodies, threads.size());
    after();
    EXPECT_TRUE(strategy.repeated_prefix());
    if (!strategy.repeated_prefix() || !strategy.advance()) return schedules;
  }
}

}  // namespace refrace::test
