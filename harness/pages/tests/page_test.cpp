// The page in Chromium.
#include <gmock/gmock.h>

#include "pages/markup.hpp"
#include "pages/renderers.hpp"
#include "pages/tests/browser.hpp"
#include "pages/tests/sample.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

// The files and their screenshots stay in the build folder, to be looked at.
fs::path kept(const std::string& name, const std::string& text) {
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
    browser->call("Page.bringToFront");
  }
  static void TearDownTestSuite() { browser.reset(); }

  static void open(const CampaignSummary& summary, int width = 1200,
                   const std::string& scheme = "light") {
    browser->open(kept("index.html", render_html(summary)), width, scheme);
  }

  // `expression` of each element `e` that the selector matches.
  static Json each(const std::string& selector, const std::string& expression) {
    return browser->evaluate("[...document.querySelectorAll(" + Json(selector).dump() +
                             ")].map(e => " + expression + ")");
  }

  static void tab_to(const std::string& selector) {
    const std::string is_there = "document.activeElement.matches(" + Json(selector).dump() + ")";
    for (int presses = 0; browser->evaluate(is_there) != true; ++presses) {
      ASSERT_LT(presses, 60) << selector;
      browser->press("Tab");
    }
  }

  // Under the chart that the selector matches.
  static std::string reading(const std::string& chart) {
    return each(chart,
                "[...e.querySelectorAll('.legend b, .when')].map(e => e.innerText).join(' | ')")[0];
  }

  static inline std::optional<Browser> browser;
};

TEST_F(Page, HasTheVerdictFirstAndThenTheNews) {
  open(busy_summary());
  EXPECT_EQ(each("h1", "e.innerText")[0], "Failed: " + print_verdict(busy_summary()));
  EXPECT_THAT(each("header", "e.innerText")[0].get<std::string>(),
              HasSubstr("commit 12c0ffee00 with uncommitted changes, label release-2"));
  EXPECT_EQ(each(".card", "e.querySelector('.badge').innerText + (e.open ? ', open' : '')"),
            Json({"new, open", "returned, open", "known", "new, open", "known", "gain", "accepted",
                  "fixed", "fixed"}));
  EXPECT_EQ(each(".better a", "document.querySelector(e.hash).id"),
            Json({"finding-fixed", "regression-gone", "gain-counted"}));
  EXPECT_THAT(each("nav a", "document.querySelector(e.hash) != null"), testing::Each(true));
  open(quiet_summary());
  EXPECT_EQ(each("h1", "e.innerText")[0], "Passed: nothing found");
  open({});
  EXPECT_EQ(each("pre", "e.innerText")[0], "nothing was executed");
}

