// Bug: a caller whose wait has timed out takes the order for cancelled, though it may have shipped
// just then. It is then both shipped and refunded.
#include <atomic>
#include <cassert>
#include <chrono>
#include <future>

#include "twin.h"

namespace {

class Order {
 public:
  bool ship() { return settle(State::Shipped); }

  bool cancel() {
    if (fixed()) return settle(State::Cancelled);
    state_ = State::Cancelled;
    return true;
  }

 private:
  enum class State { Open, Shipped, Cancelled };

  bool settle(State outcome) {
    State open = State::Open;
    return state_.compare_exchange_strong(open, outcome);
  }

  std::atomic<State> state_{State::Open};
};

}  // namespace

int main() {
  Order order;
  std::future<bool> shipping = std::async(std::launch::async, &Order::ship, &order);
  const bool late = shipping.wait_for(std::chrono::milliseconds(50)) == std::future_status::timeout;
  const bool refunded = late && order.cancel();
  const bool shipped = shipping.get();
  assert(shipped != refunded);
}
