// An ordinary GoogleTest file. One of its three tests fails a few times in a million runs.
#include <gtest/gtest.h>

#include <atomic>
#include <future>
#include <thread>

namespace {

class Tickets {
 public:
  explicit Tickets(int count) : left_(count) {}

  bool take() {
#ifdef FIXED
    for (int left = left_.load(); left > 0;) {
      if (left_.compare_exchange_weak(left, left - 1)) return true;
    }
    return false;
#else
    // Another thread may take the last one between these two lines.
    if (left_.load() == 0) return false;
    left_.fetch_sub(1);
    return true;
#endif
  }
  void give_back() { left_.fetch_add(1); }
  int left() const { return left_.load(); }

 private:
  std::atomic<int> left_;
};

TEST(Tickets, ComeBackFromAnyThread) {
  Tickets tickets(0);
  std::thread first([&] { tickets.give_back(); });
  std::thread second([&] { tickets.give_back(); });
  first.join();
  second.join();
  EXPECT_EQ(tickets.left(), 2);
}

TEST(Tickets, TheLastGoesToOneBuyer) {
  Tickets tickets(1);
  std::atomic<int> sold = 0;
  std::thread first([&] { sold += tickets.take() ? 1 : 0; });
  std::thread second([&] { sold += tickets.take() ? 1 : 0; });
  first.join();
  second.join();
  EXPECT_EQ(sold, 1);
}

TEST(Tickets, AreEnoughForTwo) {
  Tickets tickets(2);
  auto other = std::async(std::launch::async, [&] { return tickets.take(); });
  EXPECT_TRUE(tickets.take());
  EXPECT_TRUE(other.get());
}

}  // namespace
