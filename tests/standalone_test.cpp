// The plain libFuzzer binaries, built and run as ClusterFuzzLite and OSS-Fuzz would.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// What those services set, but that Debian's libFuzzer needs libstdc++.
Environment contract(const fs::path& folder) {
  const std::string flags =
      "-O1 -fno-omit-frame-pointer -gline-tables-only -DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION "
      "-fsanitize=address -fsanitize-address-use-after-scope -fsanitize=fuzzer-no-link";
  return {{"CC", REFRACE_CC},
          {"CXX", REFRACE_CXX},
          {"CFLAGS", flags},
          {"CXXFLAGS", flags + " -stdlib=libc++"},
          {"LIB_FUZZING_ENGINE", "-fsanitize=fuzzer -l:libstdc++.so.6"},
          {"SANITIZER", "address"},
          {"FUZZING_ENGINE", "libfuzzer"},
          {"ARCHITECTURE", "x86_64"},
          {"SRC", folder / "src"},
          {"OUT", folder / "out"},
          // The tests share one engine, and only that is built by CMake.
          {"CMAKE_CXX_COMPILER_LAUNCHER", kUnoptimised},
          {"WORK", REFRACE_WORK_DIR "/work"}};
}

constexpr const char* kServiceOptions =
    "detect_leaks=1:detect_stack_use_after_return=1:detect_container_overflow=1:handle_abort=1:"
    "fast_unwind_on_fatal=0:quarantine_size_mb=10";

// All of these tests use an installation, which must need nothing of the checkout.
const fs::path kPrefix = REFRACE_WORK_DIR "/prefix";
const fs::path kInstalled = kPrefix / "share/refrace";
const std::string kBuildFuzzer = kInstalled / "fuzz/standalone/build-fuzzer.sh";

class Standalone : public CommandTest {
 protected:
  void SetUp() override {
    const fs::path built = fs::path(command_path()).parent_path().parent_path();
    ASSERT_TRUE(exits(run_process({{"cmake", "--install", built, "--prefix", kPrefix}}), 0));
  }

  // Leaves the output in another folder than it was built in, and no sources beside it.
  void build(const Words& command) const {
    fs::create_directories(folder / "out");
    fs::create_directories(folder / "src");
    fs::create_directory_symlink(kInstalled, folder / "src/refrace");
    const Launch launch{
        .arguments = command, .environment = contract(folder), .directory = folder / "src"};
    ASSERT_TRUE(exits(run_process(launch), 0));
    fs::remove(folder / "src/refrace");
    fs::rename(folder / "out", folder / "moved");
  }

  void build_adapter(const std::string& name) const {
    build({kBuildFuzzer, name, "--", source("tests/adapters/" + name + ".cpp")});
  }

  Finished fuzz(const std::string& name, Words arguments, const std::string& mode = "",
                const std::string& options = kServiceOptions) const {
    arguments.insert(arguments.begin(), {"timeout", "-s", "KILL", "300", folder / "moved" / name,
                                         "-seed=1", "-exact_artifact_path=artifact"});
    return run_process({.arguments = arguments,
                        .environment = {{"MODE", mode}, {"ASAN_OPTIONS", options}},
                        .directory = folder});
  }

  std::string unpacked_seeds(const std::string& name) const {
    const fs::path seeds = folder / (name + "-seeds");
    const fs::path archive = folder / "moved" / (name + "_seed_corpus.zip");
    EXPECT_TRUE(exits(run_process({{"unzip", "-qo", archive, "-d", seeds}}), 0));
    return seeds;
  }

  // With no --target: the artifact names it.
  Finished replay(const std::string& name, const std::string& mode) const {
    write("refrace.json", R"({"version": 1, "targets": {")" + name + R"(": {"adapter": ")" +
                              source("tests/adapters/" + name + ".cpp") + R"("}}})");
    return refrace({"replay", "artifact"}, {{"MODE", mode}});
  }
};

TEST_F(Standalone, TheRuntimesFuzzersStartAndPassTheirSeeds) {
  ASSERT_NO_FATAL_FAILURE(build({"bash", "-eu", source(".clusterfuzzlite/build.sh")}));
  for (const std::string name :
       {"runtime-lockfree", "runtime-spinlock", "arc-lockfree", "arc-spinlock"}) {
    // The services know a fuzzer by this name, and ask these few runs of it first.
    EXPECT_NE(read("moved/" + name).find("LLVMFuzzerTestOneInput"), std::string::npos);
    EXPECT_THAT(fuzz(name, {"-runs=4"}).err, HasSubstr("Done 4 runs"));
    const std::string seeds = unpacked_seeds(name);
    const Finished run = fuzz(name, {"-runs=400", "-max_len=16384", seeds});
    EXPECT_TRUE(exits(run, 0));
    EXPECT_THAT(run.err, HasSubstr("INITED cov: "));
    EXPECT_THAT(run.err, HasSubstr("NEW "));
    EXPECT_THAT(read_file(fs::path(seeds) / "1.ops"),
                HasSubstr("target " + name + "\nprofile full\n"));
  }
}

