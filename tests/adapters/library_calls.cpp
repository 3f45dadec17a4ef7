// A correct count, and at each change of it the use of the C or C++ library that MODE names.
#include <pthread.h>
#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <future>
#include <locale>
#include <memory>
#include <mutex>
#include <random>
#include <shared_mutex>
#include <stdexcept>
#include <utility>

#include "intrusive.hpp"

namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

void require(bool holds) {
  if (!holds) std::abort();
}

// Hands out copies of a value, and now and then lets go of its own. Only the library's count then
// orders one thread's use of a copy before another's destruction of the last.
template <class T>
class Source {
 public:
  template <class Make>
  T copy(Make make) {
    const std::lock_guard lock(mutex_);
    if (turns_++ % 2 == 0) value_.reset(new T(make()));
    T copied = *value_;
    if (turns_ % 2 == 0) value_.reset();
    return copied;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<T> value_;
  int turns_ = 0;
};

struct Facet : std::locale::facet {
  ~Facet() override { value = 0; }
  static inline std::locale::id id;
  int value = 1;
};

struct Count {
  // Relaxed, and the decrement pairs with the other decrements.
  void add() {
    use_library();
    owners.fetch_add(1, std::memory_order_relaxed);
  }
  bool remove() {
    use_library();
    const bool last = owners.fetch_sub(1, std::memory_order_acq_rel) == 1;
    if (last && mode("freed-locked")) mutex.lock();
    return last;
  }

  void use_library();
  void share_library_objects();
  void wait_for_nobody();
  void initialise_at_second_attempt();
  void count_under_clocked_locks();
  void take_turns(bool notifies);

  std::atomic<int> owners = 1;
  std::mutex mutex;
  std::once_flag once;
  int attempts = 0;
  std::atomic<bool> taken = false;
  Source<std::exception_ptr> exceptions;
  Source<std::runtime_error> errors;
  Source<std::filesystem::filesystem_error> file_errors;
  Source<std::locale> locales;
  Source<std::weak_ptr<int>> weak_pointers;
  std::future<void> future;
};

void Count::share_library_objects() {
  try {
    std::rethrow_exception(exceptions.copy([] { return std::make_exception_ptr(1); }));
  } catch (int& thrown) {
    require(thrown == 1);
    if (mode("shared-objects-written")) thrown = 1;
  }
  require(*errors.copy([] { return std::runtime_error("text"); }).what() == 't');
  if (mode("file-errors")) {
    require(
        file_errors.copy([] { return std::filesystem::filesystem_error("text", {}); }).what()[0] ==
        'f');
  }
  require(std::use_facet<Facet>(locales.copy([] { return std::locale({}, new Facet); })).value ==
          1);
  require(!weak_pointers.copy([] { return std::make_shared<int>(); }).lock());

  std::promise<void> promise;
  std::future<void> earlier;
  {
    const std::lock_guard lock(mutex);
    earlier = std::exchange(future, promise.get_future());
  }
  promise.set_value();
  if (earlier.valid()) earlier.get();
}

const Clock::time_point process_start = Clock::now();

void Count::wait_for_nobody() {
  const Clock::time_point start = Clock::now();
  std::condition_variable never;
  std::unique_lock lock(mutex);
  require(!never.wait_for(lock, 1h, [] { return false; }));
  require(start > process_start && Clock::now() - start >= 1h);
}

void Count::initialise_at_second_attempt() {
  for (;;) {
    try {
      std::call_once(once, [&] {
        if (++attempts == 1) throw std::exception();
      });
      return require(attempts == 2);
    } catch (const std::exception&) {
      continue;
    }
  }
}

void Count::count_under_clocked_locks() {
  static std::shared_timed_mutex table;
  static sem_t semaphore;
  [[maybe_unused]] static const int made = sem_init(&semaphore, 0, 1);
  static unsigned under_table = 0, under_semaphore = 0;
  while (!table.try_lock_for(1s)) {
  }
  require(++under_table != 0);
  table.unlock();
  timespec until{};
  do {
    clock_gettime(CLOCK_MONOTONIC, &until);
    ++until.tv_sec;
  } while (sem_clockwait(&semaphore, CLOCK_MONOTONIC, &until) != 0);
  require(++under_semaphore != 0);
  sem_post(&semaphore);
  require(Clock::now() > process_start);
}

// Sequentially consistent: each taking pairs with the giving before it.
void Count::take_turns(bool notifies) {
  while (taken.exchange(true)) taken.wait(true);
  ++attempts;
  taken = false;
  if (notifies) taken.notify_one();
}

// Each source must give the same again in a replay, or that would not fail.
const unsigned drawn_at_start = std::random_device()() + process_start.time_since_epoch().count();
void fail_by_chance() { require((drawn_at_start + std::random_device()() + rand()) % 64 != 0); }

void Count::use_library() {
  if (mode("shared-objects") || mode("file-errors") || mode("shared-objects-written"))
    share_library_objects();
  if (mode("wait-for")) wait_for_nobody();
  if (mode("once-throws")) initialise_at_second_attempt();
  if (mode("clocked-locks")) count_under_clocked_locks();
  if (mode("atomic-wait") || mode("no-notify")) take_turns(mode("atomic-wait"));
  if (mode("chance")) fail_by_chance();
  if (mode("not-held")) mutex.unlock();
}

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "library-calls");
