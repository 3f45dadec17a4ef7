// Read-copy-update whose readers have no fence: a writer sends each a signal, and the handler has
// one. With the MODE no-signals it sends none.
#include <poll.h>
#include <pthread.h>

#include <atomic>
#include <csignal>
#include <mutex>
#include <vector>

#include "intrusive.hpp"

namespace {

// Relaxed throughout, but where it says otherwise: the fences pair with each other.
constexpr auto kRelaxed = std::memory_order_relaxed;

struct Reader {
  pthread_t thread{};
  std::atomic<bool> inside = false;
  std::atomic<bool> owes_fence = false;
};

thread_local Reader self;
std::mutex readers_mutex;
std::vector<Reader*> readers;

void fence() { std::atomic_thread_fence(std::memory_order_seq_cst); }

struct Registration {
  Registration() {
    std::signal(SIGUSR1, [](int) { fence(), self.owes_fence.store(false, kRelaxed); });
    const std::lock_guard lock(readers_mutex);
    self.thread = pthread_self();
    readers.push_back(&self);
  }
  ~Registration() {
    const std::lock_guard lock(readers_mutex);
    std::erase(readers, &self);
  }
};

void wait_for_readers() {
  const std::lock_guard lock(readers_mutex);
  fence();
  for (Reader* reader : readers) {
    if (!mode("no-signals")) {
      reader->owes_fence.store(true, kRelaxed);
      pthread_kill(reader->thread, SIGUSR1);
      while (reader->owes_fence.load(kRelaxed)) poll(nullptr, 0, 1);
      fence();
    }
    // Acquire: pairs with the release in load().
    while (reader->inside.load(std::memory_order_acquire)) poll(nullptr, 0, 1);
  }
}

struct Count {
  // Sequentially consistent: each change pairs with those before it.
  std::atomic<int> owners = 1;

  void add() { ++owners; }
  bool add_unless_zero() {
    int seen = owners;
    while (seen != 0 && !owners.compare_exchange_strong(seen, seen + 1)) {
    }
    return seen != 0;
  }
  bool remove() {
    if (--owners != 0) return false;
    wait_for_readers();
    return true;
  }
};

struct SignalRcu : Intrusive<Count> {
  using Thread = Registration;

  struct Slot {
    ~Slot() { store(*this, {}); }
    std::atomic<Node*> node = nullptr;
  };

  static Strong load(Slot& slot) {
    self.inside.store(true, kRelaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    Node* node = nullptr;
    do {
      // Acquire: pairs with the exchange in store().
      node = slot.node.load(std::memory_order_acquire);
    } while (node != nullptr && !node->count.add_unless_zero());
    self.inside.store(false, std::memory_order_release);
    return Strong(node);
  }

  static void store(Slot& slot, Strong value) {
    if (Node* old = slot.node.exchange(value.release())) release(old);
  }
};

}  // namespace

REFRACE_TARGET(SignalRcu, "signal-rcu");
