// What an installation gives a CMake project, and refrace as a part of one.
#include <regex>

#include "project.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;

class Cmake : public ProjectTest {
 protected:
  void install() const { succeed({"cmake", "--install", build_folder(), "--prefix", prefix}); }

  void configure(const std::string& build, const std::string& generator, Words settings) const {
    settings.insert(settings.begin(), {"cmake", "-S.", "-B" + build, "-G" + generator});
    succeed(settings);
  }

  Finished build(const std::string& target, const Environment& environment = {}) const {
    return run({"cmake", "--build", "build", "--target", target}, environment);
  }

  const fs::path prefix = folder / "a prefix";
};

TEST_F(Cmake, RunsANightAsATargetWithSettingsFromTheEnvironment) {
  install();
  configure("build", "Unix Makefiles", {"-DCMAKE_PREFIX_PATH=" + prefix.string()});
  const auto summary = [&](const std::string& campaign) {
    return Json::parse(read_file(project / campaign / "summary.json"));
  };
  ASSERT_TRUE(exits(build("night"), 0));

  plant({kAddedAtomic, kWeakReleaseOnly});
  EXPECT_NE(build("night").status, 0);
  const Json second = summary("build/refrace-nightly/night");
  EXPECT_EQ(second.at("nights"), 2);
  EXPECT_EQ(second.at("findings").size(), 1U);
  EXPECT_EQ(second.at("regressions").size(), 1U);

  fs::rename(project / "build/refrace-nightly/night", project / "kept");
  write_file(project / "known.txt", "refrace-accept 1\ndata-race * -- for now\n");
  const std::string label = "it's $5; \"or\" more";
  EXPECT_TRUE(exits(build("night", {{"REFRACE_DIR", "kept"},
                                    {"REFRACE_SHARD", "2/3"},
                                    {"REFRACE_LABEL", label},
                                    {"REFRACE_ACCEPT", "known.txt"},
                                    {"REFRACE_NEW_BASELINE", "ON"}}),
                    0));
  EXPECT_EQ(summary("kept").at("nights"), 3);
  EXPECT_EQ(summary("kept").at("label"), label);

  const Words script = {project / "build/refrace-nights/night"};
  EXPECT_TRUE(refuses(run(script, {{"REFRACE_TIME", "soon"}}), "`soon` is not a time"));
  EXPECT_TRUE(refuses(run(script, {{"REFRACE_SHARD", "4/3"}}), "--shard"));
  EXPECT_TRUE(refuses(run(script, {{"REFRACE_NEW_BASELINE", "maybe"}}), "neither true nor false"));
}

// As a subproject, with the installation in place of a build of its own.
TEST_F(Cmake, GatesCostsAgainstABaselineThatATargetSaves) {
  install();
  configure("build", "Ninja", {"-DVENDORED=" + source("."), "-DREFRACE_PREFIX=" + prefix.string()});
  const auto test = [&] {
    succeed({"cmake", "--build", "build"});
    return run({"ctest", "--test-dir", "build", "--output-on-failure", "--no-tests=error"});
  };
  const Finished without = test();
  EXPECT_NE(without.status, 0);
  EXPECT_THAT(without.out, HasSubstr("build the target gate_baseline"));

  ASSERT_TRUE(exits(build("gate_baseline"), 0));
  EXPECT_TRUE(fs::exists(project / "the costs.json"));
  EXPECT_TRUE(exits(test(), 0));
  plant({kAddedAtomic});
  const Finished slower = test();
  EXPECT_NE(slower.status, 0);
  EXPECT_THAT(slower.out, testing::ContainsRegex("clone_drop +atomics +2 -> 3"));
}

// In place of the compiler. It waits for as many as should run at once, and a little for any more.
// The first to end keeps the count, and all fail.
constexpr const char* kLauncher = R"sh(#!/bin/sh
echo >>"$0.begun"
for _ in $(seq 600); do [ "$(wc -l <"$0.begun")" -lt "$EXPECTED" ] && sleep 0.1; done
sleep 0.5
cp -n "$0.begun" "$0.together"
exit 1
)sh";

