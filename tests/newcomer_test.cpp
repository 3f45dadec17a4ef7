// The first ten minutes: init, the guide's example, and mistakes in an adapter.
#include <algorithm>

#include "tests/guide.hpp"
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Newcomer : public CommandTest {};

TEST_F(Newcomer, InitWritesAnAdapterThatRunsAndNeverOverwrites) {
  ASSERT_TRUE(exits(refrace({"init"}), 0));
  const auto requiring = [&](const std::string& list) {
    return check("adapter.cpp", 200, {"--profile", "race", "--require", list});
  };
  EXPECT_TRUE(exits(requiring("Weak,use-count"), 0));
  EXPECT_TRUE(refuses(requiring("weak,slot"), "has no capability `slot`"));

  write("mine.cpp", "mine");
  EXPECT_TRUE(refuses(refrace({"init", "mine.cpp"}), "exists"));
  EXPECT_EQ(read("mine.cpp"), "mine");
}

TEST_F(Newcomer, InitOffersAContainersAdapterThatRuns) {
  EXPECT_THAT(refrace({"init", "pointer.cpp"}).out, HasSubstr("refrace init --container"));
  ASSERT_TRUE(exits(refrace({"init", "--container"}), 0));
  EXPECT_THAT(read("adapter.cpp"), HasSubstr("refrace::Operations"));
  EXPECT_TRUE(exits(check("adapter.cpp", 200), 0));
}

TEST_F(Newcomer, GuideLeadsToAFindingAndItsFix) {
  write_guide_files(folder);
  const Finished found = check("adapter.cpp", 4000);
  ASSERT_TRUE(finds(found, "data-race"));
  EXPECT_TRUE(finds(refrace({"replay", reproducer_of(found)}), "data-race"));
  EXPECT_TRUE(exits(check("adapter.cpp", 2000, {"--programs", "refrace-out"}), 1));
  apply_guide_fix(folder);
  EXPECT_TRUE(exits(check("adapter.cpp", 2000, {"--programs", "refrace-out"}), 0));
}

TEST_F(Newcomer, ColourIsOnlyForATerminal) {
  const auto on_terminal = [&](const std::string& no_colour) {
    // script(1) gives its command a terminal.
    return run_process(
               {.arguments = {"script", "-qec", "\"$COMMAND\" check std-shared-ptr --executions 20",
                              "/dev/null"},
                .environment = {{"COMMAND", command_path()},
                                {"SHELL", "/bin/sh"},
                                {"TERM", "xterm"},
                                {"NO_COLOR", no_colour}},
                .directory = folder})
        .out;
  };
  EXPECT_THAT(on_terminal(""), HasSubstr("\033[1;32mstd-shared-ptr: nothing found"));
  EXPECT_THAT(on_terminal("1"),
              testing::AllOf(HasSubstr("nothing found"), Not(HasSubstr("\033[1"))));
  EXPECT_THAT(check("std-shared-ptr", 20).out, Not(HasSubstr("\033")));
}

TEST_F(Newcomer, MistakesNameTheMemberAndItsSignature) {
  const std::string make = "static Strong make(refrace::Token);";
  const std::string weak = make + "struct Weak {}; static Weak downgrade(const Strong&);";
  for (const auto& [members, message] : Environment{
           {"", "`make` must be: static Strong make(refrace::Token)"},
           {"Strong make(refrace::Token);", "`make` must be: static Strong make(refrace::Token)"},
           {weak, "static Strong upgrade(const Weak&)"},
           {make + "static refrace::Payload* payload(const Strong&);",
            "static refrace::Payload& payload(const Strong&)"},
           {make + "struct Slot {}; static Strong load(Slot&); static void store(Slot&);",
            "static void store(Slot&, Strong)"},
           {make + "static long use_count();", "static long use_count(const Strong&)"}}) {
    write("adapter.cpp",
          "#include <refrace/target.hpp>\nvoid count(refrace::Payload*);\n"
          "struct A { using Strong = refrace::Handle<refrace::Payload, count, count>;" +
              members + "};\nREFRACE_TARGET(A, \"a\");\n");
    const Finished run = check("adapter.cpp", 1, {"--profile", "race"});
    EXPECT_TRUE(refuses(run, message)) << members;
    EXPECT_LE(std::ranges::count(run.err, '\n'), 2) << run.err;
  }
}

}  // namespace
}  // namespace refrace::test
