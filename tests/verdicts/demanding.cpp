// A pointer that asks much of the machine, in the way that MODE names.
#include <atomic>

#include "../adapters/intrusive.hpp"

namespace {

// Stands for work that the scheduler neither sees nor skips.
void compute(long rounds) {
  for (; rounds > 0; --rounds) asm volatile("");
}

struct Count {
  std::atomic<int> owners = 1;

  Count() {
    if (mode("slow")) compute(2'000'000);
  }
  void add() { ++owners; }
  bool remove() { return --owners == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "demanding");
