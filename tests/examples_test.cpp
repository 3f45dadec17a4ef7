// The adapters that docs/adapter-examples.md shows.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

using Examples = CommandTest;

TEST_F(Examples, EachCompilesWithNoWarningAndIsClean) {
  constexpr std::string_view kOpening = "```cpp\n";
  const std::string page = read_file(source("docs/adapter-examples.md"));
  int examples = 0;
  for (std::size_t at = 0; (at = page.find(kOpening, at)) != std::string::npos;) {
    at += kOpening.size();
    const std::string adapter =
        write(std::to_string(++examples) + ".cpp", page.substr(at, page.find("```", at) - at));
    EXPECT_TRUE(exits(check(adapter, 10'000, {"--", "-Wall", "-Wextra", "-Werror"}), 0));
  }
  EXPECT_GE(examples, 4);
}

}  // namespace
}  // namespace refrace::test
