// What users' tests do, as one program with a main() of its own. MODE chooses the habit.
#include <fcntl.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <barrier>
#include <cassert>
#include <chrono>
#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <future>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

bool is_mode(const std::string& name) { return name == std::getenv("MODE"); }

template <class Body>
void on_threads(int count, Body body) {
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(body, i);
  for (std::thread& thread : threads) thread.join();
}

std::atomic<int> count = 0;
std::atomic<bool> flag = false;
int plain = 5;
std::vector<int> built = {1, 2};
int order = 0;
[[gnu::constructor(200)]] void second() { order = 10 * order + 2; }
[[gnu::constructor(101)]] void first() { order = 10 * order + 1; }

struct Counted {
  ~Counted() { count += value; }
  int value = 1;
};
thread_local Counted counted;
thread_local int fresh = 7;

struct StartedEarly {
  StartedEarly() {
    if (is_mode("static-thread")) thread = std::thread([] { flag = true; });
  }
  std::thread thread;
} started_early;

void has_fresh_state() {
  static const std::string kLazy(100, 'x');
  ++plain;
  assert(plain == 6 && built.size() == 2 && order == 12 && kLazy.size() == 100);
  built.push_back(3);
  pthread_key_t key{};
  pthread_key_create(&key, [](void*) { count += 10; });
  for (int round = 0; round < 3; ++round) {
    on_threads(2, [&](int) {
      ++fresh;
      assert(fresh == 8 && counted.value == 1 && pthread_getspecific(key) == nullptr);
      pthread_setspecific(key, &key);
    });
  }
  assert(count == 66);
  assert(std::rand() == 1'804'289'383);
}

void uses_each_interface() {
  thrd_t c11{};
  int result = 0;
  thrd_create(&c11, [](void*) -> int { thrd_exit(++plain); }, nullptr);
  assert(thrd_join(c11, &result) == thrd_success && result == 6 && plain == 6);
  pthread_t posix{};
  void* value = nullptr;
  pthread_create(
      &posix, nullptr,
      [](void* argument) -> void* {
        const Counted unwound;
        pthread_exit(argument);
      },
      &plain);
  assert(pthread_join(posix, &value) == 0 && value == &plain && count == 1);
  pthread_create(
      &posix, nullptr,
      [](void*) -> void* {
        for (;;) sleep(1);
      },
      nullptr);
  pthread_cancel(posix);
  assert(pthread_join(posix, &value) == 0 && value == PTHREAD_CANCELED);
  std::mutex mutex;
  std::condition_variable_any never;
  const std::jthread waiter([&](const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    never.wait(lock, stop, [] { return false; });
  });
  auto inner = std::async(std::launch::async, [] {
    return std::async(std::launch::async, []() -> int { throw std::runtime_error("no"); }).get();
  });
  try {
    inner.get();
  } catch (const std::runtime_error&) {
    ++plain;
  }
  std::barrier meeting(2, []() noexcept { ++plain; });
  on_threads(2, [&](int) { meeting.arrive_and_wait(); });
  assert(plain == 8);
}

void waits_and_prints() {
  std::thread slow([] {
    std::this_thread::sleep_for(2h);
    flag = true;
  });
  while (!flag) std::this_thread::sleep_for(10min);
  slow.join();
  std::promise<int> never;
  assert(never.get_future().wait_for(30s) == std::future_status::timeout);
  on_threads(2, [](int i) {
    std::string line;
    assert(std::getline(std::ifstream("/proc/self/status"), line));
    std::printf("%d\n", i);
    std::cout << line << '\n' << std::flush;
  });
}

void works_for_a_time() {
  std::thread worker([] {
    while (!flag) ++count;
  });
  std::this_thread::sleep_for(200ms);
  flag = true;
  worker.join();
  on_threads(2, [](int) {
    for (const auto end = Clock::now() + 300ms; Clock::now() < end;) ++count;
  });
  for (const auto end = Clock::now() + 300ms; Clock::now() < end;)
    on_threads(1, [](int) { ++count; });
}

void loses_an_update_in_timed_work() {
  std::atomic<int> rounds = 0;
  const auto work = [&] {
    for (; !flag; ++rounds) count = count + 1;
  };
  std::thread one(work);
  std::thread other(work);
  std::this_thread::sleep_for(2s);
  flag = true;
  one.join();
  other.join();
  assert(rounds > 10 && (is_mode("works-long") || count == rounds));
}

void loses_an_update_after_a_spin() {
  std::thread slow([] {
    std::this_thread::sleep_for(5s);
    flag = true;
    count = count + 1;
  });
  while (!flag) std::this_thread::yield();
  count = count + 1;
  slow.join();
  assert(count == 2);
}

void beats_a_watchdog() {
  auto work = std::async(std::launch::async, [] {
    for (int i = 0; i < 20'000; ++i) assert(!flag);
    for (int i = 0; i < 20'000; ++i) ++count;
  });
  assert(work.wait_for(10s) == std::future_status::ready);
}

void leaves_threads() {
  std::thread([kept = std::vector<int>(3)] {
    for (;; ++count) std::this_thread::sleep_for(1ms);
  }).detach();
  std::thread([] {
    for (;;) ++count;
  }).detach();
  ++count;
}

void shares_a_pipe(bool by_stdio) {
  int ends[2];
  assert(pipe(ends) == 0);
  on_threads(2, [&](int i) {
    char text[2] = "x";
    if (i == 1) return assert(write(ends[1], text, 1) == 1);
    assert(by_stdio ? fgetc(fdopen(ends[0], "r")) == 'x' : read(ends[0], text, 1) == 1);
  });
  close(ends[0]);
  close(ends[1]);
}

void awaits_a_stranger() {
  const int listener = socket(AF_UNIX, SOCK_STREAM, 0);
  const sockaddr unnamed{AF_UNIX, {}};
  assert(bind(listener, &unnamed, sizeof(sa_family_t)) == 0 && listen(listener, 1) == 0);
  std::thread([&] { accept(listener, nullptr, nullptr); }).join();
}

void loses_an_update_of_grandchild() {
  on_threads(2, [](int) { on_threads(2, [](int) { count = count + 1; }); });
  if (count != 4) std::exit(4);
}

void locks_in_both_orders() {
  std::mutex locks[2];
  on_threads(2, [&](int i) {
    const std::lock_guard outer(locks[i]);
    const std::lock_guard inner(locks[1 - i]);
  });
}

void uses_the_libraries() {
  setenv("HABIT", "1", 1);
  static void** const arena = static_cast<void**>(
      mmap(nullptr, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  *arena = std::malloc(9);
  // It fills a cache of the classic locale's, as std::regex does.
  on_threads(2, [](int) { std::use_facet<std::ctype<char>>(std::locale()).narrow('a', 0); });
  std::promise<int> late;
  std::future<int> result = late.get_future();
  std::thread thread([&] { late.set_value_at_thread_exit(++plain); });
  assert(result.get() == plain);
  thread.join();
}

void signals_a_thread() {
  sigset_t one;
  sigemptyset(&one);
  sigaddset(&one, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &one, nullptr);
  std::thread waiter([&] { sigwait(&one, &plain); });
  pthread_kill(waiter.native_handle(), SIGUSR1);
  waiter.join();
}

void buffers_stores() {
  std::array<std::atomic<int>, 2> flags{};
  on_threads(2, [&](int i) {
    // Release and acquire: each pairs with the other thread's, which is too little here.
    flags[i].store(1, std::memory_order_release);
    count += flags[1 - i].load(std::memory_order_acquire);
  });
  assert(count != 0);
}

void trusts_a_short_wait() {
  auto work = std::async(std::launch::async, [] { ++count; });
  assert(work.wait_for(10ms) == std::future_status::ready);
}

// The number of its runs so far, in any process.
int runs_before() {
  std::ofstream runs("runs", std::ios::app | std::ios::ate);
  return static_cast<int>((runs << 'x').tellp());
}

const std::map<std::string, void (*)()> kHabits = {
    {"fresh", has_fresh_state},
    {"interfaces", uses_each_interface},
    {"waits", waits_and_prints},
    {"works", works_for_a_time},
    {"works-long", loses_an_update_in_timed_work},
    {"watchdog", beats_a_watchdog},
    {"detached", leaves_threads},
    {"static-thread", [] { started_early.thread.join(); }},
    {"main-exits",
     [] {
       std::thread([] { ++count; }).detach();
       pthread_exit(nullptr);
     }},
    {"thread-exits", [] { std::thread([] { std::exit(0); }).join(); }},
    {"pipe", [] { shares_a_pipe(false); }},
    {"leaves-a-descriptor", [] { on_threads(2, [](int) { assert(open(".", O_RDONLY) < 20); }); }},
    {"leaves-a-setting", [] { on_threads(1, [](int) { assert(std::cout.precision(3) == 6); }); }},
    {"forks",
     [] {
       on_threads(2, [](int) { ++count; });
       int status = 0;
       if (fork() == 0) std::exit(3);
       assert(wait(&status) > 0 && WEXITSTATUS(status) == 3);
     }},
    {"many-in-turn",
     [] {
       for (int i = 0; i < 300; ++i) on_threads(2, [](int) { ++count; });
     }},
    {"128-threads", [] { on_threads(128, [](int) { ++count; }); }},
    {"million",
     [] {
       on_threads(2, [](int) {
         for (int i = 0; i < 300'000; ++i) ++count;
       });
     }},
    {"long-read",
     [] {
       on_threads(1, [](int) {
         for (int i = 0; i < 500'000; ++i) assert(!flag);
       });
     }},
    {"libraries", uses_the_libraries},
    {"signal", signals_a_thread},
    {"no-thread", [] {}},

    {"stdio-pipe", [] { shares_a_pipe(true); }},
    {"file-lock", [] { on_threads(2, [](int) { flock(open(".", O_RDONLY), LOCK_EX); }); }},
    {"stranger", awaits_a_stranger},
    {"300-threads", [] { on_threads(300, [](int) {}); }},
    {"endless",
     [] {
       for (;;) ++count;
     }},

    {"always",
     [] {
       std::puts("=== start ===");
       on_threads(1, [](int) { assert(count == 1); });
     }},
    {"grandchild", loses_an_update_of_grandchild},
    {"timed-work", loses_an_update_in_timed_work},
    {"after-a-spin", loses_an_update_after_a_spin},
    {"lock-order", locks_in_both_orders},
    {"lock-order-beside-a-ticker",
     [] {
       leaves_threads();
       locks_in_both_orders();
     }},
    {"store-buffering", buffers_stores},
    {"short-wait", trusts_a_short_wait},
    {"spins",
     [] {
       on_threads(1, [](int) {
         while (!flag) std::this_thread::yield();
       });
     }},
    {"leaks",
     [] {
       static std::atomic<int*> table = nullptr;
       on_threads(2, [](int) {
         if (table == nullptr) table = new int;
       });
     }},
    {"race", [] { on_threads(2, [](int) { plain = 1; }); }},
    {"harmful-race",
     [] {
       on_threads(2, [](int) { ++plain; });
       assert(plain == 7);
     }},
    {"by-chance",
     [] {
       const int runs = runs_before();
       on_threads(1 + runs % 2, [](int) { ++count; });
       assert(runs % 7 != 6);
     }},
};

}  // namespace

int main() { kHabits.at(std::getenv("MODE"))(); }
