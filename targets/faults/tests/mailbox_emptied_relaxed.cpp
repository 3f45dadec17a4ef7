// Bug: the reader marks a mailbox empty without a release, so the next letter is written in a race
// with its reading of the last.
#include <atomic>
#include <cassert>
#include <thread>

#include "twin.h"

namespace {

// For one writer and one reader.
class Mailbox {
 public:
  bool try_post(int letter) {
    // Acquire: pairs with the release in collect(), so that the last letter has been read.
    if (full_.load(std::memory_order_acquire)) return false;
    letter_ = letter;
    // Release: pairs with the acquire in collect().
    full_.store(true, std::memory_order_release);
    return true;
  }

  int collect() {
    // Acquire: pairs with the release in try_post().
    while (!full_.load(std::memory_order_acquire)) std::this_thread::yield();
    const int letter = letter_;
    // Release: pairs with the acquire in try_post(). Relaxed is the bug.
    full_.store(false, fixed() ? std::memory_order_release : std::memory_order_relaxed);
    return letter;
  }

 private:
  std::atomic<bool> full_{false};
  int letter_ = 0;
};

}  // namespace

int main() {
  Mailbox mailbox;
  int first = 0;
  std::thread reader([&] { first = mailbox.collect(); });
  mailbox.try_post(1);
  const bool had_room = mailbox.try_post(2);
  reader.join();
  assert(first == 1);
  return !had_room || mailbox.collect() == 2 ? 0 : 1;
}
