#include <linux/futex.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <boost/thread/thread_only.hpp>
#include <climits>
#include <string>

#include "program/limits.hpp"
#include "sched/switcher.hpp"
#include "sched/this_thread.hpp"
#include "sched/thread_stack.hpp"

namespace refrace {
namespace {

// A raw futex: TSan intercepts semaphores, mutexes and condition variables even in uninstrumented
// code, and a baton made of those would order every access and hide every race.
class Baton {
 public:
  void give() {
    // Release: pairs with the acquire in take(), and publishes the engine's state.
    given_.store(1, std::memory_order_release);
    futex(FUTEX_WAKE_PRIVATE, 1);
  }

  void take() {
    // Acquire: pairs with the release in give().
    while (given_.exchange(0, std::memory_order_acquire) == 0) futex(FUTEX_WAIT_PRIVATE, 0);
  }

 private:
  void futex(int operation, int value) {
    const Unscheduled unscheduled;
    const int saved = errno;
    syscall(SYS_futex, &given_, operation, value, nullptr, nullptr, 0);
    errno = saved;
  }

  std::atomic<int> given_ = 0;
};

// Boost.Thread takes locks of its own between our function's return and the thread-local
// destructors. So scheduling stops for that stretch, and this, the first destructor, restarts it.
struct ScheduleAgain {
  ScheduledThread* thread = std::exchange(this_thread.scheduled, nullptr);
  std::uint64_t synchronisations = this_thread.synchronisations;
  ~ScheduleAgain() {
    this_thread.scheduled = thread;
    this_thread.synchronisations = synchronisations;
  }
};

class ThreadSwitcher final : public Switcher {
 public:
  ThreadSwitcher() { pthread_key_create(&exit_key_, on_thread_exit); }

  void run(Client& client, std::uint32_t count) override {
    client_ = &client;
    const boost::thread::attributes& attributes = target_thread_attributes();
    for (ThreadId id = 0; id <= static_cast<ThreadId>(count); ++id) {
      const StartingEngineThreads starting;
      threads_[id].thread = boost::thread(attributes, [this, id] { run_thread(id); });
      // One at a time, so that their start-up leaves the heap the same in every run.
      driver_.take();
    }
    for (next_ = 0; next_;) {
      if (is_fiber(*next_)) {
        fiber_switcher().pass(kCaller, *next_);
        continue;
      }
      threads_[*next_].baton.give();
      driver_.take();
      if (const auto ended = std::exchange(ended_, std::nullopt)) threads_[*ended].thread.join();
    }
  }

  // Fibers run on the kernel thread that has called run(), so the way to and from them is by that.
  void pass(Carrier from, Carrier to) override {
    if (is_fiber(from)) {
      next_ = to;
      return fiber_switcher().pass(from, is_fiber(to) ? to : kCaller);
    }
    if (is_fiber(to)) next_ = to;
    (is_fiber(to) ? driver_ : threads_[to].baton).give();
    threads_[from].baton.take();
  }

  void start_pooled(Carrier carrier, void (*serve)(Carrier)) override {
    const StartingEngineThreads starting;
    boost::thread(target_thread_attributes(), [this, carrier, serve] {
      identities_[carrier] = enlist_this_thread(carrier);
      started_.give();
      threads_[carrier].baton.take();
      serve(carrier);
    }).detach();
    started_.take();
  }

  std::span<const Identity> identities() const override { return identities_; }

 private:
  struct Thread {
    ThreadSwitcher* switcher = nullptr;
    ThreadId id = 0;
    int exit_rounds = 0;
    Baton baton;
    boost::thread thread;
  };

  static bool is_fiber(Carrier carrier) { return carrier >= kFirstPooled && fibers_available(); }

  void run_thread(ThreadId id) {
    Thread& self = threads_[id];
    self.switcher = this;
    self.id = id;
    self.exit_rounds = 0;
    identities_[id] = enlist_this_thread(id);
    pthread_setspecific(exit_key_, &self);
    driver_.give();
    self.baton.take();
    client_->run_thread(id);
    thread_local ScheduleAgain again;
  }

  // Waits out the target's own key destructors. The sanitizers tear down in the very last round.
  static void on_thread_exit(void* value) {
    auto& self = *static_cast<Thread*>(value);
    ThreadSwitcher& switcher = *self.switcher;
    if (++self.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
      pthread_setspecific(switcher.exit_key_, value);
      return;
    }
    switcher.next_ = switcher.client_->thread_ended(self.id);
    switcher.ended_ = self.id;
    switcher.identities_[self.id] = {};
    this_thread.scheduled = nullptr;
    switcher.driver_.give();
  }

  std::array<Thread, kCarriers> threads_;
  std::array<Identity, kCarriers> identities_;
  Baton driver_;
  Baton started_;
  Client* client_ = nullptr;
  pthread_key_t exit_key_{};
  std::optional<ThreadId> ended_;
  std::optional<Carrier> next_;
};

}  // namespace

Switcher& thread_switcher() {
  static auto* switcher = new ThreadSwitcher;
  return *switcher;
}

void name_this_thread(Carrier carrier) {
  // The one way of naming a thread that both sanitizers notice.
  prctl(PR_SET_NAME, ("thread " + std::to_string(carrier)).c_str());
}

Identity enlist_this_thread(Carrier carrier) {
  name_this_thread(carrier);
  this_thread.kernel_id = gettid();
  return {pthread_self(), this_thread.kernel_id};
}

}  // namespace refrace
