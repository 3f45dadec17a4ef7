// Reports with libc++ and under ThreadSanitizer, and the debugger.
#include "tests/reports/blamed.hpp"

namespace refrace::test {
namespace {

using Elsewhere = BlamedTest;

TEST_F(Elsewhere, LibcxxIsLookedThrough) {
  expect_only_the_users_lines({"--", "-stdlib=libc++", "-O0"});
}

TEST_F(Elsewhere, TheRaceProfileNamesALeaksAllocation) {
  for (const auto& [mode, line] : {std::pair("leak-object", "make"), {"leak-block", "lose"}}) {
    EXPECT_THAT(replay(mode, "setup:\n a = make\n b = clone a\n", {"--profile", "race"}).out,
                testing::HasSubstr("  allocated\n    " + place(line) + " "));
  }
}

class Debugger : public BlamedTest {
 protected:
  // gdb prints the frame that it has selected, and then meets the end of its input.
  std::string selected_frame(const std::string& mode, const std::string& program) const {
    const std::string out = replay(mode, program, {"--gdb"}).out;
    const std::size_t last = out.rfind("\n\n#");
    return last == std::string::npos ? "none in " + out : out.substr(last);
  }
};

TEST_F(Debugger, StopsInATestAtItsOwnLine) {
  const std::string test = write("own.c", R"(#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static void* work(void* unused) {
  assert(getenv("HANGS"));
  pthread_mutex_lock(&mutex);
  return unused;
}
int main(void) {
  pthread_t thread;
  pthread_mutex_lock(&mutex);
  pthread_create(&thread, NULL, work, NULL);
  return pthread_join(thread, NULL);
})");
  const auto selected = [&](const Environment& environment) {
    const Finished found = refrace({"test", test, "--executions", "10"}, environment);
    const std::string out = refrace({"replay", reproducer_of(found), "--gdb"}, environment).out;
    return out.substr(std::min(out.size(), out.rfind("\n\n#")));
  };
  EXPECT_THAT(selected({}), testing::HasSubstr("own.c:6\n"));
  EXPECT_THAT(selected({{"HANGS", "1"}}), testing::HasSubstr("own.c:7\n"));
}

TEST_F(Debugger, StopsAtTheFailingLineOfEachKind) {
  for (const BlamedBug& bug : kBlamedBugs) {
    EXPECT_THAT(selected_frame(bug.mode, bug.program), testing::HasSubstr(place(bug.line) + "\n"))
        << bug.mode;
  }
}

TEST_F(Debugger, FindsTheUsersFrameWhereTheReportHasNoLine) {
  EXPECT_THAT(selected_frame("constant", kOneCopy), testing::HasSubstr("tests/adapters/"));
}

}  // namespace
}  // namespace refrace::test
