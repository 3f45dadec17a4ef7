#include "pages/renderers.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "cli/base/process.hpp"
#include "pages/tests/sample.hpp"
#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::ordered_json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

std::string query(const std::string& xml, const char* xpath) {
  pugi::xml_document document;
  EXPECT_TRUE(document.load_string(xml.c_str()));
  return pugi::xpath_query(xpath).evaluate_string(document);
}

TEST(Verdict, EachKindOfTroubleFailsANightByItself) {
  const CampaignSummary busy = busy_summary();
  const auto verdict_with = [](auto change) {
    CampaignSummary summary = quiet_summary();
    change(summary);
    return (passes(summary) ? "pass: " : "fail: ") + print_verdict(summary);
  };
  const auto verdict_on = [&](int finding) {
    return verdict_with(
        [&](CampaignSummary& summary) { summary.findings = {busy.findings[finding]}; });
  };
  EXPECT_EQ(verdict_with([](CampaignSummary&) {}), "pass: nothing found");
  EXPECT_EQ(verdict_on(0), "pass: nothing new found");
  EXPECT_EQ(verdict_on(1), "pass: nothing new found");
  EXPECT_EQ(verdict_on(2), "fail: 1 known finding");
  EXPECT_EQ(verdict_on(3), "fail: 1 returned finding");
  EXPECT_EQ(verdict_on(4), "fail: 1 new finding");
  EXPECT_EQ(verdict_with([&](CampaignSummary& summary) { summary.regressions = busy.regressions; }),
            "fail: 1 benchmark regression");
  EXPECT_EQ(verdict_with([&](CampaignSummary& summary) { summary.targets = busy.targets; }),
            "fail: 1 problem");
  EXPECT_EQ(verdict_with([](CampaignSummary& summary) { summary.targets[0].executions = 0; }),
            "fail: 1 problem");
}

TEST(FindingView, ComesBackFromJsonAsItWas) {
  const FindingView view = busy_summary().findings[0].view;
  Json json = Json::parse(Json(view).dump());
  EXPECT_EQ(print_view(json.get<FindingView>(), "t", "r"), print_view(view, "t", "r"));
  json["interleaving"][0]["thread"] = "one";
  EXPECT_THROW(json.get<FindingView>(), Json::exception);
}

TEST(SummaryJson, HasItsVersionAndTheNewsFirst) {
  const Json json = Json::parse(render_json(busy_summary()));
  EXPECT_EQ(json["version"], 1);
  EXPECT_EQ(json["passed"], false);
  EXPECT_EQ(json["time"], "2026-03-12T04:30:00Z");
  std::vector<std::string> ids;
  for (const Json& finding : json["findings"]) ids.push_back(finding["id"]);
  EXPECT_THAT(ids, ElementsAre("new", "returned", "known", "accepted", "fixed"));
  EXPECT_EQ(json["problems"][0]["target"], "broken");
  EXPECT_EQ(json["targets"][0]["coverage"]["race"][0]["features"], 1000);
  EXPECT_EQ(json["benchmarks"][11]["measurements"][0]["instructions"], 25);
}

TEST(Junit, FailsJustWhatFailsTheNight) {
  const char* totals = "concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors, ' ', /*/@skipped)";
  EXPECT_EQ(query(render_junit(quiet_summary()), totals), "1 0 0 0");
  EXPECT_EQ(query(render_junit({}), totals), "1 0 1 0");
  const std::string xml = render_junit(busy_summary());
  EXPECT_EQ(query(xml, totals), "8 4 1 1");
  EXPECT_EQ(query(xml, "//testcase[error]/@classname"), "broken");
  EXPECT_EQ(query(xml, "//skipped/@message"), "accepted: upstream's");
  EXPECT_THAT(query(xml, "//failure"), HasSubstr("refrace replay 'findings/it'\\''s new.ops'"));
}

TEST(Markdown, StartsWithTheVerdictAndStaysWithinWhatAJobPageTakes) {
  CampaignSummary summary = busy_summary();
  EXPECT_THAT(render_markdown(summary), StartsWith("## refrace failed: 1 new finding, 1 returned"));
  summary.findings.resize(3000, summary.findings.back());
  summary.problems = {std::string(2'000'000, 'x')};
  const std::string text = render_markdown(summary);
  EXPECT_LT(text.size(), 1U << 20);
  EXPECT_THAT(text, HasSubstr(" more in index.html"));
  EXPECT_THAT(text, HasSubstr("### Targets"));
}

TEST(Markdown, ShowsAControlCharacterAsItsPicture) {
  const std::string text = render_markdown(summary_saying("one\033two"));
  EXPECT_THAT(text, HasSubstr("| one\u241btwo |"));
  EXPECT_THAT(text, HasSubstr(" in one\u241btwo: "));
}

TEST(HostileText, StaysTextInJsonAndJunit) {
  const CampaignSummary summary = summary_saying(hostile_text());
  const Json json = Json::parse(render_json(summary));
  EXPECT_EQ(json["findings"][0]["report"]["cause"], hostile_text_as_shown());
  EXPECT_THAT(json["findings"][0]["target"].get<std::string>(),
              StartsWith(hostile_text().substr(0, hostile_text().find('\xff'))));
  const std::string xml = render_junit(summary);
  EXPECT_EQ(query(xml, "//failure/../@name"), hostile_text_as_shown());
  EXPECT_EQ(query(xml, "//error"), hostile_text_as_shown());
}

TEST(HostileText, APathSurvivesBeingShownAndPastedIntoAShell) {
  for (const std::string path : {"a b'c\"$(d)`e`\\", "new\nline", "\x1b\xff'\\7", "\u00e9"}) {
    const std::string shown = printable(replay_command(path));
    const std::string script = "refrace() { printf %s \"$2\"; }; " + shown;
    EXPECT_EQ(run_process({{"bash", "-c", script}}).out, path) << shown;
  }
  EXPECT_EQ(replay_command("-x.ops"), "refrace replay ./-x.ops");
}

}  // namespace
}  // namespace refrace::test
