// Bug: when two threads build a lazy table at once, the one that loses the race never frees its
// own.
#include <array>
#include <atomic>
#include <cassert>
#include <future>
#include <thread>
#include <utility>

#include "twin.h"

namespace {

class Squares {
 public:
  ~Squares() { delete table_.load(); }

  int of(int number) { return table()[number]; }

 private:
  using Table = std::array<int, 4>;

  const Table& table() {
    const Table* current = table_.load();
    if (current != nullptr) return *current;
    const Table* built = new Table{0, 1, 4, 9};
    if (table_.compare_exchange_strong(current, built)) return *built;
    if (fixed()) delete built;
    return *current;
  }

  std::atomic<const Table*> table_{nullptr};
};

}  // namespace

int main() {
  Squares squares;
  std::promise<int> promise;
  std::future<int> theirs = promise.get_future();
  const std::jthread other(
      [&squares, promise = std::move(promise)]() mutable { promise.set_value(squares.of(2)); });
  const int ours = squares.of(3);
  const int sum = ours + theirs.get();
  assert(sum == 13);
}
