// Arguments for the compiler mean what they mean to clang.
#include "cli/targets/joined_flags.hpp"
#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using CompilerArguments = SmallBuild;

TEST_F(CompilerArguments, AValueIsNeverTakenForAFile) {
  write("value.c", "");
  for (const Words& option : std::vector<Words>{{"--param", "ssp-buffer-size=4"},
                                                {"-Xpreprocessor", "absent.c"},
                                                {"-Xclang", "-lm"},
                                                {"-mllvm", "value.c"},
                                                {"-target", "x86_64-linux-gnu"},
                                                {"-MT", "value.c"},
                                                {"-iwithprefix", "value.c"},
                                                {"-Xarch_host", "-Ivalue.c"},
                                                {"-sectalign", "a", "b", "value.c"},
                                                {"-fPIC"}}) {
    Words flags = option;
    flags.emplace_back("main.c");
    const SortedArguments sorted = sort_arguments({with_absolute_paths(flags, ".")});
    EXPECT_EQ(sorted.common, option);
    ASSERT_EQ(sorted.sources.size(), 1) << option[0];
    EXPECT_EQ(sorted.sources[0].path, folder / "main.c");
  }
}

TEST_F(CompilerArguments, PathsAreMadeAbsoluteAndRelativeAgain) {
  write("f", "");
  write("x.a", "");
  // A % stands for the folder.
  const Words pattern = {"-imacros",
                         "%/f",
                         "--include=%/f",
                         "-include",
                         "cstdint",
                         "-include-pch",
                         "%/f",
                         "-isysroot",
                         "%/d",
                         "--sysroot",
                         "%/d",
                         "--sysroot=%/d",
                         "-idirafter%/d",
                         "-isystem-after",
                         "%/d",
                         "-iprefix",
                         "%/d/",
                         "-B%/d/x-",
                         "-I=/d",
                         "-MF",
                         "%/f",
                         "-fsanitize-ignorelist=%/f",
                         "-Xpreprocessor",
                         "-imacros",
                         "-Xpreprocessor",
                         "%/f",
                         "-Xclang",
                         "-I%/d",
                         "-Wp,-DA,-include,%/f",
                         "-Xlinker",
                         "-rpath",
                         "-Xlinker",
                         "%/d",
                         "-Wl,--whole-archive,%/x.a,-z,f,-rpath,$ORIGIN",
                         "-Wl,--version-script=%/f",
                         "-DP=./f"};
  const auto in = [&](const std::string& place) {
    Words words = pattern;
    for (std::string& word : words) {
      if (const auto at = word.find('%'); at != std::string::npos) word.replace(at, 1, place);
    }
    return words;
  };
  EXPECT_EQ(with_absolute_paths(in("."), folder), in(folder));
  EXPECT_EQ(with_relative_paths(in(folder), folder / "out"), in(".."));
  EXPECT_EQ(with_absolute_paths({"-Wl,-L,d"}, "/a,b"),
            (Words{"-Xlinker", "-L", "-Xlinker", "/a,b/d"}));
}

TEST_F(CompilerArguments, ReachTheCompilerFromACatalogueInAnotherFolder) {
  write("sub/main.c", "#include <p.h>\nint main(void) { return A + B + C + D; }\n");
  write("sub/a.h", "#define A 1\nnot C\n");
  write("sub/b.h", "#define B 2\n");
  write("sub/prefix/inc/p.h", "#define C 4\n");
  write("sub/more", "-DD=8 -c -o main.o -MD -MF main.d");
  write("sub/refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "main.c", "flags": [
    "-imacros", "a.h", "-Xpreprocessor", "-include", "-Xpreprocessor", "b.h", "-iprefix", "prefix/",
    "-iwithprefix", "inc", "--param", "ssp-buffer-size=4", "-isysroot", "/", "@more"]}}})");
  EXPECT_EQ(value({}, "sub/refrace.json:t"), 15);
  EXPECT_THAT(read("sub/main.d"), HasSubstr("p.h"));
}

TEST_F(CompilerArguments, ALanguageHoldsForTheFilesAfterItAndNoOthers) {
  write("main.c",
        "extern int a, b, c, d;\nint main(void) { int new = a + b + c + d; return new; }\n");
  write("a.c", "extern \"C\" { int a = sizeof('a'); }\n");
  write("b.txt", "extern \"C\" { int b = __cplusplus == 201703 ? 2 : 0; }\n");
  write("c.c", "int c = sizeof('c');\n");
  write("d.c", "int d = 8;\n");
  compile({"-c", "d.c"});
  write("refrace.json",
        R"({"version": 1, "targets": {"t": {"adapter": "main.c", "flags": ["d.o"]}}})");
  EXPECT_EQ(value({"--std", "c++17", "-x", "c++", "a.c", "-xnone", "c.c", "-xc++", "b.txt"}, "t"),
            15);
}

