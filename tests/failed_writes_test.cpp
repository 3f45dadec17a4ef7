// What cannot be written is no verdict, and has its cause named.
#include <fcntl.h>
#include <unistd.h>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class FailedWrite : public CommandTest {
 protected:
  static Words check_words(Words before = {}) {
    before.insert(before.end(), {command_path(), "check", source("tests/adapters/counted.cpp"),
                                 "--jobs", "1", "--seed", "1", "--executions", "50", "--json"});
    return before;
  }

  Finished run_into(const Descriptor& out, const Words& words) const {
    const MemoryFile err;
    Process process(
        {.arguments = words,
         .descriptors = {{STDOUT_FILENO, out.number()}, {STDERR_FILENO, err.descriptor()}},
         .directory = folder});
    const int status = process.wait();
    return {status, "", err.tail(4000)};
  }

  static Descriptor opened(const fs::path& path) {
    return Descriptor(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600), "open");
  }
};

TEST_F(FailedWrite, AFullDeviceIsNoVerdict) {
  for (const Words& words : {check_words(), Words{command_path(), "--help"}}) {
    const Finished run = run_into(opened("/dev/full"), words);
    EXPECT_TRUE(exits(run, 3));
    EXPECT_THAT(run.err, HasSubstr("standard output: No space left on device"));
  }
  const Finished saved = refrace({"bench", source("bench/tests/slowed.cpp"), "--rounds", "0",
                                  "--only", "clone_drop", "--save", "/dev/full"});
  EXPECT_TRUE(exits(saved, 3));
  EXPECT_THAT(saved.err, HasSubstr("/dev/full: No space left on device"));
}

TEST_F(FailedWrite, AClosedOutputIsNoVerdict) {
  const Finished run =
      run_into(opened("/dev/null"), check_words({"sh", "-c", R"(exec "$@" >&-)", "sh"}));
  EXPECT_TRUE(exits(run, 3));
  EXPECT_THAT(run.err, HasSubstr("standard output: Bad file descriptor"));
}

TEST_F(FailedWrite, ALimitOnFileSizeIsNamed) {
  ASSERT_TRUE(exits(run_into(opened("/dev/null"), check_words()), 0));
  for (const char* limit : {"--fsize=256", "--fsize=1048576"}) {
    const Finished run = run_into(opened(folder / "out.json"), check_words({"prlimit", limit}));
    EXPECT_TRUE(exits(run, 3));
    EXPECT_THAT(run.err, HasSubstr("File too large"));
  }
}

TEST_F(FailedWrite, AReaderThatLeavesChangesNoVerdictAndTheNightEnds) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe2(ends.data(), O_CLOEXEC), 0);
  close(ends[0]);
  const Descriptor unread(ends[1], "pipe");
  Process night(
      {.arguments = {command_path(), "nightly", source("tests/adapters/counted.cpp"), "--dir", "c",
                     "--no-bench", "--seed", "1", "--executions", "200", "--profile", "full"},
       .descriptors = {{STDOUT_FILENO, unread.number()}, {STDERR_FILENO, unread.number()}},
       .directory = folder});
  EXPECT_EQ(night.wait(), 0);
  EXPECT_THAT(read("c/summary.json"), HasSubstr("\"passed\": true"));
  EXPECT_TRUE(exits(refrace({"report", "c", "--out", "c"}), 0));
}

}  // namespace
}  // namespace refrace::test
