// Bug: a transfer locks its source and then its destination, so two opposite transfers deadlock.
#include <gtest/gtest.h>

#include <mutex>
#include <thread>

#include "twin.h"

namespace {

struct Account {
  const int number;
  int balance;
  std::mutex mutex = {};
};

void transfer(Account& from, Account& to, int amount) {
  const bool source_first = !fixed() || from.number < to.number;
  const std::lock_guard first(source_first ? from.mutex : to.mutex);
  const std::lock_guard second(source_first ? to.mutex : from.mutex);
  from.balance -= amount;
  to.balance += amount;
}

TEST(Transfer, OppositeTransfersBothArrive) {
  Account current{.number = 1, .balance = 100};
  Account savings{.number = 2, .balance = 100};
  std::thread standing_order([&] { transfer(current, savings, 30); });
  transfer(savings, current, 10);
  standing_order.join();
  EXPECT_EQ(current.balance, 80);
  EXPECT_EQ(savings.balance, 120);
}

}  // namespace
