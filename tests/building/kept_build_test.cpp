// A build stays as it was for the process that was given it, and goes when nobody needs it.
#include <sys/wait.h>
#include <unistd.h>

#include "cli/targets/kept_libraries.hpp"
#include "fixture.hpp"

namespace refrace::test {
namespace {

class KeptBuild : public SmallBuild {
 protected:
  // As another refrace would, which has ended when this returns.
  void in_another_process(const std::function<void()>& work) const {
    const pid_t child = fork();
    if (child == 0) {
      work();
      _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_EQ(status, 0);
  }

  std::ptrdiff_t programs_in_cache() const {
    return std::ranges::count(fs::recursive_directory_iterator("cache"), "worker",
                              [](const auto& entry) { return entry.path().filename(); });
  }
};

TEST_F(KeptBuild, OutlastsLaterBuildsAndTheAgeOfItsEntry) {
  const Words flags = {"-include", "v.h"};
  define("v.h", 1);
  const fs::path first = build(flags);
  for (const auto& entry : fs::directory_iterator("cache")) {
    fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::days(40));
  }
  EXPECT_EQ(value({"-DVALUE=3"}), 3);
  define("v.h", 2);
  EXPECT_EQ(value(flags), 2);
  EXPECT_EQ(run(first), 1);
  EXPECT_TRUE(files_behind(first).contains(folder / "v.h"));
}

TEST_F(KeptBuild, GoesOnceItIsReplacedOrOldAndNobodyHoldsIt) {
  for (const int number : {1, 2, 3}) {
    define("v.h", number);
    in_another_process([&] { build({"-include", "v.h"}); });
    EXPECT_EQ(programs_in_cache(), 1);
  }
  for (const auto& entry : fs::directory_iterator("cache")) {
    fs::last_write_time(entry, fs::file_time_type::clock::now() - std::chrono::days(40));
  }
  EXPECT_EQ(value({"-DVALUE=4"}), 4);
  EXPECT_EQ(programs_in_cache(), 1);
}

TEST_F(KeptBuild, HasItsSharedLibrariesAndTheirs) {
  const ScopedVariable cache("REFRACE_CACHE", folder / ("cache" + kOddName));
  write("main.c", "int f(void), g(void);\nint main(void) { return f() + g(); }\n");
  write("f.c", "int inner(void);\nint f(void) { return N + inner(); }\n");
  write("g.c", "int g(void) { return 4 * N; }\n");
  write("inner.c", "int inner(void) { return 16 * N; }\n");
  const fs::path place = kOddName;
  fs::create_directories(place / "private");
  const auto make = [&](const std::string& define) {
    compile({"-shared", define, "inner.c", "-o", place / "private/libinner.so"});
    // With no soname.
    compile({"-shared", define, "f.c", "-L", place / "private", "-linner",
             "-Wl,-rpath,$ORIGIN/private", "-o", place / "libf.so"});
    compile({"-shared", define, "g.c", "-Wl,-soname,libg.so", "-o", place / "libg.so"});
  };
  const Words flags = {place / "libf.so", "-L", place, "-lg"};
  make("-DN=1");
  const fs::path first = build(flags);
  EXPECT_EQ(build(flags), first);
  make("-DN=2");
  EXPECT_EQ(value(flags), 42);
  fs::remove_all(place);
  EXPECT_EQ(run(first), 21);
}

// The linker never reads a library's own libraries.
TEST_F(KeptBuild, IsReplacedWhenTheLoaderWouldChooseAnotherLibrary) {
  write("main.c", "int f(void);\nint main(void) { return f(); }\n");
  write("f.c", "int inner(void);\nint f(void) { return inner(); }\n");
  write("inner.c", "int inner(void) { return N; }\n");
  for (const std::string number : {"1", "2", "3"}) {
    compile({"-shared", "-DN=" + number, "inner.c", "-Wl,-soname,libinner.so", "-o", number});
  }
  compile({"-shared", "f.c", "1", "-Wl,-rpath,$ORIGIN/early:$ORIGIN/late", "-o", "libf.so"});
  for (const auto& [place, number] :
       {std::pair<fs::path, int>{"late", 1}, {"late", 2}, {"early", 3}}) {
    fs::create_directory(place);
    fs::remove(place / "libinner.so");
    fs::create_symlink(folder / std::to_string(number), place / "libinner.so");
    EXPECT_EQ(value({"libf.so"}), number);
  }
  EXPECT_EQ(build({"libf.so"}), build({"libf.so"}));
}

TEST_F(KeptBuild, LeavesALibraryThatLoadsOthersWhereItIs) {
  write("f.c",
        "#include <dlfcn.h>\nint f(void) { return dlopen(\"$ORIGIN/plugin\", RTLD_NOW) != 0; }\n");
  compile({"-shared", "f.c", "-o", "libf.so"});
  fs::copy_file("libf.so", "plugin");
  write("main.c", "int f(void);\nint main(void) { return f(); }\n");
  EXPECT_EQ(value({"libf.so"}), 1);
}

TEST_F(KeptBuild, HasItsObjectsForTheDriverToRead) {
  write("f.c", "int f;\n");
  compile({"-c", "f.c"});
  const std::string bytes = read("f.o");
  const fs::path program = build({"-DVALUE=0", "f.o"});
  fs::remove("f.o");
  const std::set<fs::path> files = linked_files(program);
  const auto copy = std::ranges::find(files, "f.o", &fs::path::filename);
  ASSERT_NE(copy, files.end());
  EXPECT_EQ(read_file(*copy), bytes);
}

}  // namespace
}  // namespace refrace::test
