// Bug: an event is set without the mutex, so its notification can fall between a waiter's check
// and its wait, and be lost.
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "twin.h"

namespace {

class Event {
 public:
  void set() {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (fixed()) lock.lock();
    set_ = true;
    changed_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return set_.load(); });
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<bool> set_{false};
};

}  // namespace

int main() {
  Event loaded;
  int records = 0;
  std::thread loader([&] {
    records = 12;
    loaded.set();
  });
  loaded.wait();
  const bool complete = records == 12;
  loader.join();
  return complete ? 0 : 1;
}
