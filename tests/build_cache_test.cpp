#include "cli/targets/build_cache.hpp"

#include <cstdlib>

#include "tests/support.hpp"
#include "toolchain.hpp"

namespace refrace::test {
namespace {

class BuildCache : public CommandTest {
 protected:
  // A real compiler, behind a script that counts its runs.
  void install_compiler(const std::string& version) const {
    write("cc", "#!/bin/sh\n# " + version + "\necho >> \"$0.runs\"\nexec " + toolchain::kCCompiler +
                    " \"$@\"\n");
    fs::permissions(folder / "cc", fs::perms::owner_all);
  }

  std::size_t runs_after_building(const std::string& flag) const {
    const BuildStep step{{folder / "cc", flag, "-c", folder / "a.c"}, "a.o", {"-MD", "-MF", ""}};
    EXPECT_EQ(bring_up_to_date({step}, "compiling"), std::nullopt);
    return read("cc.runs").size();
  }
};

TEST_F(BuildCache, NoticesAChangedHeaderFlagOrCompiler) {
  setenv("REFRACE_CACHE", (folder / "cache").c_str(), 1);
  write("a.c", "#include \"my header#1.h\"\n");
  write("my header#1.h", "int a;\n");
  install_compiler("1");
  EXPECT_EQ(runs_after_building("-DA"), 1);
  EXPECT_EQ(runs_after_building("-DA"), 1);

  // The same size and modification time, as after unpacking an archive.
  const auto written = fs::last_write_time(folder / "my header#1.h");
  fs::last_write_time(folder / write("my header#1.h", "int b;\n"), written);
  EXPECT_EQ(runs_after_building("-DA"), 2);
  EXPECT_EQ(runs_after_building("-DB"), 3);
  install_compiler("2");
  EXPECT_EQ(runs_after_building("-DB"), 4);
  EXPECT_EQ(runs_after_building("-DB"), 4);
}

TEST_F(BuildCache, NoticesAChangedPass) {
  setenv("REFRACE_CACHE", (folder / "cache").c_str(), 1);
  write("a.c", "int a;\n");
  install_compiler("1");
  const fs::path built = fs::path(command_path()).parent_path() / "../lib/refrace/pass.so";
  fs::copy_file(built, folder / "pass.so");
  const std::string flag = pass_flag(folder / "pass.so");
  EXPECT_EQ(runs_after_building(flag), 1);
  EXPECT_EQ(runs_after_building(flag), 1);
  fs::copy_file(built, folder / "pass.so", fs::copy_options::overwrite_existing);
  EXPECT_EQ(runs_after_building(flag), 2);
}

}  // namespace
}  // namespace refrace::test
