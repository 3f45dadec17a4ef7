// Bad usage and bad input exit 2, and name the cause.
#include "tests/support.hpp"
#include "toolchain.hpp"

namespace refrace::test {
namespace {

using Usage = CommandTest;
using testing::HasSubstr;

TEST_F(Usage, BadCommandsAndFlags) {
  write("file", "");
  const std::vector<std::pair<Words, std::string>> cases = {
      {{}, "subcommand"},
      {{"chek"}, "did you mean `check`?"},
      {{"check"}, "TARGET is required"},
      {{"check", "std-shared-ptr", "--tiem", "3"}, "did you mean `--time`?"},
      {{"check", "std-shared-ptr", "--time", "soon"}, "--time: `soon` is not a time"},
      {{"check", "std-shared-ptr", "--time", "0"}, "--time"},
      {{"check", "std-shared-ptr", "--jobs", "0"}, "--jobs"},
      {{"check", "std-shared-ptr", "--seed", "1.5"}, "--seed"},
      {{"check", "std-shared-ptr", "--executions", "99999999999999999999"}, "--executions"},
      {{"check", "std-shared-ptr", "--profile", "fast"}, "--profile"},
      {{"check", "std-shared-ptr", "--without", "upgrde"}, "did you mean `upgrade`?"},
      {{"check", "std-shared-ptr", "--out", "file/under"}, "is not a folder"},
      {{"check", "std-shared-ptr", "--programs", "none.ops"}, "cannot read none.ops"},
      {{"check", "std-shared-ptr", "--", "none.c"}, "none.c"},
      {{"check", "std-shard-ptr"}, "did you mean `std-shared-ptr`?"},
      {{"check", "none.cpp"}, "there is no adapter at none.cpp"},
      {{"replay", "."}, "Is a directory"},
      {{"replay", "/dev/zero"}, "larger than 256 KiB"},
  };
  for (const auto& [arguments, cause] : cases) {
    const Finished run = refrace(arguments);
    EXPECT_TRUE(refuses(run, cause));
    EXPECT_EQ(run.out, "");
  }
}

TEST_F(Usage, AMalformedProgramNamesFileLineAndCause) {
  write("bad.ops", "refrace 1\ntarget std-shared-ptr\n\nthread 1:\n  a = mkae\n");
  EXPECT_TRUE(refuses(refrace({"replay", "bad.ops"}),
                      "bad.ops:5: unknown operation `mkae`; did you mean `make`?"));
}

TEST_F(Usage, AProgramThatTheTargetCannotRun) {
  write("slot.ops", "refrace 1\ntarget std-shared-ptr\nthread 1:\n  a = load s\n");
  EXPECT_TRUE(refuses(refrace({"replay", "slot.ops"}), "lacks what `a = load s` needs"));
}

TEST_F(Usage, AnAdapterThatDoesNotCompileOrLink) {
  EXPECT_TRUE(refuses(check(write("a.cpp", "int x = undeclared;\n"), 1),
                      "undeclared identifier 'undeclared'"));
  EXPECT_TRUE(refuses(check(write("b.cpp", "int x;\n"), 1), "REFRACE_TARGET"));
}

TEST_F(Usage, TargetsListsTheBuiltInOnes) {
  const Finished run = refrace({"targets"});
  EXPECT_TRUE(exits(run, 0));
  for (const char* name :
       {"runtime-lockfree", "runtime-spinlock", "std-shared-ptr", "std-atomic-shared-ptr"}) {
    EXPECT_THAT(run.out, HasSubstr(name));
  }
}

TEST_F(Usage, TheAdapterHeaderCompilesAsPlainCxx17WithBothCompilers) {
  for (const char* compiler : {"g++", toolchain::kCompiler}) {
    for (const char* binding : {"-UREFRACE_BENCH", "-DREFRACE_BENCH"}) {
      EXPECT_TRUE(
          exits(run_process({{compiler, binding, "-std=c++17", "-fno-exceptions", "-fno-rtti",
                              "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
                              "-I" + source("harness/api"), source("tests/adapters/counted.cpp")}}),
                0))
          << compiler << " " << binding;
    }
  }
}

}  // namespace
}  // namespace refrace::test
