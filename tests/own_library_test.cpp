// A library of several files, built by refrace or by its own Makefile: examples/c_library.
#include "tests/support.hpp"
#include "toolchain.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class OwnLibrary : public CommandTest {
 protected:
  OwnLibrary() { fs::copy(source("examples/c_library"), folder, fs::copy_options::recursive); }

  void replace(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read(file);
    write(file, text.replace(text.find(from), from.size(), to));
  }
  void plant_race() const { replace("src/count.c", "__ATOMIC_ACQ_REL", "__ATOMIC_RELEASE"); }
  Finished run(const Words& command) const {
    return run_process({.arguments = command, .directory = folder});
  }
};

TEST_F(OwnLibrary, IsCheckedThroughItsMakefileAndRebuiltWhenItChanges) {
  for (const char* target : {"blob-static", "blob-shared"}) {
    EXPECT_TRUE(exits(check(target, 400), 0)) << target;
  }
  plant_race();
  for (const char* target : {"blob-static", "blob-shared"}) {
    const Finished found = check(target, 4000, {"--profile", "race"});
    EXPECT_TRUE(finds(found, "data-race")) << target;
    EXPECT_THAT(found.out, HasSubstr("count.c:"));
  }
  EXPECT_TRUE(refuses(
      check("adapter.cpp", 10, {"--profile", "memory", "--", "-Iinclude", "build/race/libblob.a"}),
      "built for the other profile"));
}

TEST_F(OwnLibrary, GetsNoVerdictUnlessInstrumented) {
  for (const std::string counting : {"ATOMIC", "MUTEX"}) {
    const std::string define = "CPPFLAGS=-DBLOB_USE_" + counting;
    ASSERT_TRUE(exits(run({"make", std::string("CC=") + toolchain::kCCompiler, "CFLAGS=-O1 -g",
                           define, "OUT=" + counting}),
                      0));
    for (const char* library : {"/libblob.a", "/libblob.so"}) {
      const Finished unseen = check("adapter.cpp", 600, {"--", "-Iinclude", counting + library});
      EXPECT_TRUE(exits(unseen, 3)) << counting << library;
      EXPECT_THAT(unseen.err, HasSubstr("was not instrumented"));
    }
  }
  const Environment mutex = {{"CPPFLAGS", "-DBLOB_USE_MUTEX"}};
  EXPECT_TRUE(exits(check("blob-static", 400, {"--profile", "race"}, mutex), 0));
  EXPECT_TRUE(exits(check("blob-shared", 400, {"--profile", "race"}, mutex), 0));

  replace("adapter.cpp", "struct Blob {", "struct Blob { static constexpr bool prebuilt = true;");
  const Finished marked = check("adapter.cpp", 400, {"--", "-Iinclude", "ATOMIC/libblob.so"});
  EXPECT_TRUE(exits(marked, 0));
  EXPECT_THAT(marked.out, HasSubstr("race detection is off"));
}

TEST_F(OwnLibrary, ReproducerReplaysFromAnotherCheckoutAndInGdb) {
  plant_race();
  const Finished found = check("blob", 4000, {"--profile", "race"});
  ASSERT_TRUE(finds(found, "data-race"));
  fs::create_directory(folder / "autre dépôt");
  for (const char* name : {"refrace.json", "adapter.cpp", "include", "src", "refrace-out"}) {
    fs::rename(folder / name, folder / "autre dépôt" / name);
  }
  const std::string moved = "autre dépôt/" + reproducer_of(found);
  EXPECT_TRUE(finds(refrace({"replay", moved}), "data-race"));

  if (run({"sh", "-c", "command -v gdb"}).status != 0) GTEST_SKIP() << "gdb is not installed";
  const Finished debugged = refrace({"replay", moved, "--gdb"});
  EXPECT_THAT(debugged.out, testing::ContainsRegex("Breakpoint 1.*blob_unref \\(blob="))
      << debugged.err;
}

TEST_F(OwnLibrary, AcceptedFindingIsShownAndSearchedPast) {
  plant_race();
  const Finished found = check("blob", 4000, {"--profile", "race"});
  const std::size_t start = found.err.find("  data-race ");
  ASSERT_NE(start, std::string::npos) << found.err;
  const std::string line = found.err.substr(start, found.err.find("REASON", start) - start);

  // The line that the report gives matches the finding that it reports.
  write("known", "\xef\xbb\xbfrefrace-accept 1\r\n" + line + "benign, says Ann\r\n");
  const Finished once = check("blob", 4000, {"--profile", "race", "--accept", "known"});
  EXPECT_THAT(once.out + once.err, HasSubstr("benign, says Ann"));

  write("known", "refrace-accept 1\ndata-race * -- benign\nleak * -- unseen\n");
  const Finished past = check("blob", 60, {"--profile", "race", "--accept", "known"});
  EXPECT_TRUE(exits(past, 0));
  EXPECT_THAT(past.out, HasSubstr("nothing new found"));
  EXPECT_THAT(past.out, HasSubstr("60 race"));
  EXPECT_THAT(past.out, HasSubstr("known:3: this run met no such finding"));

  write("known", "refrace-accept 1\ndata-race other.c:* -- another place\n");
  EXPECT_TRUE(finds(check("blob", 4000, {"--profile", "race", "--accept", "known"}), "data-race"));
}

