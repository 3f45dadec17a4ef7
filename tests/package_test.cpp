// refrace as other projects get it: installed, or fetched. They compile with g++.
#include "tests/guide.hpp"
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

// Two libraries that give one private macro different values, and a program with the runtime.
constexpr const char* kProject = R"(
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C CXX)
enable_testing()
if(URL)
  include(FetchContent)
  FetchContent_Declare(refrace GIT_REPOSITORY "${URL}" GIT_TAG main)
  FetchContent_MakeAvailable(refrace)
else()
  find_package(refrace REQUIRED)
endif()
refrace_add_check(NAME races ADAPTER adapter.cpp LIBRARIES user::blob
                  OPTIONS --seed 1 --jobs 1 --executions 2000)
get_target_property(pass refrace::pass IMPORTED_LOCATION)
add_test(NAME pass COMMAND cmp "${pass}" "${REFRACE_PASS}")
add_library(count STATIC src/count.c)
target_compile_definitions(count PRIVATE "PART=\"the count\"" ORDER=${ORDER})
target_compile_options(count PRIVATE -fipa-pta)
set_target_properties(count PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(blob SHARED src/blob.c)
add_library(user::blob ALIAS blob)
target_compile_definitions(blob PRIVATE PART=2)
target_include_directories(blob PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
find_package(Threads)
target_link_libraries(blob PRIVATE count Threads::Threads m)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE refrace::runtime)
add_test(NAME program COMMAND program)
)";

constexpr const char* kProgram = R"(
#include <refrace/runtime/arc.hpp>
int main() { return *refrace::rt::Arc<int>::make(7) == 7 ? 0 : 1; }
)";

// It has no C++, and turns assertions off in two ways.
constexpr const char* kProjectInC = R"(
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES C)
enable_testing()
find_package(refrace REQUIRED)
add_compile_definitions($<$<CONFIG:Release>:NDEBUG>)
add_library(count add.c)
target_compile_definitions(count PRIVATE STEP=1)
set(test SOURCES run.c main.c LIBRARIES count FLAGS -DWANTED=2 OPTIONS --seed 1 --jobs 1 --executions 100)
refrace_add_test(NAME races ${test})
refrace_add_nightly(night ${test})
)";

constexpr const char* kMainInC = R"(
#include <assert.h>
extern _Atomic int count;
void add_twice(void);
_Static_assert(WANTED == 2, "");
int main(void) { add_twice(); assert(count == 2); }
)";

constexpr const char* kRunInC = R"(
#include <pthread.h>
void add(void);
static void* run(void* unused) { add(); return unused; }
void add_twice(void) { pthread_t t; pthread_create(&t, 0, run, 0); add(); pthread_join(t, 0); }
)";

class Package : public CommandTest {
 protected:
  Finished run(const Words& command, const fs::path& in = "") const {
    return run_process({.arguments = command,
                        .environment = {{"REFRACE_CACHE", folder / "cache"}},
                        .directory = folder / in});
  }

  void succeed(const Words& command, const fs::path& in = "") const {
    const testing::AssertionResult result = exits(run(command, in), 0);
    if (!result) throw std::runtime_error(testing::PrintToString(command) + result.message());
  }

  Finished test_project(const fs::path& project, const Words& settings) const {
    Words configure = {
        "cmake", "-S.", "-Bbuild", "-GNinja", "-DCMAKE_C_COMPILER=gcc", "-DCMAKE_CXX_COMPILER=g++"};
    configure.insert(configure.end(), settings.begin(), settings.end());
    succeed(configure, project);
    succeed({"cmake", "--build", "build"}, project);
    return run({"ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error"},
               project);
  }

  void copy_example(const fs::path& project) const {
    fs::copy(source("examples/c_library"), folder / project, fs::copy_options::recursive);
  }

