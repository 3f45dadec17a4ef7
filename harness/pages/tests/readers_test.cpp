// Two formats in a reader that people use: libxml2 and GitHub's Markdown parser.
#include <gmock/gmock.h>

#include "cli/base/process.hpp"
#include "pages/renderers.hpp"
#include "pages/tests/sample.hpp"

namespace refrace::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// The files stay in the build folder, to be looked at.
fs::path saved(const std::string& name, const std::string& text) {
  const fs::path path = fs::path(REFRACE_PAGES_DIR) / name;
  write_file(path, text);
  return path;
}

TEST(Junit, HostileTextIsWellFormed) {
  const fs::path file = saved("junit.xml", render_junit(summary_saying(hostile_text())));
  const Finished read = run_process({{"xmllint", "--xpath", "string(//error)", file}});
  EXPECT_EQ(read.err, "");
  EXPECT_EQ(read.out, hostile_text_as_shown() + "\n");
}

TEST(Markdown, HostileTextAddsNoMarkup) {
  const auto parsed = [](const std::string& text) {
    const fs::path file = saved("summary.md", render_markdown(summary_saying(text)));
    return run_process({{"cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e",
                         "strikethrough", file}})
        .out;
  };
  const auto tags = [](const std::string& html) {
    std::string names;
    for (std::size_t at = 0; (at = html.find('<', at)) != std::string::npos; ++at) {
      names += html.substr(at, html.find('>', at) + 1 - at);
    }
    return names;
  };
  const std::string html = parsed(hostile_text() + "\n\n# a\n- b");
  EXPECT_EQ(tags(html), tags(parsed("harmless")));
  EXPECT_THAT(html, HasSubstr("<td>&lt;/title&gt;&lt;/style&gt;&lt;script&gt;pwned=1"));
  EXPECT_THAT(html,
              HasSubstr("``` | *a* _b_ ~c~ [d](e) ![f](g) http://h.example www.i.example \\ "));
  EXPECT_THAT(html, Not(HasSubstr("\xff")));
}

}  // namespace
}  // namespace refrace::test
