// Two cases that lose an update on one line. MODE says what becomes of the second.
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <string_view>
#include <thread>

namespace {

bool is_in(std::string_view mode) {
  const char* given = std::getenv("MODE");
  return given != nullptr && given == mode;
}

void count_to_two() {
  std::atomic<int> count = 0;
  std::thread other([&] { count = count + 1; });
  count = count + 1;
  other.join();
  EXPECT_EQ(count, 2);
}

TEST(Count, First) { count_to_two(); }

class Second : public testing::Test {
  void TestBody() override {
    if (is_in("skipped")) GTEST_SKIP();
    // More than refrace can schedule.
    for (int threads = is_in("crowded") ? 1000 : 0; threads > 0; --threads) {
      std::thread([] { std::atomic<bool>().wait(false); }).detach();
    }
    count_to_two();
  }
};

[[maybe_unused]] const auto* const kSecond =
    testing::RegisterTest("Count", is_in("gone") ? "DISABLED_Second" : "Second", nullptr, nullptr,
                          __FILE__, __LINE__, []() -> testing::Test* { return new Second; });

}  // namespace
