// The parts of GoogleTest that a test may use, with no main().
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace {

class Counter : public testing::TestWithParam<bool> {
 protected:
  static void SetUpTestSuite() { ++suites; }
  void SetUp() override { ASSERT_EQ(suites, 1); }

  void add() { GetParam() ? ++count : count = count + 1; }

  static inline int suites = 0;
  std::atomic<int> count = 0;
};

TEST_P(Counter, CountsBoth) {
  std::thread other([this] { add(); });
  add();
  other.join();
  EXPECT_EQ(count, 2) << "lost <one> & more";
}

INSTANTIATE_TEST_SUITE_P(Atomically, Counter, testing::Bool());

TEST(Assertion, ReturnsPastAThread) {
  std::atomic<bool> done = false;
  std::thread other([&] { done = true; });
  ASSERT_FALSE(done);
  other.join();
}

TEST(Others, Mock) {
  testing::MockFunction<int(int)> mock;
  EXPECT_CALL(mock, Call(1)).Times(2).WillRepeatedly(testing::Return(2));
  std::thread other([&] { EXPECT_EQ(mock.Call(1), 2); });
  EXPECT_EQ(mock.Call(1), 2);
  other.join();
}

TEST(Others, Death) {
  std::thread([] {}).join();
  EXPECT_EXIT(std::_Exit(3), testing::ExitedWithCode(3), "");
}

template <class T>
class Typed : public testing::Test {};
struct OddName {
  template <class T>
  static std::string GetName(int) {  // NOLINT(readability-identifier-naming): GoogleTest's name
    return "std::odd name-1";
  }
};
TYPED_TEST_SUITE(Typed, testing::Types<int>, OddName);
TYPED_TEST(Typed, Fails) { EXPECT_EQ(TypeParam{}, 1); }

TEST(Others, Skipped) { GTEST_SKIP(); }
TEST(Others, DISABLED_Fails) { FAIL(); }

}  // namespace
