// The old side of --against-rev is never the working tree.
#include "fixture.hpp"

namespace refrace::test {
namespace {

class OldSide : public RevisionTest {
 protected:
  OldSide() {
    write("fuzz/adapter.cpp", "#include <pointer.hpp>\n");
    commit(".");
  }

  Finished compare(const Words& flags, const Environment& environment = {}) const {
    Words words = {"bench",  "fuzz/adapter.cpp", "--against-rev", "HEAD",
                   "--only", "clone_drop",       "--rounds",      "0",
                   "--"};
    words.insert(words.end(), flags.begin(), flags.end());
    return refrace(words, environment);
  }
};

TEST_F(OldSide, IsRewoundInAGitHook) {
  slow_down();
  EXPECT_TRUE(exits(compare({"-Imy lib"}, {{"GIT_DIR", folder / ".git"}}), 1));
}

TEST_F(OldSide, IsRewoundWhereTheEnvironmentNamesItsHeaders) {
  slow_down();
  EXPECT_TRUE(exits(compare({}, {{"CPATH", "my lib"}}), 1));
}

TEST_F(OldSide, IsRefusedIfItReadsAFileThatHasChanged) {
  write("fuzz/adapter.cpp", "#include POINTER\n");
  commit(".");
  const Words flags = {"-DPOINTER=\"" + (folder / "my lib/pointer.hpp").string() + "\""};
  EXPECT_TRUE(exits(compare(flags), 0));
  slow_down();
  EXPECT_TRUE(refuses(compare(flags), "read my lib/pointer.hpp from the working tree"));
}

}  // namespace
}  // namespace refrace::test
