// Bug: a quota is checked and taken in two atomic steps, so two callers can take its last unit.
#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "twin.h"

namespace {

class Quota {
 public:
  explicit Quota(int units) : left_(units) {}

  bool try_take() {
    int seen = left_.load();
    if (fixed()) {
      while (seen > 0 && !left_.compare_exchange_weak(seen, seen - 1)) continue;
    } else if (seen > 0) {
      --left_;
    }
    return seen > 0;
  }

 private:
  std::atomic<int> left_;
};

constexpr int kClients = 3;

using QuotaTest = testing::TestWithParam<int>;

TEST_P(QuotaTest, GrantsWhatItHas) {
  Quota quota(GetParam());
  std::atomic<int> granted{0};
  std::vector<std::thread> clients(kClients);
  for (std::thread& client : clients) {
    client = std::thread([&] { granted += quota.try_take() ? 1 : 0; });
  }
  for (std::thread& client : clients) client.join();
  EXPECT_EQ(granted.load(), GetParam());
}

INSTANTIATE_TEST_SUITE_P(Units, QuotaTest, testing::Values(0, 2, kClients));

}  // namespace
