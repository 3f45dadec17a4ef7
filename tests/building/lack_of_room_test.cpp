// A build that cannot write its files says so, and does not blame the target.
#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class LackOfRoom : public SmallBuild {
 protected:
  LackOfRoom() {
    write("large.cpp", "char large[2 << 20] = {1};\n");
    write("small.cpp", "extern \"C\" void refrace_bind_target() {}\n");
  }

  static Words check_after(Words before, const std::string& target) {
    before.insert(before.end(), {command_path(), "check", target});
    return before;
  }

  static void expect_no_verdict(const Words& command, const std::string& cause) {
    const Finished run = run_process({command});
    EXPECT_TRUE(exits(run, 3));
    EXPECT_THAT(run.err, HasSubstr(cause));
  }
};

TEST_F(LackOfRoom, ALimitOnFileSizeIsNoVerdict) {
  write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "large.cpp",
    "build": ["{cxx}", "-c", "large.cpp"]}}})");
  // These stop the list of what the compiler read, its object, the link, and a `build`.
  for (const auto& [limit, target] : {std::pair{"--fsize=1024", "large.cpp"},
                                      {"--fsize=1000000", "large.cpp"},
                                      {"--fsize=1000000", "small.cpp"},
                                      {"--fsize=1000000", "t"}}) {
    expect_no_verdict(check_after({"prlimit", limit}, target), "File too large");
  }
}

// On a small file system that only this test's own processes can see.
TEST_F(LackOfRoom, AFullDiskIsNoVerdict) {
  const Words on_small_disk = {"unshare", "--map-root-user",
                               "--mount", "sh",
                               "-c",      R"(mount -t tmpfs -o size=1m none cache && exec "$@")",
                               "sh"};
  fs::create_directory("cache");
  if (run_process({on_small_disk}).status != 0) GTEST_SKIP() << "no user namespaces here";
  for (const char* target : {"large.cpp", "small.cpp"}) {
    expect_no_verdict(check_after(on_small_disk, target), "No space left on device");
  }
}

TEST_F(LackOfRoom, ASourceThatSpeaksOfItIsStillAtFault) {
  write("main.c", "int n = puts(\"error: No space left on device\") // cause: File too large\n");
  EXPECT_THAT(refusal({}), HasSubstr("does not compile"));
}

}  // namespace
}  // namespace refrace::test