TEST_F(Standalone, AFindingAbortsAndItsArtifactReplays) {
  ASSERT_NO_FATAL_FAILURE(build_adapter("counted"));
  EXPECT_TRUE(exits(fuzz("counted", {"-runs=2000"}), 0));
  const Environment kinds = {{"relaxed", "data-race"},
                             {"forgets", "leak"},
                             {"drips", "leak"},
                             {"miscounts", "wrong-result"},
                             {"under-lock", "deadlock"}};
  for (const auto& [mode, kind] : kinds) {
    fs::remove(folder / "artifact");
    EXPECT_THAT(fuzz("counted", {"-runs=20000"}, mode, "").err, HasSubstr(kind));
    EXPECT_TRUE(exits(fuzz("counted", {"artifact"}, mode), 1)) << mode;
    EXPECT_TRUE(finds(replay("counted", mode), kind));
    EXPECT_TRUE(exits(replay("counted", "fixed"), 0));
  }

  // A seed is saved as it stands.
  EXPECT_TRUE(exits(fuzz("counted", {"-runs=0", unpacked_seeds("counted")}, "second-look"), 1));
  EXPECT_TRUE(finds_one_of(replay("counted", "second-look"), {"use-after-free", "data-race"}));
  // Too little room for any program.
  EXPECT_THAT(fuzz("counted", {"-runs=10", "-max_len=8"}).err, HasSubstr("Done 10 runs"));
}

TEST_F(Standalone, AContainersFindingAbortsAndItsArtifactReplays) {
  const std::string adapter = source("examples/aba_queue/adapter.cpp");
  ASSERT_NO_FATAL_FAILURE(build({kBuildFuzzer, "queue", "--", adapter}));
  EXPECT_THAT(fuzz("queue", {"-runs=20000"}, "", "").err,
              testing::ContainsRegex("refrace: (wrong-result|livelock)"));
  EXPECT_TRUE(finds_one_of(refrace({"replay", "artifact", "--target", adapter}),
                           {"wrong-result", "livelock"}));
}

TEST_F(Standalone, ACompilerThatLoadsNoPassStillGivesAFuzzer) {
  write("cxx",
        "#!/bin/sh\ncase \"$*\" in *-fpass-plugin*) exit 1 ;; esac\nexec " REFRACE_CXX " \"$@\"\n");
  fs::permissions(folder / "cxx", fs::perms::owner_all);
  // The engine is shared, so CMake must have met the real compiler first.
  ASSERT_NO_FATAL_FAILURE(build_adapter("counted"));
  fs::remove_all(folder / "moved");
  ASSERT_NO_FATAL_FAILURE(build({"env", "CXX=" + (folder / "cxx").string(), kBuildFuzzer, "counted",
                                 "--", source("tests/adapters/counted.cpp")}));
  EXPECT_THAT(read_file(fs::path(unpacked_seeds("counted")) / "1.ops"),
              HasSubstr("profile memory\n"));
  EXPECT_TRUE(exits(fuzz("counted", {"-runs=500"}), 0));
  EXPECT_THAT(fuzz("counted", {"-runs=20000"}, "second-look").err,
              testing::ContainsRegex("use-after-(free|poison)"));
}

// As in the services' image, where libFuzzer has a C++ library of its own too.
TEST_F(Standalone, RunsWithAStaticCxxLibrary) {
  const char* script = R"sh(
    library=$("$CXX" -print-file-name=libclang_rt.fuzzer-$(uname -m).a)
    ld.bfd -r --force-group-allocation -o libfuzzer.o --whole-archive "$library" \
      --no-whole-archive "$("$CXX" -print-file-name=libstdc++.a)"
    "$("$CXX" -print-prog-name=llvm-objcopy)" --wildcard -L '_Z*' -L '__cxa_*' -L '__gxx_*' \
      -L '__gcclibcxx_*' -L 'DW.*' -L __dynamic_cast libfuzzer.o
    CXXFLAGS="${CXXFLAGS/-stdlib=libc++/-static-libstdc++}" LIB_FUZZING_ENGINE=libfuzzer.o "$@")sh";
  ASSERT_NO_FATAL_FAILURE(build({"bash", "-euc", script, "bash", kBuildFuzzer, "counted", "--",
                                 source("tests/adapters/counted.cpp")}));
  EXPECT_THAT(run_process({{"ldd", folder / "moved/counted"}}).out, Not(HasSubstr("c++")));
  EXPECT_THAT(fuzz("counted", {"-runs=200"}).err, HasSubstr("Done 200 runs"));
  EXPECT_THAT(fuzz("counted", {"-runs=20000"}, "relaxed").err, HasSubstr("data-race"));
}

TEST_F(Standalone, AHangTimesOutAndItsArtifactReplays) {
  ASSERT_NO_FATAL_FAILURE(build_adapter("misbehaving"));
  const Finished hung = fuzz("misbehaving", {"-timeout=1"}, "block");
  EXPECT_TRUE(exits(hung, 70));
  EXPECT_THAT(hung.err, HasSubstr("libFuzzer: timeout"));
  EXPECT_TRUE(finds(replay("misbehaving", "block"), "deadlock"));
  EXPECT_THAT(fuzz("misbehaving", {}, "thread").err, HasSubstr("AddressSanitizer: ABRT"));
}

}  // namespace
}  // namespace refrace::test