  // The race is there or not by a private define of a library that is linked only indirectly.
  void expect_project_is_checked(const fs::path& project, Words settings) const {
    copy_example(project);
    write(project / "CMakeLists.txt", kProject);
    write(project / "program.cpp", kProgram);
    write(project / "src/blob.c",
          read(project / "src/blob.c") + "_Static_assert(PART == 2, \"\");");
    std::string count = read(project / "src/count.c") + "_Static_assert(sizeof PART == 10, \"\");";
    const std::string order = "__ATOMIC_ACQ_REL";
    write(project / "src/count.c", count.replace(count.find(order), order.size(), "ORDER"));
    settings.emplace_back("-DORDER=__ATOMIC_ACQ_REL");
    EXPECT_TRUE(exits(test_project(project, settings), 0));
    EXPECT_THAT(test_project(project, {"-DORDER=__ATOMIC_RELEASE"}).out,
                HasSubstr("data-race in races"));
  }

  // Returns where it was moved to after that.
  fs::path install(const fs::path& build) const {
    succeed({"cmake", "--install", build, "--prefix", folder / "staged"});
    fs::rename(folder / "staged", folder / "préfixe à moi");
    return folder / "préfixe à moi";
  }
  fs::path install_this_build() const {
    return install(fs::path(command_path()).parent_path().parent_path());
  }
};

TEST_F(Package, IsFoundByProjects) {
  const std::string prefix = "-DCMAKE_PREFIX_PATH=" + install_this_build().string();
  expect_project_is_checked("mon projet é", {prefix});
  copy_example("example");
  EXPECT_TRUE(exits(test_project("example", {prefix}), 0));
  write_guide_files(folder / "guide");
  EXPECT_THAT(test_project("guide", {prefix}).out, HasSubstr("data-race in ref_races"));
  apply_guide_fix(folder / "guide");
  EXPECT_TRUE(exits(test_project("guide", {}), 0));
}

TEST_F(Package, HasTheRuntimeAsAPackageOfItsOwn) {
  write("alone/CMakeLists.txt", R"(
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
enable_testing()
find_package(refrace_runtime REQUIRED)
find_package(refrace REQUIRED)
add_executable(program program.cpp)
target_link_libraries(program PRIVATE refrace::objc_spinlock)
add_test(NAME program COMMAND program)
)");
  write("alone/program.cpp", kProgram);
  EXPECT_TRUE(
      exits(test_project("alone", {"-DCMAKE_PREFIX_PATH=" + install_this_build().string()}), 0));
}

TEST_F(Package, ObjectiveCExamplesRunOnEachVariantByPkgConfig) {
  // A shell does not undo pkg-config's quoting of a space.
  fs::rename(install_this_build(), folder / "moved");
  const char* script = R"(export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig
    "$0" -Wall -Wextra -Werror -fobjc-arc $3 "$1" $(pkg-config --cflags --libs refrace-objc-$2) && ./a.out)";
  for (const std::string name : {"category", "person", "bridging"}) {
    const std::string example = source("examples/objc/" + name);
    for (const char* variant : {"lockfree", "spinlock"}) {
      for (const char* flags : {"-O0", "-O2", "-O0 -fsanitize=thread",
                                "-O2 -fsanitize=address,undefined -fno-sanitize-recover=all"}) {
        const Finished ran = run({"sh", "-c", script, REFRACE_CC, example + ".m", variant, flags});
        EXPECT_TRUE(exits(ran, 0));
        EXPECT_EQ(ran.out + ran.err, read_file(example + ".txt")) << variant << ' ' << flags;
      }
    }
  }
}

