// A count that moves out of its object, to a cache line of its own, once it proves contended.
// Fault: when the move itself has to be tried again, it keeps the count that it read at first.

#include <cstdint>

#include "../containers/common.hpp"

namespace faults {
namespace {

class Inflatable : public Payload {
 public:
  using Payload::Payload;
  void retain() { add(1); }
  void release() {
    if (add(-1) != 0) return;
    delete outside(word_.load());
    delete this;
  }

 private:
  using Outside = std::atomic<long>;
  static constexpr int kPatience = 8;

  // The word is twice the count, or one more than the address of the count.
  static Outside* outside(std::uintptr_t word) {
    return word % 2 != 0 ? reinterpret_cast<Outside*>(word - 1) : nullptr;
  }

  // Every access is seq_cst.
  long add(long delta) {
    for (int failures = 0;; ++failures) {
      std::uintptr_t seen = word_.load();
      if (Outside* count = outside(seen)) return count->fetch_add(delta) + delta;
      if (failures == kPatience) {
        inflate(seen);
      } else if (word_.compare_exchange_strong(seen, seen + 2 * delta)) {
        return static_cast<long>(seen / 2) + delta;
      }
    }
  }

  void inflate(std::uintptr_t seen) {
    auto* count = new Outside(static_cast<long>(seen / 2));
    while (!word_.compare_exchange_strong(seen, reinterpret_cast<std::uintptr_t>(count) + 1)) {
      if (outside(seen) != nullptr) return delete count;
      if (!is_on("inflation_keeps_old_count")) *count = static_cast<long>(seen / 2);
    }
  }

  std::atomic<std::uintptr_t> word_{2};
};

}  // namespace
}  // namespace faults

REFRACE_TARGET(faults::Intrusive<faults::Inflatable>, "inflation-keeps-old-count");
