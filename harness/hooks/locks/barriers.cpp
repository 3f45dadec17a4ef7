// POSIX barriers. Between rounds the real one is as it began, so scheduled threads leave it alone.
#include <pthread.h>

#include <algorithm>
#include <vector>

#include "hooks/edges.hpp"
#include "hooks/leftovers.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/process.hpp"

REFRACE_NEXT(pthread_barrier_init);
REFRACE_NEXT(pthread_barrier_destroy);
REFRACE_NEXT(pthread_barrier_wait);

namespace refrace {
namespace {

// On the stack of its thread. Its address is the key of the edge to that thread, since one who
// wakes late must not learn of the arrivals for the next round.
struct Arrival {
  const pthread_barrier_t* barrier;
  bool may_leave = false;
  bool is_serial = false;
};

std::vector<Arrival*>& arrivals() {
  static auto* all = new std::vector<Arrival*>;
  return *all;
}

const Leftovers kArrivals([] {
  arrivals().clear();
  return true;
});

unsigned arrivals_at(const pthread_barrier_t* barrier) {
  return std::ranges::count(arrivals(), barrier, &Arrival::barrier);
}

// Where glibc keeps it.
unsigned threads_per_round(const pthread_barrier_t* barrier) {
  return reinterpret_cast<const unsigned*>(barrier)[2];
}

void end_round(Scheduler& scheduler, const pthread_barrier_t* barrier) {
  announce_acquire(barrier);
  // POSIX does not say which thread gets the special result.
  const unsigned serial = scheduler.random().below(threads_per_round(barrier));
  unsigned index = 0;
  std::erase_if(arrivals(), [&](Arrival* arrival) {
    if (arrival->barrier != barrier) return false;
    arrival->may_leave = true;
    arrival->is_serial = index++ == serial;
    announce_release(arrival);
    return true;
  });
  scheduler.wake(barrier, INT_MAX);
}

}  // namespace

extern "C" {
int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising(barrier, pc);
  if (scheduler == nullptr) return next_pthread_barrier_wait()(barrier);
  check_lock(barrier, pc);
  scheduler->memory().touch(barrier, kLockWord, true, pc);
  announce_release(barrier);
  Arrival arrival{barrier};
  arrivals().push_back(&arrival);
  if (arrivals_at(barrier) == threads_per_round(barrier)) end_round(*scheduler, barrier);
  while (!arrival.may_leave) scheduler->block({barrier, pc});
  announce_acquire(&arrival);
  scheduler->observe({.act = Act::Barrier, .address = barrier, .pc = pc});
  return arrival.is_serial ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

int pthread_barrier_init(pthread_barrier_t* barrier, const pthread_barrierattr_t* attributes,
                         unsigned count) noexcept {
  void* pc = REFRACE_CALLER;
  overwrite_lock(barrier, pc);
  return on_behalf_of(pc, [&] { return next_pthread_barrier_init()(barrier, attributes, count); });
}

int pthread_barrier_destroy(pthread_barrier_t* barrier) noexcept {
  void* pc = REFRACE_CALLER;
  if (current_scheduler() != nullptr && arrivals_at(barrier) != 0) {
    misuse("a barrier is destroyed while a thread waits at it", pc);
  }
  overwrite_lock(barrier, pc);
  return on_behalf_of(pc, [&] { return next_pthread_barrier_destroy()(barrier); });
}
}

}  // namespace refrace
