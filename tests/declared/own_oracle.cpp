// Several small types in one, with no `Reference`. See mode.hpp.
#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstring>
#include <mutex>
#include <refrace/target.hpp>
#include <thread>

#include "mode.hpp"

using refrace::Item;
using refrace::Number;
using Key = refrace::Key<2>;

const bool kLeaks = has("leaks");
const bool kDestroysTwice = has("destroys_twice");
const bool kUsesDead = has("uses_dead");
const bool kForgetsToWake = has("forgets_to_wake");
const bool kSkipsValidation = has("skips_validation");
const bool kLosesUpdates = has("loses_updates");

// It moves its items by memcpy.
class Ring {
 public:
  static constexpr int kCapacity = 2;

  Ring() = default;
  Ring(const Ring&) = delete;
  ~Ring() {
    while (size_ > (kLeaks ? 1 : 0)) take();
  }

  int size() const { return size_; }
  bool put(Item item) {
    if (size_ == kCapacity) return false;
    new (slots_[size_++].bytes) Item(std::move(item));
    return true;
  }
  std::optional<Item> take() {
    if (size_ == 0) return std::nullopt;
    std::optional<Item> oldest = at(0);
    at(0).~Item();
    if (kDestroysTwice && size_ == 2) at(0).~Item();
    if (kUsesDead && size_ == 2) oldest = at(0);
    std::memmove(slots_[0].bytes, slots_[1].bytes, --size_ * sizeof(Slot));
    return oldest;
  }
  Item& at(int index) { return *std::launder(reinterpret_cast<Item*>(slots_[index].bytes)); }

 private:
  struct Slot {
    alignas(Item) unsigned char bytes[sizeof(Item)];
  };

  Slot slots_[kCapacity] = {};
  int size_ = 0;
};

struct Things {
  std::mutex mutex;
  std::condition_variable changed;
  Ring ring;
  std::array<std::atomic<int>, 2> cells{};
  std::atomic<unsigned> version = 0;
  std::array<int, 2> pair{};
  std::atomic<std::thread::id> producer;
};

enum class Fullness { Empty, Some, Full };

struct OwnOracle {
  using Shared = Things;
  using Operations = refrace::Operations<OwnOracle>;
#ifdef SPECULATES
  static constexpr bool speculative_reads = true;
#endif

  static bool put(Shared& s, Item item) {
    const std::lock_guard lock(s.mutex);
    return s.ring.put(std::move(item));
  }
  static std::optional<Item> take(Shared& s) {
    const std::lock_guard lock(s.mutex);
    return s.ring.take();
  }

  static void declare_queue(Operations& op) {
    op("put", put);
    op("take", take);
    op("put_all", [](Shared& s, const std::vector<Item>& items) {
      const std::lock_guard lock(s.mutex);
      const auto taken = std::ranges::count_if(items, [&](const Item& i) { return s.ring.put(i); });
      return std::pair(taken, s.ring.size() == 0                 ? Fullness::Empty
                              : s.ring.size() == Ring::kCapacity ? Fullness::Full
                                                                 : Fullness::Some);
    });
    // The name of a built-in operation.
    op("load", [](Shared& s) {
      std::vector<Item> all;
      for (int index = 0; index < Ring::kCapacity; ++index) {
        static const bool kLetsGo = has("lets_go");
        std::unique_lock lock(s.mutex);
        for (; index < s.ring.size(); ++index) {
          all.push_back(s.ring.at(index));
          if (kLetsGo) break;
        }
        if (!kLetsGo) break;
      }
      return all;
    });
  }

  static void declare_attempts(Operations& op) {
    op("put", put);
    const auto attempt = op("try_take", [](Shared& s) -> std::optional<Item> {
      const std::unique_lock lock(s.mutex, std::try_to_lock);
      return lock.owns_lock() ? s.ring.take() : std::nullopt;
    });
    if (has("may_fail")) attempt.may_fail();
  }

  static void declare_whims(Operations& op) {
    op("put", put);
    const auto whim = op("maybe_take", [](Shared& s) -> std::optional<Item> {
      // Relaxed: it guards no data.
      static std::atomic<unsigned> calls = 0;
      return calls.fetch_add(1, std::memory_order_relaxed) % 3 == 0 ? std::nullopt : take(s);
    });
    if (has("always")) whim.may_fail(refrace::always);
    if (has("overlapped")) whim.may_fail();
  }

  static void declare_waits(Operations& op) {
    const auto push = op("push", [](Shared& s, Item item) {
      std::unique_lock lock(s.mutex);
      s.changed.wait(lock, [&] { return s.ring.size() < Ring::kCapacity; });
      s.ring.put(std::move(item));
      s.changed.notify_all();
    });
    const auto pop = op("pop", [](Shared& s) {
      std::unique_lock lock(s.mutex);
      s.changed.wait(lock, [&] { return s.ring.size() > 0; });
      if (!kForgetsToWake) s.changed.notify_all();
      return s.ring.take().value_or(Item());
    });
    push.waits_until([](const Shared& s) { return s.ring.size() < Ring::kCapacity; }, "pop");
    pop.waits_until([](const Shared& s) { return s.ring.size() > 0; }, "push");
    if (!has("roles")) return;
    push.one_thread("producer");
    pop.one_thread("consumer");
  }

