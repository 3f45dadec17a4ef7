// Bug: after two failed attempts a capped add stores its sum unchecked, and can lose an increment.
// It must be overtaken three times by one thread, which takes five preemptions.
#include <algorithm>
#include <atomic>
#include <cassert>
#include <thread>

#include "twin.h"

namespace {

class Gauge {
 public:
  void increment() { ++level_; }

  void add_up_to(int amount, int cap) {
    constexpr int kAttempts = 2;
    for (int attempt = 0; attempt < kAttempts || fixed(); ++attempt) {
      int seen = level_.load();
      if (level_.compare_exchange_strong(seen, std::min(seen + amount, cap))) return;
    }
    level_ = std::min(level_.load() + amount, cap);
  }

  int level() const { return level_; }

 private:
  std::atomic<int> level_{0};
};

}  // namespace

int main() {
  Gauge tokens;
  std::thread returner([&] {
    for (int i = 0; i < 3; ++i) tokens.increment();
  });
  tokens.add_up_to(10, 100);
  returner.join();
  assert(tokens.level() == 13);
}