TEST_F(OwnLibrary, BadAcceptListsAreRefused) {
  for (const auto& [text, cause] :
       Environment{{"refrace-accept 2\n", "known:1: expected `refrace-accept 1`"},
                   {"refrace-accept 1\n\nleak *\n", "known:3: say why"},
                   {"refrace-accept 1\nleak * -- REASON\n", "known:2: say why"},
                   {"refrace-accept 1\ndatarace * -- why\n", "did you mean `data-race`"}}) {
    EXPECT_TRUE(refuses(check("blob", 1, {"--accept", write("known", text)}), cause));
  }
}

TEST_F(OwnLibrary, BadCataloguesAreRefused) {
  const auto with = [](const std::string& keys) {
    return R"({"version": 1, "targets": {"t": {"adapter": "adapter.cpp", )" + keys + "}}}";
  };
  for (
      const auto& [text, cause] : Environment{
          {"{\n\"version\": 1,,", "line 2"},
          {"[]", "expected an object"},
          {"\xff\xfe{", "UTF-16"},
          {R"({"targets": {}})", "`version` is missing"},
          {R"({"version": 2})", "reads version 1"},
          {"\xef\xbb\xbf" + with(R"("flag": [])"), "targets.t: unknown key `flag`; did you mean"},
          {with(R"("adapter": "b.cpp")"), "`adapter` is given twice"},
          {with(R"("build": "make all")"), "targets.t.build: expected a list"},
          {with(R"("flags": [3])"), "targets.t.flags[0]: expected a string"},
          {with(R"("build": ["no-such-tool"])"), "cannot run `no-such-tool`"},
          {with(R"("build": ["make", "P={profile}"])"), "same files for both"},
          {with(
               R"("build": ["sh", "-c", "echo $WORD; exit 4"], "environment": {"WORD": "{profile}"})"),
           "status 4:\nmemory"}}) {
    write("refrace.json", text);
    EXPECT_TRUE(refuses(check("t", 1), cause)) << text;
  }
}

TEST_F(OwnLibrary, BuildWithInputsRunsOnlyWhenOneChanges) {
  write("refrace.json", R"({"version": 1, "targets": {"t": {
    "adapter": "adapter.cpp", "inputs": ["src"], "flags": ["-Iinclude", "{out}/libblob.a"],
    "build": [["make", "CC={cc}", "PROFILE={profile}", "OUT={out}"], ["sh", "-c", "echo >> runs"]]}}})");
  const auto runs = [&] {
    EXPECT_TRUE(exits(check("t", 20, {"--profile", "memory"}, {{"REFRACE_CACHE", "cache"}}), 0));
    return read("runs").size();
  };
  EXPECT_EQ(runs(), 1);
  EXPECT_EQ(runs(), 1);
  write("src/count.h", read("src/count.h") + "\n");
  EXPECT_EQ(runs(), 2);
}

TEST_F(OwnLibrary, AToolThatIsBuiltWithItsFlagsRunsWithoutRefrace) {
  write("tool.c", "int n; int main(void) { return __sync_add_and_fetch(&n, 7); }\n");
  for (const char* profile : {"full", "race"}) {
    const char* script = R"("$0" tool.c $("$1" flags --profile $2 --compile --link) && ./a.out)";
    EXPECT_TRUE(
        exits(run({"sh", "-c", script, toolchain::kCCompiler, command_path(), profile}), 7));
  }
}

TEST_F(OwnLibrary, FlagsNeedAProfileAndNoQuotes) {
  EXPECT_TRUE(refuses(refrace({"flags", "--compile"}), "--profile race"));
  const Finished flags = refrace({"flags", "--profile", "memory", "--compile"});
  EXPECT_THAT(flags.out, HasSubstr("-fsanitize=address"));
  EXPECT_THAT(flags.out, HasSubstr("-fpass-plugin="));
  EXPECT_EQ(refrace({"flags", "--profile", "full", "--compile"}).out, flags.out);
  EXPECT_THAT(flags.out, Not(testing::ContainsRegex("[()'\"$*;]")));
}

}  // namespace
}  // namespace refrace::test
