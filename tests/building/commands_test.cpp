// Building, as a user of the commands meets it.
#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class BuildCommands : public CommandTest {
 protected:
  // Its count is wrong by what error() returns.
  static std::string adapter(const std::string& with_error) {
    return "#include <refrace/target.hpp>\n" + with_error + R"(
      struct Node : refrace::Payload { using Payload::Payload; long owners = 1; };
      void add(Node* node) { __atomic_add_fetch(&node->owners, 1, __ATOMIC_SEQ_CST); }
      void remove(Node* node) {
        if (__atomic_sub_fetch(&node->owners, 1, __ATOMIC_SEQ_CST) == 0) delete node;
      }
      struct Adapter {
        using Strong = refrace::Handle<Node, add, remove>;
        static Strong make(refrace::Token token) { return Strong(new Node(token)); }
        static long use_count(const Strong& strong) {
          return __atomic_load_n(&strong->owners, __ATOMIC_SEQ_CST) + error();
        }
      };
      REFRACE_TARGET(Adapter, "t");
    )";
  }
};

TEST_F(BuildCommands, FindAndReplayUnderAnyName) {
  // With a line break in the worker's own path, a sanitizer's stack would have no source lines.
  const std::string one_line = kOddName.substr(0, kOddName.find('\n'));
  const Environment cache = {{"REFRACE_CACHE", folder / ("cache" + one_line)}};
  const std::string file = write(kOddName + "/t.cpp", adapter("extern \"C\" int error();"));
  const std::string library =
      write(kOddName + "/e.c", "#include <e.h>\nint error(void) { return ERROR; }\n");
  write(kOddName + "/late/e.h", "#define ERROR 0\n");
  const Words flags = {"--", library, "-I" + kOddName + "/early", "-I" + kOddName + "/late"};
  EXPECT_TRUE(exits(check(file, 200, flags, cache), 0));

  write(kOddName + "/early/e.h", "#define ERROR (*(volatile int*)__builtin_malloc(0))\n");
  const Finished found = check(file, 2000, flags, cache);
  EXPECT_TRUE(exits(found, 1));
  EXPECT_THAT(found.out, HasSubstr("e.c:2"));
  EXPECT_TRUE(exits(refrace({"replay", reproducer_of(found)}, cache), 1));
}

TEST_F(BuildCommands, AHeaderThatEachBuildWritesAnewIsNoEdit) {
  write("t.cpp", adapter("#include \"made.h\""));
  write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "t.cpp", "build":
    ["sh", "-c", "echo 'inline int error() { return 0; } //' $$ > made.h"]}}})");
  const Finished night =
      refrace({"nightly", "--no-bench", "--executions", "100", "--seed", "1", "--jobs", "1"});
  EXPECT_TRUE(exits(night, 0));
  EXPECT_THAT(night.out, testing::Not(HasSubstr("edited")));
}

TEST_F(BuildCommands, TwoFlagsInOneStringOfACatalogueAreRefused) {
  write("t.cpp", "");
  write("refrace.json",
        R"({"version": 1, "targets": {"t": {"adapter": "t.cpp", "flags": ["-I. -DFIXED"]}}})");
  EXPECT_TRUE(refuses(check("t", 1), "targets.t.flags: `-I. -DFIXED`"));
}

// For -dealloc, clang tells ThreadSanitizer to look away, since that cannot see a runtime's counts.
TEST_F(BuildCommands, ObjectiveCDeallocLinksInEachProfileAndIsChecked) {
  write("thing.m", R"(
    #include <stdlib.h>
    void __objc_exec_class(void* unused) {}
    static int deaths, racy;
    __attribute__((constructor)) static void choose(void) { racy = getenv("RACY") != 0; }
    __attribute__((objc_root_class)) @interface Thing @end
    @implementation Thing
    - (void)dealloc { if (racy) ++deaths; }
    @end
    void dealloc(void*, void*) __asm__("_i_Thing__dealloc");
    int error(void) { dealloc(0, 0); return deaths < 0; }
  )");
  write("t.cpp", adapter("extern \"C\" int error();"));
  for (const std::string profile : {"race", "memory", "full"}) {
    const char* script = R"("$0" -fobjc-runtime=gcc $("$1" flags --profile $2) -c thing.m)";
    ASSERT_TRUE(exits(run_process({.arguments = {"sh", "-c", script, toolchain::kCCompiler,
                                                 command_path(), profile},
                                   .directory = folder}),
                      0));
    EXPECT_TRUE(exits(check("t.cpp", 300, {"--profile", profile, "--", "thing.o"}), 0)) << profile;
  }
  EXPECT_TRUE(finds(check("t.cpp", 4000, {"--", "thing.o"}, {{"RACY", "1"}}), "data-race"));
}

}  // namespace
}  // namespace refrace::test
