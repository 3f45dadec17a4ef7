// A plain count, correctly guarded by the kind of lock that MODE names; with no MODE, by none.
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <vector>

#include "intrusive.hpp"

namespace {

using namespace std::chrono_literals;

struct Locks {
  Locks() {
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    sem_init(&semaphore, 0, 1);
    mtx_init(&c11_mutex, mtx_plain);
    cnd_init(&c11_condition);
    if (pipe(ends) != 0 || write(ends[1], "", 1) != 1) std::abort();
  }

  std::mutex mutex;
  std::recursive_mutex recursive;
  std::timed_mutex timed;
  std::shared_mutex shared;
  std::condition_variable condition;
  pthread_spinlock_t spin{};
  sem_t semaphore{};
  mtx_t c11_mutex{};
  cnd_t c11_condition{};
  int ends[2] = {};
  FILE* stream = std::fopen("/dev/null", "w");
  // Sequentially consistent throughout: each taking pairs with the giving before it.
  std::atomic<int> word = 0;
  bool taken = false;
};

Locks& locks() {
  static Locks all;
  static std::once_flag once;
  std::call_once(once, [] { all.word = 0; });
  return all;
}

struct Kind {
  const char* name;
  void (*take)(Locks&);
  void (*give)(Locks&);
};

void give_word(Locks& l) { l.word = 0; }

constexpr Kind kKinds[] = {
    {"mutex", [](Locks& l) { l.mutex.lock(); }, [](Locks& l) { l.mutex.unlock(); }},
    {"try",
     [](Locks& l) {
       while (!l.mutex.try_lock()) {
       }
     },
     [](Locks& l) { l.mutex.unlock(); }},
    {"recursive", [](Locks& l) { l.recursive.lock(), l.recursive.lock(); },
     [](Locks& l) { l.recursive.unlock(), l.recursive.unlock(); }},
    {"timed",
     [](Locks& l) {
       if (!l.timed.try_lock_for(1h)) std::abort();
     },
     [](Locks& l) { l.timed.unlock(); }},
    {"rwlock", [](Locks& l) { l.shared.lock_shared(), l.shared.unlock_shared(), l.shared.lock(); },
     [](Locks& l) { l.shared.unlock(); }},
    {"spinlock", [](Locks& l) { pthread_spin_lock(&l.spin); },
     [](Locks& l) { pthread_spin_unlock(&l.spin); }},
    {"semaphore", [](Locks& l) { sem_wait(&l.semaphore); },
     [](Locks& l) { sem_post(&l.semaphore); }},
    {"condition",
     [](Locks& l) {
       std::unique_lock lock(l.mutex);
       l.condition.wait(lock, [&] { return !std::exchange(l.taken, true); });
     },
     [](Locks& l) {
       const std::lock_guard lock(l.mutex);
       l.taken = false;
       l.condition.notify_one();
     }},
    {"c11",
     [](Locks& l) {
       mtx_lock(&l.c11_mutex);
       while (std::exchange(l.taken, true)) cnd_wait(&l.c11_condition, &l.c11_mutex);
       mtx_unlock(&l.c11_mutex);
     },
     [](Locks& l) {
       mtx_lock(&l.c11_mutex);
       l.taken = false;
       cnd_broadcast(&l.c11_condition);
       mtx_unlock(&l.c11_mutex);
     }},
    {"futex",
     [](Locks& l) {
       while (l.word.exchange(1) != 0) syscall(SYS_futex, &l.word, FUTEX_WAIT_PRIVATE, 1, nullptr);
     },
     [](Locks& l) {
       l.word = 0;
       syscall(SYS_futex, &l.word, FUTEX_WAKE_PRIVATE, 1);
     }},
    {"atomic-wait",
     [](Locks& l) {
       while (l.word.exchange(1) != 0) l.word.wait(1);
     },
     [](Locks& l) { l.word = 0, l.word.notify_all(); }},
    {"pipe",
     [](Locks& l) {
       pollfd entry{l.ends[0], POLLIN, 0};
       char token = 0;
       if (poll(&entry, 1, -1) != 1 || read(l.ends[0], &token, 1) != 1) std::abort();
     },
     [](Locks& l) {
       if (write(l.ends[1], "", 1) != 1) std::abort();
     }},
    {"stream", [](Locks& l) { std::fprintf(l.stream, "%d", 1), flockfile(l.stream); },
     [](Locks& l) { funlockfile(l.stream); }},
    {"sleep",
     [](Locks& l) {
       while (l.word.exchange(1) != 0) sleep(1000);
     },
     give_word},
    // A spin that changes memory at every turn, so that only the length of its turn ends it.
    {"busy",
     [](Locks& l) {
       while (l.word++ != 0) l.word--;
     },
     [](Locks& l) { l.word--; }},
    // Re-entrant by kernel thread id, which fibers must not share.
    {"owner",
     [](Locks& l) {
       for (int owner = 0; !l.word.compare_exchange_strong(owner, gettid()) && owner != gettid();)
         owner = 0;
     },
     give_word},
};

struct Count {
  int owners = 1;

  int change(int by) {
    // Templates that the engine uses too, of which the linker must not pick one copy for both.
    const std::vector<std::uint32_t> vector(3, 0);
    [[maybe_unused]] const std::string text =
        std::to_string(vector.size()) + " is too long to be stored inline";
    for (const Kind& kind : kKinds) {
      if (!mode(kind.name)) continue;
      kind.take(locks());
      const int now = owners += by;
      kind.give(locks());
      return now;
    }
    return owners += by;
  }
  void add() { change(1); }
  bool remove() { return change(-1) == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "every-lock");
