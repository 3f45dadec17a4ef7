// For tests of reports on tests/adapters/blamed.cpp.
#pragma once

#include <sstream>

#include "tests/support.hpp"

namespace refrace::test {

struct BlamedBug {
  const char* mode;
  const char* kind;
  const char* program;
  const char* line;  // that fails
};

inline constexpr const char* kOneCopy = "setup:\n a = make\n b = clone a\n drop b\n use_count a\n";
inline constexpr const char* kOneLoad =
    "setup:\n a = make\n give slot a\nthread 1:\n b = load slot\n";
inline constexpr const char* kLoadAgainstClear =
    "setup:\n a = make\n give slot a\nthread 1:\n b = load slot\nthread 2:\n clear slot\n"
    "schedule:\n at thread 1 op 1 step 6 run thread 2\n";

inline constexpr BlamedBug kBlamedBugs[] = {
    {"late-retain", "use-after-free", kLoadAgainstClear, "retain"},
    {"early", "use-after-free", kOneCopy, "destroy"},
    {"race", "data-race",
     "setup:\n a = make\n b = clone a\nthread 1:\n c = clone a\nthread 2:\n d = clone b\n", "race"},
    {"double-free", "double-free", kOneCopy, "free again"},
    {"assert", "crash", "setup:\n a = make\n pile = clone_many a 400\n", "assert"},
    {"exit", "crash", kOneCopy, "exit"},
    {"miscount", "wrong-result", kOneCopy, "use_count"},
    {"leak-object", "leak", "setup:\n a = make\n b = clone a\n", "make"},
    {"leak-block", "leak", kOneCopy, "lose"},
    {"deadlock", "deadlock", kOneLoad, "lock again"},
    {"livelock", "livelock", kOneLoad, "spin"}};

class BlamedTest : public CommandTest {
 protected:
  static std::string adapter() { return source("tests/adapters/blamed.cpp"); }

  // "blamed.cpp:25", for the line with the comment [name].
  static std::string place(const std::string& name) {
    const std::string text = read_file(adapter());
    const std::string before = text.substr(0, text.find("// [" + name + "]"));
    return "blamed.cpp:" + std::to_string(std::ranges::count(before, '\n') + 1);
  }

  Finished replay(const std::string& mode, const std::string& program,
                  const Words& more = {}) const {
    Words arguments = {"replay", write("bug.ops", "refrace 2\nprofile full\n" + program),
                       "--target", adapter()};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments, {{"MODE", mode}});
  }

  static Words lines_with(const Finished& run, const std::string& text) {
    Words found;
    std::istringstream lines(run.out);
    for (std::string line; std::getline(lines, line);) {
      if (line.find(text) != std::string::npos) found.push_back(line);
    }
    return found;
  }

  void expect_only_the_users_lines(const Words& flags) const {
    for (const BlamedBug& bug : kBlamedBugs) {
      const Finished run = replay(bug.mode, bug.program, flags);
      SCOPED_TRACE(run.out);
      ASSERT_TRUE(finds(run, bug.kind)) << bug.mode;
      EXPECT_THAT(lines_with(run, "FAILS: "),
                  testing::ElementsAre(testing::EndsWith(place(bug.line))));
      for (const std::string& line : lines_with(run, "")) {
        if (line.find("blamed.cpp:") != std::string::npos) continue;
        EXPECT_THAT(line, testing::Not(testing::ContainsRegex("[a-z]:[0-9]|\\.so")));
      }
    }
    EXPECT_THAT(lines_with(replay("deadlock", kOneLoad, flags), " lock L"),
                testing::ElementsAre(testing::EndsWith(place("lock"))));
  }
};

}  // namespace refrace::test
