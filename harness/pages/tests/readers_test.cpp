// Each format in a reader that people use: Chromium, libxml2, and GitHub's Markdown parser.
#include <gmock/gmock.h>

#include "pages/renderers.hpp"
#include "pages/tests/browser.hpp"
#include "pages/tests/sample.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

// The files and their screenshots stay in the build folder, to be looked at.
fs::path saved(const std::string& name, const std::string& text) {
  const fs::path path = fs::path(REFRACE_PAGES_DIR) / name;
  write_file(path, text);
  return path;
}

class Page : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    const fs::path profile = fs::path(REFRACE_PAGES_DIR) / "profile";
    fs::remove_all(profile);
    browser.emplace(profile);
  }
  static void TearDownTestSuite() { browser.reset(); }

  static void open(const CampaignSummary& summary, int width = 1200,
                   const std::string& scheme = "light") {
    browser->open(saved("index.html", render_html(summary)), width, scheme);
  }

  // `expression` of each element `e` that the selector matches.
  static Json each(const std::string& selector, const std::string& expression) {
    return browser->evaluate("[...document.querySelectorAll(" + Json(selector).dump() +
                             ")].map(e => " + expression + ")");
  }

  static inline std::optional<Browser> browser;
};

TEST_F(Page, HasTheVerdictFirstAndThenTheNews) {
  open(busy_summary());
  EXPECT_EQ(each("h1", "e.innerText")[0],
            "Failed: 1 new finding, 1 returned finding, 1 known finding, 1 problem, 1 benchmark "
            "regression");
  EXPECT_EQ(each(".finding", "e.querySelector('.badge').innerText + (e.open ? ', open' : '')"),
            Json({"new, open", "returned, open", "known", "accepted", "fixed"}));
  EXPECT_THAT(each("nav a", "document.querySelector(e.hash) != null"), testing::Each(true));
  open(quiet_summary());
  EXPECT_EQ(each("h1", "e.innerText")[0], "Passed: nothing found");
  open({});
  EXPECT_EQ(each("pre", "e.innerText")[0], "nothing was executed");
}

TEST_F(Page, AsksForNothingButItselfAndHasNoError) {
  open(busy_summary());
  EXPECT_EQ(browser->events("Network.requestWillBeSent").size(), 1U);
  EXPECT_THAT(browser->events("Log.entryAdded"), IsEmpty());
  EXPECT_THAT(browser->events("Runtime.exceptionThrown"), IsEmpty());
}

TEST_F(Page, DrawsEachThreadInALaneOfItsOwn) {
  for (const int width : {1200, 360}) {
    open(busy_summary(), width);
    EXPECT_EQ(each("#finding-new .turn h5", "e.innerText"),
              Json({"thread 1", "thread 2", "thread 1", "main"}));
    const Json boxes = each("#finding-new .turn", "e.getBoundingClientRect().toJSON()");
    EXPECT_EQ(boxes[0]["left"], boxes[2]["left"]);
    EXPECT_LT(boxes[3]["left"], boxes[0]["left"]);
    EXPECT_LT(boxes[0][width > 800 ? "right" : "left"], boxes[1]["left"]);
    EXPECT_LE(boxes[0]["bottom"], boxes[1]["top"]);
  }
}

TEST_F(Page, CopiesTheReplayCommand) {
  open(busy_summary());
  browser->call("Page.bringToFront");
  browser->evaluate("document.querySelector('button').onclick()");
  EXPECT_EQ(browser->evaluate("navigator.clipboard.readText()"),
            "refrace replay 'findings/it'\\''s new.ops'");
  EXPECT_EQ(each("button", "e.innerText")[0], "Copied");
}

TEST_F(Page, ChartsEveryNight) {
  open(busy_summary());
  const std::string heights = "[...e.points].map(point => point.y)";
  const Json coverage = each("#Coverage polyline", heights);
  ASSERT_EQ(coverage.size(), 2U);
  EXPECT_GT(coverage[0].front(), coverage[0].back());
  const Json clone = each("#Benchmarks polyline", heights)[0];
  ASSERT_EQ(clone.size(), 12U);
  EXPECT_EQ(clone[0], clone[10]);
  EXPECT_GT(clone[10], clone[11]);
  EXPECT_EQ(each("figcaption:has(.badge)", "e.innerText"), Json({"clone regressed"}));
}

TEST_F(Page, FitsWideAndNarrowWindowsInLightAndDark) {
  for (const int width : {1200, 360}) {
    for (const std::string scheme : {"light", "dark"}) {
      open(busy_summary(), width, scheme);
      saved(scheme + "-" + std::to_string(width) + ".png", browser->screenshot_png());
      const Json red = each("body", "+getComputedStyle(e).backgroundColor.match(/\\d+/)")[0];
      EXPECT_EQ(red < 128, scheme == "dark");
    }
    for (const CampaignSummary& summary : {busy_summary(), summary_saying(std::string(400, 'W'))}) {
      open(summary, width);
      each("details", "e.open = true");
      EXPECT_EQ(each("html", "e.scrollWidth")[0], width);
    }
  }
}

TEST_F(Page, HostileTextAddsNoElementOrAttribute) {
  const std::string shape = "[e.tagName, ...e.getAttributeNames()].join()";
  open(summary_saying("harmless"));
  const Json harmless = each("*", shape);
  open(summary_saying(hostile_text()));
  EXPECT_EQ(each("*", shape), harmless);
  EXPECT_EQ(browser->evaluate("typeof pwned"), "undefined");
  EXPECT_EQ(each(".cause", "e.textContent")[0], hostile_text_as_shown());
  EXPECT_EQ(each("svg", "e.ariaLabel")[0], hostile_text_as_shown());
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
