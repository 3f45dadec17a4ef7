// A short list under a sequence lock. A reader copies it, and then asks whether a writer was there.
#include <thread>

#include "common.hpp"

namespace faults {
namespace {

class SequenceLock {
 public:
  void write(const std::vector<Number>& numbers) {
    const unsigned sequence = begin_write();
    for (std::size_t i = 0; i < numbers.size(); ++i) values_[i] = numbers[i];
    // Relaxed: the store below publishes it.
    size_.store(numbers.size(), kRelaxed);
    // Release: pairs with the acquires in read() and begin_write().
    sequence_.store(sequence + 2, kRelease);
  }

  std::vector<int> read() {
    for (;; std::this_thread::yield()) {
      // Acquire: pairs with the release in write().
      const unsigned before = sequence_.load(kAcquire);
      // Fault: a write that was under way all along leaves the sequence unchanged too.
      if (before % 2 != 0 && !is_on("seqlock_reads_during_write")) continue;
      // Relaxed: any size is within bounds, and the sequence says whether it was the right one.
      std::vector<int> copy(values_, values_ + size_.load(kRelaxed));
      // An update, since a load could be stale. Release: pairs with the acquire in begin_write(),
      // so a copy that is kept precedes the next write.
      if (sequence_.fetch_add(0, kRelease) == before) return copy;
    }
  }

 private:
  // Makes the sequence odd, and returns what it was.
  unsigned begin_write() {
    for (;; std::this_thread::yield()) {
      // Relaxed: a guess, which the exchange checks.
      unsigned even = sequence_.load(kRelaxed) & ~1U;
      // Acquire: pairs with the releases in write() and read().
      if (sequence_.compare_exchange_strong(even, even + 1, kAcquire, kRelaxed)) return even;
    }
  }

  std::atomic<unsigned> sequence_{0};
  std::atomic<std::size_t> size_{0};
  int values_[3] = {};
};

struct Adapter {
  using Shared = SequenceLock;
  static constexpr bool speculative_reads = true;
  static void operations(refrace::Operations<Adapter>& op) {
    op("write", &Shared::write);
    op("read", &Shared::read);
  }
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Adapter, "sequence-lock");
