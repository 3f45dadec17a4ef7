// Ordinary tests for `refrace test --complete`. MODE chooses one.
#include <array>
#include <atomic>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <map>
#include <mutex>
#include <semaphore>
#include <string>
#include <thread>

namespace {

using namespace std::chrono_literals;

// Every atomic here is seq_cst, and pairs with the other threads' uses of it.

template <class First, class Second>
void side_by_side(First first, Second second) {
  std::thread one(first);
  std::thread other(second);
  one.join();
  other.join();
}

void hand_over(bool checks_again) {
  std::mutex mutex;
  std::condition_variable changed;
  bool is_ready = false;
  side_by_side(
      [&] {
        std::unique_lock lock(mutex);
        if (!is_ready) changed.wait(lock);
        while (checks_again && !is_ready) changed.wait(lock);
        assert(is_ready);
      },
      [&] {
        const std::lock_guard lock(mutex);
        is_ready = true;
        changed.notify_one();
      });
}

// Three sections a thread have 20 orders.
void count_under_spin_lock() {
  std::atomic<bool> is_held = false;
  int count = 0;
  const auto add_three = [&] {
    for (int i = 0; i < 3; ++i) {
      while (is_held.exchange(true)) {
        while (is_held) std::this_thread::yield();
      }
      ++count;
      is_held = false;
    }
  };
  side_by_side(add_three, add_three);
  assert(count == 6);
}

// The one bad schedule has five switches.
void take_turns() {
  std::atomic<int> word = 0;
  const auto shift_in = [&](int digit) {
    return [&word, digit] {
      for (int i = 0; i < 3; ++i) {
        for (int seen = word; !word.compare_exchange_weak(seen, 10 * seen + digit);) continue;
      }
    };
  };
  side_by_side(shift_in(1), shift_in(2));
  assert(word != 212121);
}

void lock_in_both_orders() {
  std::mutex a;
  std::mutex b;
  const auto in_order = [](std::mutex& first, std::mutex& second) {
    return [&] {
      const std::lock_guard outer(first);
      const std::lock_guard inner(second);
    };
  };
  side_by_side(in_order(a, b), in_order(b, a));
}

void give_up_spinning() {
  std::atomic<bool> is_set = false;
  side_by_side([&] { is_set = true; },
               [&] {
                 int tries = 0;
                 while (!is_set && tries < 100) ++tries;
                 assert(tries < 100);
               });
}

// The wake-up is lost between the last round and the announcement.
void spin_then_park() {
  std::atomic<bool> is_set = false;
  std::atomic<bool> is_parked = false;
  std::binary_semaphore wake_up(0);
  side_by_side(
      [&] {
        for (int round = 0; round < 20; ++round) {
          if (is_set) return;
        }
        is_parked = true;
        wake_up.acquire();
      },
      [&] {
        is_set = true;
        if (is_parked) wake_up.release();
      });
}

// Relaxed: so the data may be stale, also just after a load that was repeated.
void read_after_repeats() {
  std::atomic<int> data = 0;
  std::atomic<int> other = 0;
  std::atomic<bool> is_set = false;
  side_by_side(
      [&] {
        data.store(1, std::memory_order_relaxed);
        is_set.store(true, std::memory_order_relaxed);
      },
      [&] {
        if (!is_set.load(std::memory_order_relaxed)) return;
        for (int round = 0; round < 3; ++round) other.load(std::memory_order_relaxed);
        assert(data.load(std::memory_order_relaxed) == 1);
      });
}

// The main thread's block can take the place of one that is freed only after its own write.
void reuse_an_address() {
  using Block = std::array<char, 200>;
  static Block* volatile older = new Block;
  static Block* volatile newer = nullptr;
  std::atomic<bool> may_free = false;
  std::thread freer([&] {
    if (may_free) delete older;
  });
  may_free = true;
  newer = new Block;
  freer.join();
  assert(newer != older);
}

void poll_beside_a_sleeper() {
  std::atomic<bool> is_set = false;
  const auto poll = [&] {
    while (!is_set) std::this_thread::sleep_for(1ms);
  };
  std::thread sleeper([&] {
    std::this_thread::sleep_for(20ms);
    is_set = true;
  });
  side_by_side(poll, poll);
  sleeper.join();
}

void spin_for_sleeper() {
  std::atomic<int> stage = 0;
  side_by_side(
      [&] {
        std::this_thread::sleep_for(5ms);
        stage = 1;
      },
      [&] {
        for (unsigned rounds = 0; stage != 1; ++rounds) {
          if (rounds % 4 == 3) std::this_thread::yield();
        }
      });
}

void count_while_waiting() {
  std::atomic<bool> is_set = false;
  std::atomic<long> rounds = 0;
  side_by_side(
      [&] {
        while (!is_set) ++rounds;
      },
      [&] { is_set = true; });
}

// It fails only if that thread gets so far before the exit.
void leave_a_thread_running() {
  static std::atomic<int> stage = 0;
  std::thread([] {
    stage = 1;
    assert(stage != 2);
  }).detach();
  stage = 2;
}

}  // namespace

int main() {
  const std::map<std::string, void (*)()> tests = {{"waits_in_a_loop", [] { hand_over(true); }},
                                                   {"waits_once", [] { hand_over(false); }},
                                                   {"spin_lock", count_under_spin_lock},
                                                   {"takes_turns", take_turns},
                                                   {"lock_order", lock_in_both_orders},
                                                   {"gives_up", give_up_spinning},
                                                   {"spins_for_sleeper", spin_for_sleeper},
                                                   {"parks", spin_then_park},
                                                   {"repeats_a_load", read_after_repeats},
                                                   {"reuses", reuse_an_address},
                                                   {"polls", poll_beside_a_sleeper},
                                                   {"counts_rounds", count_while_waiting},
                                                   {"detached", leave_a_thread_running}};
  tests.at(std::getenv("MODE"))();
}
