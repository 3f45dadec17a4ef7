// Code that refrace sees only in part gets no false alarm, and no verdict that claims too much.
#include "tests/support.hpp"
#include "toolchain.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Sight : public CommandTest {
 protected:
  std::string library(const std::string& name, Words flags) const {
    flags.insert(flags.begin(), {toolchain::kCCompiler, "-O1", "-fPIC", "-o", name,
                                 source("tests/adapters/unseen_library.c")});
    EXPECT_TRUE(exits(run_process({.arguments = flags, .directory = folder}), 0));
    return "./" + name;
  }

  Finished run(const Environment& environment, Words more = {}) const {
    more.insert(more.begin(), {"--without", "clone_many"});
    return check(source("tests/adapters/sight.cpp"), 3000, more, environment);
  }

  std::string clean(const Environment& environment, const Words& more = {}) const {
    const Finished finished = run(environment, more);
    EXPECT_TRUE(exits(finished, 0));
    return unwrapped(finished);
  }
};

TEST_F(Sight, ALibraryWithAtomicsTurnsTheRaceCheckOffOnlyWhereItIsEntered) {
  for (const std::string& file :
       {library("libunseen.so", {"-shared"}), library("unseen.o", {"-c"})}) {
    const std::string summary = clean({{"MODE", "library-lock"}}, {"--", file});
    EXPECT_THAT(summary, HasSubstr(file.substr(2) + " is not instrumented and has atomic"));
    EXPECT_THAT(summary, HasSubstr("executions entered unseen code"));
    EXPECT_THAT(summary, HasSubstr("refrace flags"));
    EXPECT_THAT(clean({}, {"--", file}), Not(HasSubstr("unseen")));
    EXPECT_TRUE(finds(run({{"RACE", "1"}}, {"--", file}), "data-race"));
  }
}

TEST_F(Sight, ALibraryWithoutAtomicsIsNamedAndHidesNoRace) {
  const Words linked = {"--", library("libplain.so", {"-shared", "-DPLAIN"})};
  EXPECT_THAT(clean({{"MODE", "library-call"}}, linked),
              HasSubstr("libplain.so is not instrumented, so its own accesses were not checked"));
  EXPECT_TRUE(finds(run({{"MODE", "library-call"}, {"RACE", "1"}}, linked), "data-race"));
}

TEST_F(Sight, ASpinInsideALibraryIsNoVerdict) {
  const Finished spun =
      run({{"MODE", "library-spin"}}, {"--", library("libunseen.so", {"-shared"})});
  EXPECT_TRUE(exits(spun, 3));
  EXPECT_THAT(spun.err, HasSubstr("a thread ran libunseen.so"));
}

TEST_F(Sight, AnObjectWithTheStockPassKeepsTheRaceProfile) {
  const std::string object =
      library("stock.o", {"-c", "-fsanitize=thread", "-mllvm=-tsan-instrument-memory-accesses=0",
                          "-mllvm=-tsan-instrument-func-entry-exit=0"});
  const std::string summary = clean({{"MODE", "library-lock"}}, {"--", object});
  EXPECT_THAT(summary, HasSubstr("(1,500 full, 1,500 race)"));
  EXPECT_THAT(summary, HasSubstr("stock.o was built with ThreadSanitizer's pass"));
  EXPECT_THAT(summary, Not(HasSubstr("entered unseen code")));
}

#ifdef __x86_64__
TEST_F(Sight, AssemblyIsNamedByItsLine) {
  EXPECT_THAT(
      clean({{"MODE", "unread"}}),
      testing::ContainsRegex("cannot read the assembly at sight.cpp:[0-9]+, so .* no race check"));
  EXPECT_THAT(clean({{"MODE", "assembly"}}),
              testing::ContainsRegex("holds only for x86.* at sight.cpp:[0-9]+"));
  EXPECT_THAT(clean({}), Not(HasSubstr("x86")));
}
#endif

TEST_F(Sight, AWaitOnAPlainFlagIsARaceAndNoHang) {
  EXPECT_TRUE(finds(run({{"MODE", "plain-flag"}}), "data-race"));
  clean({{"MODE", "plain-flag"}}, {"--profile", "memory"});
}

TEST_F(Sight, ALargeAtomicInFreedMemory) {
  EXPECT_TRUE(finds(run({{"MODE", "large-after-release"}}), "use-after-free"));
}

TEST_F(Sight, AReadOfThePayloadCountsThoughNothingUsesIt) {
  EXPECT_TRUE(finds(run({{"MODE", "payload-after-release"}}), "use-after-free"));
}

TEST_F(Sight, OurCheckSettlesARaceThatOnlyThreadSanitizerReports) {
  EXPECT_THAT(clean({{"MODE", "late-fence"}}), Not(HasSubstr("ThreadSanitizer")));
  EXPECT_THAT(clean({{"MODE", "late-fence"}}, {"--profile", "race"}),
              HasSubstr("our own check shows to be ordered"));
  EXPECT_TRUE(finds(run({{"RACE", "1"}}, {"--profile", "race"}), "data-race"));
}

TEST_F(Sight, ARaceInsideLibcIsForThreadSanitizerAlone) {
  EXPECT_THAT(clean({{"MODE", "libc"}}), HasSubstr("no races inside the C and C++ libraries"));
  EXPECT_TRUE(finds(run({{"MODE", "libc"}}, {"--profile", "race"}), "data-race"));
}

}  // namespace
}  // namespace refrace::test
