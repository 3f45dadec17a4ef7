// The cache never gives a stale build, and builds nothing twice.
#include <fstream>

#include "fixture.hpp"

namespace refrace::test {
namespace {

class BuildCache : public SmallBuild {
 protected:
  BuildCache() { write("main.c", "#include \"v.h\"\nint main(void) { return VALUE; }\n"); }

  // The real compiler, and then `afterwards`.
  void wrap_compiler(const std::string& afterwards) {
    compiler = folder / write("cc", std::string("#!/bin/sh\n") + toolchain::kCCompiler +
                                        " \"$@\" || exit\n" + afterwards + "\n");
    fs::permissions(compiler, fs::perms::owner_all);
  }
};

TEST_F(BuildCache, NoticesAChangedHeaderFlagOrCompiler) {
  define("v.h", 1);
  wrap_compiler("# 1");
  const fs::path first = build({"-DA"});
  EXPECT_EQ(build({"-DA"}), first);
  EXPECT_NE(build({"-DB"}), first);

  // The same size and modification time, as after unpacking an archive.
  const auto written = fs::last_write_time("v.h");
  define("v.h", 2);
  fs::last_write_time("v.h", written);
  EXPECT_TRUE(is_outdated(first));
  const fs::path second = build({"-DA"});
  EXPECT_EQ(run(second), 2);
  EXPECT_FALSE(is_outdated(second));
  wrap_compiler("# 2");
  EXPECT_NE(build({"-DA"}), second);
}

TEST_F(BuildCache, NoticesAChangedPass) {
  define("v.h", 1);
  fs::copy_file(installed_pass(), "pass.so");
  const Words flags = {pass_flag(folder / "pass.so")};
  const fs::path first = build(flags);
  EXPECT_EQ(build(flags), first);
  fs::copy_file(installed_pass(), "pass.so", fs::copy_options::overwrite_existing);
  EXPECT_NE(build(flags), first);
}

TEST_F(BuildCache, NoticesAHeaderEarlierOnThePath) {
  const ScopedVariable general("CPATH", "cpath");
  const ScopedVariable of_c("C_INCLUDE_PATH", "c-path");
  const Words flags = {"-iquote", "quote", "-Ifirst/deep", "-isystem", "system", "-idirafterlast"};
  int number = 0;
  // None of these folders is there before its turn.
  for (const char* place : {"last", "c-path", "system", "cpath", "first/deep", "quote", "."}) {
    define(std::string(place) + "/v.h", ++number);
    EXPECT_EQ(value(flags), number) << place;
  }
  EXPECT_EQ(build(flags), build(flags));
}

TEST_F(BuildCache, NoticesAHeaderThatIsOnlyAskedFor) {
  write("v.h",
        "#define NAME <extra.h>\n#if __has_include(NAME)\n#define VALUE 2\n"
        "#else\n#define VALUE 1\n#endif\n");
  EXPECT_EQ(value({"-Imore"}), 1);
  write("more/extra.h", "");
  EXPECT_EQ(value({"-Imore"}), 2);
  fs::remove_all("more");
  EXPECT_EQ(value({"-Imore"}), 1);
}

TEST_F(BuildCache, NoticesANewForcedIncludeAndARedirectedLink) {
  write("v.h", "");
  define("late/forced.h", 1);
  const Words flags = {"-include", "forced.h", "-Iearly", "-Ilate"};
  EXPECT_EQ(value(flags), 1);
  define("two.h", 2);
  define("three.h", 3);
  fs::create_directory("early");
  for (const auto& [header, number] : {std::pair{"../two.h", 2}, {"../three.h", 3}}) {
    fs::remove("early/forced.h");
    fs::create_symlink(header, "early/forced.h");
    EXPECT_EQ(value(flags), number);
  }
}

TEST_F(BuildCache, NoticesALibraryEarlierOnThePath) {
  write("v.h", "int f(void);\n#define VALUE f()\n");
  write("f.c", "int f(void) { return N; }\n");
  for (const auto& [place, number] : {std::pair<std::string, int>{"late", 1}, {"early", 2}}) {
    fs::create_directory(place);
    compile({"-shared", "-DN=" + std::to_string(number), "f.c", "-o", place + "/libf.so"});
    EXPECT_EQ(value({"-Learly", "-Llate", "-lf"}), number);
  }
}

TEST_F(BuildCache, TellsFoldersApartWhereAPathIsRelative) {
  const ScopedVariable path("CPATH", ".");
  for (const int number : {1, 2}) {
    define(folder / std::to_string(number) / "v.h", number);
    fs::current_path(folder / std::to_string(number));
    EXPECT_EQ(value({}, folder / "main.c"), number);
  }
}

TEST_F(BuildCache, WorksUnderAnyName) {
  const ScopedVariable cache("REFRACE_CACHE", folder / ("cache" + kOddName));
  const std::string source = write(kOddName + "/" + kOddName + ".c", read("main.c"));
  for (const int number : {1, 2}) {
    define(kOddName + "/v.h", number);
    const fs::path program = build({}, source);
    EXPECT_EQ(run(program), number);
    EXPECT_EQ(build({}, source), program);
    EXPECT_TRUE(files_behind(program).contains(folder / kOddName / "v.h"));
  }
}

TEST_F(BuildCache, DoesNotTrustAFileThatWasEditedDuringItsCompile) {
  define("v.h", 1);
  define("next.h", 2);
  // With an old modification time, as an editor or rsync may leave.
  fs::last_write_time("next.h", fs::last_write_time("v.h") - std::chrono::hours(1));
  wrap_compiler("[ ! -e next.h ] || mv next.h v.h");
  EXPECT_EQ(value({}), 1);
  EXPECT_EQ(value({}), 2);
}

TEST_F(BuildCache, DoesNotTrustACompilerThatItCannotWatch) {
  define("v.h", 1);
  compiler = folder / write("cc", std::string("#!/bin/sh\nLD_PRELOAD= exec ") +
                                      toolchain::kCCompiler + " \"$@\"\n");
  fs::permissions(compiler, fs::perms::owner_all);
  EXPECT_EQ(value({}), 1);
  define("v.h", 2);
  EXPECT_EQ(value({}), 2);
}

TEST_F(BuildCache, WatchesGccToo) {
  const BuildStep step{{"g++", "-Iearly", "-Ilate", "-xc", "main.c"}, "program"};
  const auto built = [&] { return bring_up_to_date({step}, "compiling").paths.at(0); };
  define("late/v.h", 1);
  const fs::path first = built();
  EXPECT_EQ(built(), first);
  define("early/v.h", 2);
  EXPECT_EQ(run(built()), 2);
}

TEST_F(BuildCache, NoticesThatTheCompilerIsALinkToAnother) {
  write("v.h", "");
  compiler = folder / "cc";
  for (const std::string number : {"1", "2"}) {
    write(number, "#!/bin/sh\nexec " + std::string(toolchain::kCCompiler) + " -DVALUE=" + number +
                      " \"$@\"\n");
    fs::permissions(number, fs::perms::owner_all);
    fs::remove(compiler);
    fs::create_symlink(number, compiler);
    EXPECT_EQ(value({}), std::stoi(number));
  }
}

// By itself, ccache does not notice a header earlier on the path.
TEST_F(BuildCache, IsNotMisledByCcache) {
  const fs::path ccache = find_program("ccache");
  if (ccache.empty()) GTEST_SKIP() << "ccache is not installed";
  const ScopedVariable its_cache("CCACHE_DIR", folder / "ccache");
  const ScopedVariable new_files_too("CCACHE_SLOPPINESS", "include_file_ctime,include_file_mtime");
  const ScopedVariable real_compiler("CCACHE_COMPILER", toolchain::kCCompiler);
  compiler = folder / "clang";
  fs::create_symlink(ccache, compiler);
  const Words flags = {"-Iearly", "-Ilate"};
  define("late/v.h", 1);
  fs::create_directory("early");
  const fs::path first = build(flags);
  EXPECT_EQ(build(flags), first);
  define("early/v.h", 2);
  EXPECT_EQ(value(flags), 2);
}

TEST_F(BuildCache, DoesNotTrustWhatAPowerCutHasShortened) {
  define("v.h", 1);
  fs::resize_file(build({}), 0);
  const fs::path second = build({});
  ASSERT_GT(fs::file_size(second), 0);
  const fs::path stamp = second.parent_path() / "inputs";
  fs::resize_file(stamp, fs::file_size(stamp) / 2);
  EXPECT_NE(build({}), second);
}

TEST_F(BuildCache, RunsABuildCommandAgainAfterAnotherHasTakenItsPlace) {
  write("input", "");
  for (const std::string number : {"1", "2", "1"}) {
    write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "main.c",
      "inputs": ["input"], "build": ["sh", "-c", "echo '#define VALUE )" +
                              number + R"(' > v.h"]}}})");
    EXPECT_EQ(value({}, "t"), std::stoi(number));
  }
}

TEST_F(BuildCache, RunsABuildCommandWhenAnInputAppearsBehindALink) {
  const ScopedVariable cache("REFRACE_CACHE", folder / ("cache" + kOddName));
  write("Makefile", "all:\n\tcat inputs/linked/*.h > $(OUT)/v.h\n");
  write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "main.c",
    "build": ["make", "OUT={out}"], "inputs": ["inputs"], "flags": ["-I{out}", "-w"]}}})");
  define("elsewhere/a.h", 1);
  fs::create_directory("inputs");
  fs::create_directory_symlink("../elsewhere", "inputs/linked");
  fs::create_directory_symlink("../inputs", "elsewhere/loop");
  const fs::path first = build({}, "t");
  EXPECT_EQ(build({}, "t"), first);
  std::ofstream("elsewhere/a.h") << "#define VALUE 2\n";
  EXPECT_EQ(value({}, "t"), 2);
}

}  // namespace
}  // namespace refrace::test