TEST_F(Cmake, BuildsRefraceWithTheJobsThatTheUserGave) {
  const fs::path launcher = folder / write("launcher", kLauncher);
  fs::permissions(launcher, fs::perms::owner_exec, fs::perm_options::add);
  for (const std::string generator : {"Ninja", "Unix Makefiles"}) {
    const std::string build = generator.substr(0, 4);
    configure(build, generator,
              {"-DVENDORED=" + source("."), "-DCMAKE_C_COMPILER_LAUNCHER=" + launcher.string(),
               "-DCMAKE_CXX_COMPILER_LAUNCHER=" + launcher.string()});
    const auto expect_together = [&](std::size_t expected, Words options,
                                     const std::string& level) {
      fs::remove(folder / "launcher.begun");
      fs::remove(folder / "launcher.together");
      options.insert(options.begin(), {"cmake", "--build", build, "--target", "refrace_command"});
      const Finished failed = run(options, {{"EXPECTED", std::to_string(expected)},
                                            {"CMAKE_BUILD_PARALLEL_LEVEL", level},
                                            {"MAKEFLAGS", ""}});
      ASSERT_TRUE(fs::exists(folder / "launcher.together")) << failed.out << failed.err;
      EXPECT_EQ(read("launcher.together").size(), expected) << generator;
    };
    // Make begins no file of a library before those that it uses are built.
    const std::size_t many = generator == "Ninja" ? 8 : 3;
    expect_together(1, {"-j1"}, "2");
    expect_together(many, {"-j" + std::to_string(many)}, "2");
    expect_together(1, {}, "1");
  }
}

TEST_F(Cmake, InstallsTheManualWithAllThatItLinksTo) {
  install();
  const fs::path manual = prefix / "share/doc/refrace";
  EXPECT_EQ(read_file(manual / "LICENSE"), read_file(source("LICENSE")));
  const std::regex link(R"(\]\(([^)#:\s]+)[#)])");
  int links = 0;
  for (const fs::path& page : fs::recursive_directory_iterator(manual)) {
    if (page.extension() != ".md") continue;
    const std::string text = read_file(page);
    for (std::sregex_iterator each(text.begin(), text.end(), link), end; each != end; ++each) {
      ++links;
      EXPECT_TRUE(fs::exists(page.parent_path() / each->str(1))) << page << ": " << each->str(1);
    }
  }
  EXPECT_GT(links, 100);
}

TEST_F(Cmake, TellsTheWorkflowWhereTheCheckoutCameFrom) {
  for (const char* file : {"cmake/InstallTexts.cmake", "examples/workflows/refrace-nightly.yml",
                           "README.md", "CHANGELOG.md", "LICENSE", "docs/hosted.md"}) {
    write_file(project / file, read_file(source(file)));
  }
  const std::string pushed = commit();
  succeed({"git", "update-ref", "refs/remotes/origin/HEAD", pushed});
  commit();
  const auto installed = [&](const std::string& origin) {
    succeed({"git", "config", "remote.origin.url", origin});
    fs::remove_all(prefix);
    succeed({"cmake", "-DCMAKE_INSTALL_PREFIX=" + prefix.string(), "-Pcmake/InstallTexts.cmake"});
    return read_file(prefix / "share/refrace/workflows/refrace-nightly.yml");
  };
  for (const char* origin :
       {"git@github.com:OWNER/NAME.git", "https://a:b@github.com/OWNER/NAME"}) {
    EXPECT_THAT(installed(origin), HasSubstr("  INSTALLED_FROM: \"OWNER/NAME\"\n"
                                             "  INSTALLED_COMMIT: \"" +
                                             pushed + "\"\n"));
  }
  EXPECT_THAT(installed("/elsewhere/OWNER/NAME"), HasSubstr("INSTALLED_FROM: \"\""));
}

}  // namespace
}  // namespace refrace::test
