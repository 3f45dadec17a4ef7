// An ordinary test of about 100 steps: three threads hand out numbers, and note each under a lock.
#include <array>
#include <atomic>
#include <mutex>
#include <thread>

namespace {

constexpr int kEach = 7;

std::atomic<int> next = 0;
std::mutex mutex;
int sum = 0;

void work() {
  for (int i = 0; i < kEach; ++i) {
    const int number = ++next;
    const std::lock_guard lock(mutex);
    sum += number;
  }
}

}  // namespace

int main() {
  std::array threads = {std::thread(work), std::thread(work), std::thread(work)};
  for (std::thread& thread : threads) thread.join();
  return sum == 3 * kEach * (3 * kEach + 1) / 2 ? 0 : 1;
}
