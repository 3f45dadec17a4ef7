#include "fixture.hpp"

#include <unistd.h>

#include <cstring>
#include <memory>
#include <refrace/detail/events.hpp>

#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "sched/exhaustive.hpp"

extern "C" int __sanitizer_install_malloc_and_free_hooks(void (*)(const volatile void*,
                                                                  std::size_t),
                                                         void (*)(const volatile void*)) {
  return 1;
}

namespace refrace::test {
namespace {

[[noreturn]] void die(const char* cause) {
  const Unscheduled unscheduled;
  std::fprintf(stderr, "%s\n", cause);
  _exit(1);
}

[[maybe_unused]] const bool started_up = (end_start_up(), true);

class Program final : public Runner::Threads {
 public:
  Program(Runner& runner, const Body& set_up, const std::vector<Body>& threads, const Body& finish)
      : runner_(runner), set_up_(set_up), threads_(threads), finish_(finish) {}

  void run_thread(ThreadId thread) override {
    if (thread != 0) return threads_[thread - 1]();
    set_up_();
    runner_.resume(1, static_cast<ThreadId>(threads_.size()));
    finish_();
  }
  void thread_ended(ThreadId) override {}

 private:
  Runner& runner_;
  const Body& set_up_;
  const std::vector<Body>& threads_;
  const Body& finish_;
};

}  // namespace

Primitives::Primitives() {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The unwinder makes a once call of its own, the first time.
  stack_from(nullptr);
  on_misuse([](const char* cause, const CallStack&) { die(cause); });
}

Outcomes Primitives::outcomes(const std::vector<Body>& threads) {
  static const auto log = std::make_unique<RunLog>();
  static const auto scheduler = std::make_unique<Scheduler>(
      *log, [](Stuck stuck) { die(stuck == Stuck::Deadlock ? "deadlock" : "livelock"); });
  const auto path = std::make_unique<ChoicePath>();
  bool raced = false;
  scheduler->memory().on_race([&](const Race&) { raced = true; });
  Program program(*scheduler, set_up, threads, finish);
  for (Outcomes all;;) {
    Exhaustive strategy(bounds, *path);
    scheduler->set_up({.strategy = &strategy,
                       .conditions = conditions,
                       .checks_races = true,
                       .liberties = liberties});
    notes_.clear();
    before();
    scheduler->run(program, threads.size());
    if (std::exchange(raced, false)) note("race");
    all.insert(notes_);
    EXPECT_TRUE(strategy.repeated_prefix());
    if (!strategy.repeated_prefix() || !strategy.advance()) return all;
  }
}

std::string Primitives::as_natively(const Body& body) {
  notes_.clear();
  before();
  body();
  std::string native = notes_;
  EXPECT_EQ(outcomes({body}), Outcomes{native});
  return native;
}

void Primitives::note(const std::string& word) { notes_ += (notes_.empty() ? "" : " ") + word; }
void Primitives::note_error(int error) { note(error == 0 ? "0" : strerrorname_np(error)); }
void Primitives::note_result(long result) {
  result == -1 ? note_error(errno) : note(std::to_string(result));
}

void Primitives::write_data() { refrace_write(&data_, sizeof data_); }
void Primitives::read_data() { refrace_read(&data_, sizeof data_); }

// Without early timeouts, a sleep ends only when no thread can run.
void Primitives::let_others_block() { usleep(1000); }

timespec Primitives::from_now(clockid_t clock, Nanoseconds duration) {
  return to_timespec(now(clock) + duration);
}

Nanoseconds Primitives::now(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return to_nanoseconds(time);
}

}  // namespace refrace::test
