// Reports against golden files. To accept new ones, run with REFRACE_UPDATE_GOLDEN set.
#include <cstdlib>
#include <sstream>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

class Golden : public CommandTest, public testing::WithParamInterface<std::string> {
 protected:
  Finished replay(Environment environment) const {
    environment["MODE"] = GetParam();
    write("bug.ops", read_file(source("tests/golden/" + GetParam() + ".ops")));
    return refrace({"replay", "bug.ops", "--target", source("tests/adapters/counted.cpp")},
                   environment);
  }
  static std::string golden_path() { return source("tests/golden/" + GetParam() + ".txt"); }
};

TEST_P(Golden, MatchesAndFitsAHundredColumns) {
  const Finished run = replay({});
  ASSERT_TRUE(exits(run, 1));
  if (std::getenv("REFRACE_UPDATE_GOLDEN") != nullptr) write_file(golden_path(), run.out);
  EXPECT_EQ(run.out, read_file(golden_path()));
  std::istringstream lines(run.out);
  for (std::string line; std::getline(lines, line);) EXPECT_LE(line.size(), 100U) << line;
}

TEST_P(Golden, IsTheSameOnThreadsAsOnFibers) {
  EXPECT_EQ(replay({{"REFRACE_NO_FIBERS", "1"}}).out, read_file(golden_path()));
}

INSTANTIATE_TEST_SUITE_P(Each, Golden,
                         testing::Values("relaxed", "second-look", "forgets", "miscounts",
                                         "under-lock"));

}  // namespace
}  // namespace refrace::test