  // Seq_cst, so each load pairs with the write that it reads.
  static void declare_spins(Operations& op) {
    op("post", [](Shared& s, Key key) { ++s.cells[key]; });
    op("await_three", [](Shared& s, Key key) {
      static const bool kMisses = has("misses");
      while (kMisses ? s.cells[key] != 3 : s.cells[key] < 3) std::this_thread::yield();
    }).waits_until([](const Shared& s, Key key) { return s.cells[key] >= 3; }, "post");
  }

  // The loads acquire and the stores release, so two readers may disagree on the order of two
  // stores.
  static void declare_registers(Operations& op) {
    op("set",
       [](Shared& s, Key key, Number n) { s.cells[key].store(n, std::memory_order_release); });
    op("get", [](Shared& s, Key key) { return s.cells[key].load(std::memory_order_acquire); });
  }

  // Each pairs with the next on its cell.
  static void declare_counter(Operations& op) {
    op("get", [](Shared& s) { return s.cells[0].load(std::memory_order_acquire); });
    op("add", [](Shared& s) {
      if (!kLosesUpdates) return s.cells[0].fetch_add(1, std::memory_order_acq_rel);
      // Its lock gives no order, so only a stale load shows the fault.
      while (s.version.exchange(1, std::memory_order_relaxed) != 0) std::this_thread::yield();
      const int old = s.cells[0].load(std::memory_order_relaxed);
      s.cells[0].store(old + 1, std::memory_order_relaxed);
      s.version.store(0, std::memory_order_relaxed);
      return old;
    });
  }

  // A sequence lock over plain data. Each release pairs with an acquire of the reader's.
  static void declare_sequence_lock(Operations& op) {
    op("write", [](Shared& s, Number n) {
      const unsigned version = s.version.load(std::memory_order_relaxed);
      s.version.store(version + 1, std::memory_order_relaxed);
      std::atomic_thread_fence(std::memory_order_release);
      s.pair[0] = n;
      std::this_thread::yield();
      s.pair[1] = n;
      s.version.store(version + 2, std::memory_order_release);
    }).one_thread("writer");
    op("read", [](const Shared& s) {
      for (;;) {
        const unsigned version = s.version.load(std::memory_order_acquire);
        const std::pair seen(s.pair[0], s.pair[1]);
        std::atomic_thread_fence(std::memory_order_acquire);
        const bool is_whole =
            version % 2 == 0 && version == s.version.load(std::memory_order_relaxed);
        if (is_whole || kSkipsValidation) return seen;
      }
    });
  }

  // Relaxed, which leaves what an item stands for unpublished.
  static void declare_mailbox(Operations& op) {
    op("send", [](Shared& s, Item item) {
      if (s.version.exchange(1, std::memory_order_relaxed) != 0) return false;
      s.ring.put(std::move(item));
      s.cells[0].store(1, std::memory_order_relaxed);
      return true;
    }).may_fail();
    op("peek", [](Shared& s) {
      return s.cells[0].load(std::memory_order_relaxed) != 0 ? s.ring.at(0) : Item();
    }).unchecked();
  }

  static void declare_roles(Operations& op) {
    const auto from_one_thread = [](Shared& s, refrace::ThreadId id) {
      std::thread::id earlier;
      const std::thread::id self = std::this_thread::get_id();
      if (!s.producer.compare_exchange_strong(earlier, self) && earlier != self) std::abort();
      return int{id};
    };
    const auto first = op("first", from_one_thread);
    const auto second = op("second", from_one_thread);
    op("take", take);
    first.one_thread("producer");
    second.one_thread(has("two_roles") ? "other" : "producer");
  }

  static void operations(Operations& op) {
    if (has("queue")) declare_queue(op);
    if (has("attempts")) declare_attempts(op);
    if (has("whims")) declare_whims(op);
    if (has("waits")) declare_waits(op);
    if (has("spins")) declare_spins(op);
    if (has("registers")) declare_registers(op);
    if (has("counter")) declare_counter(op);
    if (has("sequence_lock")) declare_sequence_lock(op);
    if (has("mailbox")) declare_mailbox(op);
    if (has("producer")) declare_roles(op);
    if (has("twice")) op("Take", take);
    if (has("bad_name")) op("take it", take);
    if (has("bad_wake")) op("wait", take).waits_until([](const Shared&) { return true; }, "putt");
  }
};
REFRACE_TARGET(OwnOracle, "own-oracle");