TEST_F(Page, TellsOfARegressionAsOfAFinding) {
  open(busy_summary());
  for (const std::string card : {"#finding-known", "#regression-larger"}) {
    EXPECT_EQ(each(card + " :is(.since, .spell dd, .body > .command code)", "e.textContent"),
              Json({"since night 5", "night 4 2026-03-04", "commit 04c0ffee00",
                    "night 5 2026-03-05", "commit 05c0ffee00", "git log 04c0ffee00..05c0ffee00"}));
  }
  EXPECT_EQ(each("#regression-slower tbody tr", "e.innerText"),
            Json({"clone: instructions\t20\t25\t+25.0%", "upgrade\t\t\tmissing"}));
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

TEST_F(Page, AReplayCommandNamesTheFileWhereverTheFolderIs) {
  for (const std::string name :
       {"plain", "it's \"$(a)\" `b` \\ 100%41 #?&; \u00e9", "new\nline\t\x1b\xff'\\7"}) {
    const fs::path page = kept(name + "/index.html", render_html(busy_summary()));
    browser->open(page, 1200, "light");
    const std::string shown = each("#finding-new .replay", "e.firstChild.firstChild.innerText")[0];
    const std::string script = "refrace() { printf %s \"$2\"; }; " + shown;
    EXPECT_EQ(run_process({{"bash", "-c", script}}).out,
              (page.parent_path() / "findings/it's new.ops").string());
    EXPECT_THAT(each(".replay p", "e.innerText"), IsEmpty());
    fs::remove_all(page.parent_path());
  }
}

TEST_F(Page, AwayFromItsFolderAReplayCommandSaysWhereToRunIt) {
  open({});
  browser->call("Page.navigate",
                {{"url", "data:text/html," + url_encoded(render_html(busy_summary()))}});
  browser->wait_until("document.querySelector('[role=slider]')");
  EXPECT_EQ(each("#finding-new .replay :is(code, p)", "e.innerText")[0],
            "refrace replay 'findings/it'\\''s new.ops'");
  EXPECT_THAT(each(".replay p", "e.innerText")[0].get<std::string>(), HasSubstr("campaign folder"));
}

TEST_F(Page, SaysCopiedOnlyIfItWasAndOnlyForAMoment) {
  const auto labels_after_a_press = [] {
    browser->evaluate(R"(window.labels = [];
        new MutationObserver(([change]) => labels.push(change.target.textContent))
            .observe(document.querySelector('.replay button'), {childList: true}))");
    tab_to(".replay button");
    browser->press("Enter");
    browser->wait_until("labels.length == 2");
    return browser->evaluate("labels");
  };
  open(busy_summary());
  EXPECT_EQ(labels_after_a_press(), Json({"Copied", "Copy"}));
  const Json command = each(".replay code", "e.innerText")[0];
  EXPECT_EQ(browser->evaluate("navigator.clipboard.readText()"), command);

  open(busy_summary());
  browser->evaluate("navigator.clipboard.writeText = () => Promise.reject(new Error('denied'))");
  EXPECT_EQ(labels_after_a_press(), Json({"Selected", "Copy"}));
  EXPECT_EQ(browser->evaluate("getSelection().toString()"), command);
}

TEST_F(Page, ChartsEveryMeasureAndMarksWhatRegressed) {
  open(busy_summary());
  const std::string heights = "[...e.points].map(point => point.y)";
  const Json coverage = each("#Coverage polyline", heights);
  ASSERT_EQ(coverage.size(), 2U);
  EXPECT_GT(coverage[0].front(), coverage[0].back());
  const Json clone = each("#Benchmarks polyline", heights)[0];
  EXPECT_GT(clone.front(), clone.back());
  EXPECT_EQ(
      each("#Benchmarks figcaption", "e.textContent"),
      Json({"clone instructions regressed", "make instructions", "clone atomics", "clone locked",
            "make allocations", "make bytes regressed", "clone nanoseconds", "make nanoseconds"}));
  const Json nights = each("#nights li", "e.dataset.x");
  EXPECT_EQ(each("#Benchmarks .ring", "e.getAttribute('cx')"),
            Json::array({nights[11], nights[4]}));
}

TEST_F(Page, AChartIsReadByTouchOnAPhone) {
  open(busy_summary(), 360);
  const std::string chart = "#regression-slower .chart";
  each(chart, "e.scrollIntoView({block: 'center'})");
  const Json box = each(chart + " svg", "e.getBoundingClientRect().toJSON()")[0];
  const auto at = [&](double share) {
    return Json{{"x", box["x"].get<double>() + share * box["width"].get<double>()},
                {"y", box["y"].get<double>() + 40}};
  };
  EXPECT_THAT(reading(chart), StartsWith("25 | night 12 "));
  browser->touch({at(0.14)});
  EXPECT_EQ(reading(chart), "20 | night 1 (2026-03-01, commit 01c0ffee00)");
  browser->touch({at(0.2), at(0.4), at(0.6), at(0.9)});
  EXPECT_EQ(reading(chart), "20 | night 11 (2026-03-11, commit 11c0ffee00)");
}

TEST_F(Page, IsReadByKeyboard) {
  open(busy_summary());
  tab_to("#regression-larger summary");
  browser->press("Enter");
  tab_to("#regression-larger svg");
  const std::string focused = ".chart:focus-within";
  browser->press("Home");
  EXPECT_EQ(reading(focused), "none | night 1 (2026-03-01, commit 01c0ffee00)");
  for (int i = 0; i < 4; ++i) browser->press("ArrowRight");
  EXPECT_THAT(reading(focused), StartsWith("48 | night 5 "));
  browser->press("ArrowLeft");
  EXPECT_EQ(
      each(":focus", "[e.role, e.ariaLabel, e.ariaValueText]")[0],
      Json({"slider", "make, bytes", "counted: 32; night 4 (2026-03-04, commit 04c0ffee00)"}));

  tab_to("#Coverage svg");
  browser->press("ArrowLeft");
  EXPECT_EQ(reading(focused),
            "2,819 | 3,534 | after 13.8 h, night 11 (2026-03-11, commit 11c0ffee00)");
  tab_to("#Benchmarks svg");
  browser->press("PageDown");
  browser->press("Home");
  EXPECT_THAT(reading(focused), StartsWith("190 | night 1 "));
}

TEST_F(Page, ALongCampaignHasFewTabStops) {
  open(long_summary());
  each("details", "e.open = true");
  EXPECT_EQ(each("#Benchmarks svg", "0").size(), 150U);
  EXPECT_EQ(each("#Benchmarks svg[tabindex='0']", "e.ariaLabel"),
            Json({"op20, instructions", "op20, atomics", "op20, locked", "op20, allocations",
                  "op20, bytes", "op1, nanoseconds"}));
  EXPECT_EQ(each("#nights li", "0").size(), 90U);
}

TEST_F(Page, FitsWideAndNarrowWindowsInLightAndDark) {
  for (const int width : {1200, 360}) {
    for (const std::string scheme : {"light", "dark"}) {
      open(busy_summary(), width, scheme);
      kept(scheme + "-" + std::to_string(width) + ".png", browser->screenshot_png());
      const Json red = each("body", "+getComputedStyle(e).backgroundColor.match(/\\d+/)")[0];
      EXPECT_EQ(red < 128, scheme == "dark");
    }
    EXPECT_THAT(each(".scrolls", "e.scrollWidth - e.clientWidth"), testing::Each(0));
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
  EXPECT_EQ(each("svg", "e.ariaLabel")[0], hostile_text_as_shown() + ", features");
}

}  // namespace
}  // namespace refrace::test
