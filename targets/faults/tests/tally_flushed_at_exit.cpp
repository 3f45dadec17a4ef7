// Bug: the total is read once the workers have said that they are done, but their thread_local
// tallies are added to it only as they exit.
#include <array>
#include <atomic>
#include <cassert>
#include <latch>
#include <thread>

#include "twin.h"

namespace {

std::atomic<int> total_requests{0};

// Keeps the shared counter off the fast path.
struct Tally {
  ~Tally() { total_requests += requests; }
  int requests = 0;
};

thread_local Tally tally;

constexpr int kWorkers = 2;
constexpr int kRequests = 3;

}  // namespace

int main() {
  std::latch done(kWorkers);
  std::array<std::jthread, kWorkers> workers;
  for (std::jthread& worker : workers) {
    worker = std::jthread([&done] {
      for (int i = 0; i < kRequests; ++i) ++tally.requests;
      done.count_down();
    });
  }
  done.wait();
  if (fixed()) {
    for (std::jthread& worker : workers) worker.join();
  }
  assert(total_requests == kWorkers * kRequests);
}
