// Bug: a sequence wraps by a store of zero, which forgets the numbers that others have just drawn.
// It wraps once, after 30,000 atomic operations.
#include <atomic>
#include <barrier>
#include <cassert>
#include <thread>

#include "twin.h"

namespace {

constexpr int kPeriod = 30'000;

class Sequence {
 public:
  int draw() {
    const int number = next_++;
    if (number == kPeriod - 1) wrap();
    return number % kPeriod;
  }

 private:
  void wrap() {
    if (fixed()) {
      next_ -= kPeriod;
    } else {
      next_ = 0;
    }
  }

  std::atomic<int> next_{0};
};

constexpr int kSenders = 2;
constexpr int kFrames = 40;
constexpr int kPacketsInFrame = 400;

}  // namespace

int main() {
  Sequence sequence;
  std::barrier frame_end(kSenders);
  const auto send = [&] {
    for (int frame = 0; frame < kFrames; ++frame) {
      for (int packet = 0; packet < kPacketsInFrame; ++packet) sequence.draw();
      frame_end.arrive_and_wait();
    }
  };
  std::thread other(send);
  send();
  other.join();
  const int next = sequence.draw();
  assert(next == kSenders * kFrames * kPacketsInFrame % kPeriod);
}