TEST_F(Package, RunsAProjectsOwnTests) {
  const std::string prefix = "-DCMAKE_PREFIX_PATH=" + install_this_build().string();
  const auto races_of = [&](const std::string& project, const std::string& name) {
    succeed({"cmake", "-S.", "-Bbuild", "-GNinja", "-DCMAKE_BUILD_TYPE=Release", prefix}, project);
    succeed({"cmake", "--build", "build", "--target", name + "_catalogue"}, project);
    return run({"ctest", "--test-dir", "build", "--output-on-failure", "-L", "refrace"}, project);
  };
  fs::copy(source("examples/flaky_test"), folder / "example");
  EXPECT_THAT(races_of("example", "ticket_races").out,
              HasSubstr("test-failed in Tickets.TheLastGoesToOneBuyer"));

  write("en C é/CMakeLists.txt", kProjectInC);
  write("en C é/main.c", kMainInC);
  write("en C é/run.c", kRunInC);
  write("en C é/add.c", "_Atomic int count;\nvoid add(void) { count = count + STEP; }\n");
  EXPECT_THAT(races_of("en C é", "races").out, HasSubstr("the assertion `count == 2` fails"));
  EXPECT_THAT(run({"cmake", "--build", "build", "--target", "night"}, "en C é").out,
              HasSubstr("1 new finding"));
}

TEST_F(Package, FlagsSurviveAShellMakeAndCMakeFromAPathWithASpace) {
  const std::string command = install_this_build() / "bin/refrace";
  copy_example("lib");
  succeed({command, "check", "blob-shared", "--executions", "200"}, "lib");
  succeed({"sh", "-c", R"("$1" -Werror -c src/count.c $("$0" flags --profile memory))", command,
           REFRACE_CC},
          "lib");
  const std::string flags = run({command, "flags", "--profile", "memory", "--compile"}).out;
  succeed({"cmake", "-S.", "-Bmemory", "-GNinja", std::string("-DCMAKE_C_COMPILER=") + REFRACE_CC,
           "-DCMAKE_C_FLAGS=" + flags.substr(0, flags.size() - 1)},
          "lib");
  succeed({"cmake", "--build", "memory"}, "lib");
  succeed({command, "check", "adapter.cpp", "--profile", "memory", "--executions", "200", "--",
           "-Iinclude", "{profile}/libblob.a"},
          "lib");
}

// The one test that builds refrace again. It then installs that build, and deletes it.
TEST_F(Package, IsFetchedAndOutlivesItsCheckout) {
  fs::create_directory(folder / "origin");
  for (const auto& entry : fs::directory_iterator(source("."))) {
    const std::string name = entry.path().filename();
    if (name.starts_with('.') || fs::exists(entry.path() / "CMakeCache.txt")) continue;
    fs::copy(entry, folder / "origin" / name, fs::copy_options::recursive);
  }
  succeed({"git", "init", "-q", "-b", "main"}, "origin");
  succeed({"git", "add", "."}, "origin");
  succeed({"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c",
           "commit.gpgsign=false", "commit", "-qm", "All"},
          "origin");
  const fs::path project = "projet é";
  const std::string launcher = source("tests/reuse-object.sh") + ";" +
                               fs::canonical(source(".")).string() + ";" +
                               fs::path(command_path()).parent_path().parent_path().string();
  expect_project_is_checked(project, {"-DURL=file://" + (folder / "origin").string(),
                                      "-DCMAKE_CXX_COMPILER_LAUNCHER=" + launcher});

  const fs::path build = folder / project / "build/_deps/refrace-build/command";
  succeed({"cmake", "--build", build, "--target", "refrace_installable"});
  const fs::path prefix = install(build);
  fs::remove_all(folder / "origin");
  fs::remove_all(folder / project);

  const std::string command = prefix / "bin/refrace";
  write_guide_files(folder / "dossier é");
  EXPECT_TRUE(
      finds(run({command, "check", "dossier é/adapter.cpp", "--executions", "4000"}), "data-race"));
  succeed({command, "check", "arc-lockfree", "--executions", "200"});
  succeed({command, "init"});
  EXPECT_THAT(test_project("dossier é", {"-DCMAKE_PREFIX_PATH=" + prefix.string()}).out,
              HasSubstr("data-race in ref_races"));
}

}  // namespace
}  // namespace refrace::test