TEST_F(CompilerArguments, APartGetsTheFlagsOfTheLibraryThatItsTargetNeeds) {
  if (!exits(run_process({{"sh", "-c", "command -v pkg-config"}}), 0)) GTEST_SKIP();
  write("main.c", "extern int n;\nint main(void) { return n; }\n");
  write("part.c", "int n = VALUE;\n");
  write("mine.pc", "Name: mine\nDescription: mine\nVersion: 1\nCflags: -DVALUE=7\n");
  const ScopedVariable path("PKG_CONFIG_PATH", folder);
  write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "main.c",
    "parts": [["part.c"]], "needs": {"package": "mine", "pkg_config": "mine"}}}})");
  EXPECT_EQ(value({}, "t"), 7);
}

TEST_F(CompilerArguments, ResponseFilesAreReadAnewEachTime) {
  write("main.c", "extern int n;\nint main(void) { return n + sizeof(WIDE) + VALUE; }\n");
  write("my file.c", "int n = 10;\n");
  write("lists/outer", "\xef\xbb\xbf'my file.c'\r\n\"-DWIDE=long long\" @lists/in\\ ner\r\n");
  for (const int number : {1, 2}) {
    write("lists/in ner", "-DVALUE=" + std::to_string(number));
    EXPECT_EQ(value({"@lists/outer"}), 18 + number);
  }
}

TEST_F(CompilerArguments, AResponseFileMayBeMadeByTheBuild) {
  write("refrace.json", R"({"version": 1, "targets": {"t": {"adapter": "main.c",
    "build": ["cp", "wanted", "made"], "flags": ["@made"]}}})");
  for (const int number : {1, 2}) {
    write("wanted", "-DVALUE=" + std::to_string(number));
    EXPECT_EQ(value({}, "t"), number);
  }
}

TEST_F(CompilerArguments, ALinkedSourceIncludesItsOwnNeighbours) {
  write("real/f.c", "#include \"v.h\"\nint f = VALUE;\n");
  define("real/v.h", 1);
  define("v.h", 2);
  fs::create_symlink("real/f.c", "f.c");
  write("main.c", "extern int f;\nint main(void) { return f; }\n");
  EXPECT_EQ(value({"f.c"}), 2);
}

TEST_F(CompilerArguments, MistakesAreNamed) {
  write("loop", "@loop");
  EXPECT_THAT(refusal({"@loop"}), HasSubstr("recursive"));
  EXPECT_THAT(refusal({"@absent"}), HasSubstr("no response file"));
  EXPECT_THAT(refusal({"-imacros"}), HasSubstr("`-imacros` needs a value"));
  EXPECT_THAT(refusal({"--param"}), HasSubstr("`--param` needs a value"));
  EXPECT_THAT(refusal({"-DVALUE=0", "-fsyntax-only"}), HasSubstr("made no file"));
}

TEST_F(CompilerArguments, TwoInOneStringAreRefused) {
  write("odd -Dname/h", "");
  for (const std::string joined :
       {"-I. -DFIXED", "-DA -DB", "-DA=1 -DB=2", "-DS=\"a\" -O2", "-Wall -DFIXED", "-I include",
        "-Iinclude main.c", "-include v.h", "-x c++", "-std=c++20 -fno-rtti", "-L. -lm", "-Iinc ",
        "main.c -DA", "-Wl,-z,now -pthread"}) {
    EXPECT_THAT(refusal({joined}), HasSubstr("`" + joined + "` would reach")) << joined;
  }
  EXPECT_NE(find_joined_flags({"-I", ". -DFIXED"}, "."), std::nullopt);
  for (const std::string one :
       {"-Imy headers", "-Iodd -Dname", "-Iodd -Dname/not yet", "-DWIDE=long long", "-DN=a -1",
        "-DF(a, b)=(a -Ib)", "-DFLAGS=\"-O2 -DX\"", "-D NAME", "-Wl,-rpath,/my libs",
        "-ffile-prefix-map=/my files=."}) {
    EXPECT_EQ(find_joined_flags({one}, "."), std::nullopt) << one;
  }
}

}  // namespace
}  // namespace refrace::test
