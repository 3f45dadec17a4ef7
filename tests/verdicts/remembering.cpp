// A slot whose bug, which MODE picks, needs what earlier executions left behind.
#include <atomic>
#include <mutex>

#include "../adapters/intrusive.hpp"

namespace {

// Sequentially consistent throughout.
struct Count {
  std::atomic<int> owners = 1;

  void add() { ++owners; }
  bool remove() { return --owners == 0; }
};

// Each thread that loads has one, which the next takes over when it has exited.
struct Tally {
  std::atomic<bool> taken = true;
  std::atomic<long> loads = 0;
  Tally* next = nullptr;
};
std::atomic<Tally*> tallies = nullptr;

Tally* take_tally() {
  for (Tally* tally = tallies; tally != nullptr; tally = tally->next) {
    if (tally->taken.exchange(true)) continue;
    // The bug: a plain write, which others may be reading.
    std::memset(static_cast<void*>(&tally->loads), 0, sizeof tally->loads);
    return tally;
  }
  auto* tally = new Tally{.next = tallies};
  while (!tallies.compare_exchange_strong(tally->next, tally)) {
  }
  return tally;
}

struct Lease {
  Tally* tally = take_tally();
  ~Lease() { tally->taken = false; }
};

void look_at_tallies() {
  for (Tally* tally = tallies; tally != nullptr; tally = tally->next) {
    if (tally->taken && tally->loads < 0) std::abort();
  }
}

struct Remembering : Intrusive<Count> {
  static inline std::atomic<int> made = 0;

  struct Slot {
    std::mutex mutex;
    Strong value;
  };

  static Strong make(refrace::Token token) {
    if (mode("wraps") && ++made == 3500) std::abort();
    return Intrusive::make(token);
  }
  static Strong load(Slot& slot) {
    if (mode("takes-over")) {
      thread_local const Lease lease;
      ++lease.tally->loads;
    }
    const std::lock_guard lock(slot.mutex);
    return slot.value;
  }
  static void store(Slot& slot, Strong value) {
    look_at_tallies();
    const std::lock_guard lock(slot.mutex);
    std::swap(slot.value, value);
  }
};

}  // namespace

REFRACE_TARGET(Remembering, "remembering");
