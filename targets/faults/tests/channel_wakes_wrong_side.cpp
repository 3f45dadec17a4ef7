// Bug: senders and receivers share one condition variable, so a receiver's notify_one can go to
// another receiver while the sender sleeps on.
#include <cassert>
#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>
#include <utility>

#include "twin.h"

namespace {

class Channel {
 public:
  void send(int value) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return !slot_; });
    slot_ = value;
    announce();
  }

  int receive() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return slot_.has_value(); });
    announce();
    return *std::exchange(slot_, std::nullopt);
  }

 private:
  void announce() { fixed() ? changed_.notify_all() : changed_.notify_one(); }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<int> slot_;
};

}  // namespace

int main() {
  Channel channel;
  auto first = std::async(std::launch::async, &Channel::receive, &channel);
  auto second = std::async(std::launch::async, &Channel::receive, &channel);
  channel.send(1);
  channel.send(2);
  const int sum = first.get() + second.get();
  assert(sum == 3);
}
