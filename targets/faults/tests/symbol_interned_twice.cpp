// Bug: a symbol is looked up under one lock and added under another, so it can get two numbers.
// There is no data race.
#include <gtest/gtest.h>

#include <map>
#include <mutex>
#include <shared_mutex>
#include <string>
#include <thread>

#include "twin.h"

namespace {

class SymbolTable {
 public:
  int intern(const std::string& name) {
    {
      const std::shared_lock reading(mutex_);
      if (const auto known = numbers_.find(name); known != numbers_.end()) return known->second;
    }
    const std::unique_lock writing(mutex_);
    if (fixed() && numbers_.contains(name)) return numbers_.at(name);
    return numbers_[name] = next_++;
  }

 private:
  std::shared_mutex mutex_;
  std::map<std::string, int> numbers_;
  int next_ = 0;
};

class SymbolTableTest : public testing::Test {
 protected:
  void SetUp() override { main_ = table_.intern("main"); }

  SymbolTable table_;
  int main_ = -1;
};

TEST_F(SymbolTableTest, KeepsANumber) { EXPECT_EQ(table_.intern("main"), main_); }

TEST_F(SymbolTableTest, ThreadsAgreeOnANewSymbol) {
  int theirs = -1;
  std::thread other([&] { theirs = table_.intern("exit"); });
  const int ours = table_.intern("exit");
  other.join();
  EXPECT_EQ(ours, theirs);
  EXPECT_NE(ours, main_);
}

}  // namespace
