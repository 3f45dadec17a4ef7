#include "pages/renderers.hpp"

#include <gmock/gmock.h>

#include <map>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>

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
  EXPECT_EQ(verdict_on(0), "pass: nothing new found; 1 finding fixed");
  EXPECT_EQ(verdict_on(1), "pass: nothing new found");
  EXPECT_EQ(verdict_on(2), "fail: 1 known finding");
  EXPECT_EQ(verdict_on(3), "fail: 1 returned finding");
  EXPECT_EQ(verdict_on(4), "fail: 1 new finding");
  const auto verdict_on_regression = [&](int regression, std::uint32_t tonight) {
    return verdict_with([&](CampaignSummary& summary) {
      summary.regressions = {busy.regressions[regression]};
      summary.tonight.night = tonight;
    });
  };
  EXPECT_EQ(verdict_on_regression(0, 12), "pass: nothing found; 1 regression fixed");
  EXPECT_EQ(verdict_on_regression(0, 13), "pass: nothing found");
  EXPECT_EQ(verdict_on_regression(1, 12), "fail: 1 known benchmark regression");
  EXPECT_EQ(verdict_on_regression(2, 12), "fail: 1 new benchmark regression");
  EXPECT_EQ(verdict_with([&](CampaignSummary& summary) { summary.gains = busy.gains; }),
            "pass: nothing found; 1 benchmark gain");
  EXPECT_EQ(verdict_with([&](CampaignSummary& summary) { summary.targets = busy.targets; }),
            "fail: 1 problem");
  EXPECT_EQ(verdict_with([](CampaignSummary& summary) { summary.targets[0].executions = 0; }),
            "fail: 1 problem");
}

TEST(Spell, SaysAsMuchAsIsKnown) {
  Spell spell{.first_bad = {.night = 3}};
  EXPECT_EQ(print_spell(spell), "since night 3; first bad: night 3");
  EXPECT_EQ(log_command(spell), "");
  spell.last_good = {.night = 2, .commit = std::string(40, 'a')};
  spell.first_bad = {3, 86'400, std::string(40, 'b'), true, "v2"};
  EXPECT_EQ(print_spell(spell),
            "since night 3; last good: night 2 (commit aaaaaaaaaa); first bad: night 3 "
            "(1970-01-02, commit bbbbbbbbbb with uncommitted changes, label v2)");
  EXPECT_EQ(log_command(spell), "git log aaaaaaaaaa..bbbbbbbbbb");
  spell.fixed = {.night = 4};
  EXPECT_THAT(print_spell(spell), StartsWith("fixed on night 4; last good: night 2"));
  spell.first_bad.commit = spell.last_good->commit;
  EXPECT_EQ(log_command(spell), "");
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

TEST(SummaryJson, GivesCommitsAndKeepsFixedRegressionsApart) {
  Json json = Json::parse(render_json(busy_summary()));
  EXPECT_EQ(json["commit"], busy_summary().tonight.commit);
  EXPECT_EQ(json["modified"], true);
  EXPECT_EQ(json["label"], "release-2");
  EXPECT_EQ(json["findings"][2]["last_good"], Json::parse(R"({"night": 4,
      "time": "2026-03-04T04:30:00Z", "commit": "04c0ffee00000000000000000000000000000000",
      "modified": false, "label": null})"));
  EXPECT_EQ(json["findings"][2].at("fixed"), nullptr);
  EXPECT_EQ(json["findings"][4]["fixed"]["night"], 12);
  ASSERT_EQ(json["regressions"].size(), 2U);
  EXPECT_EQ(json["regressions"][0]["status"], "new");
  EXPECT_EQ(json["regressions"][0]["after"], 25);
  EXPECT_EQ(json["regressions"][0]["changes"][1]["operation"], "upgrade");
  EXPECT_EQ(json["regressions"][1]["first_bad"]["night"], 5);
  EXPECT_EQ(json["fixed_regressions"][0]["id"], "gone");
  EXPECT_EQ(json["improvements"][0]["after"], 179);
  EXPECT_EQ(json["targets"][0]["gate"], "compared");
  EXPECT_EQ(json["targets"][1]["gate"], "not-run");
  EXPECT_EQ(json["benchmarks"][0]["measurements"][2].at("bytes"), nullptr);
  EXPECT_EQ(json["benchmarks"][11]["measurements"][2]["bytes"], 48);
  EXPECT_EQ(json["benchmarks"][11]["night"], 12);
  EXPECT_EQ(Json::parse(render_json({})).at("commit"), nullptr);
}

TEST(Junit, FailsJustWhatFailsTheNight) {
  const char* totals =
      "concat(/*/@tests, ' ', /*/@failures, ' ', /*/@errors, ' ', sum(/*/*/@skipped))";
  EXPECT_EQ(query(render_junit(quiet_summary()), totals), "2 0 0 0");
  EXPECT_EQ(query(render_junit({}), totals), "1 0 1 0");
  const std::string xml = render_junit(busy_summary());
  EXPECT_EQ(query(xml, totals), "10 5 1 1");
  EXPECT_EQ(query(xml, "//testcase[error]/@classname"), "broken");
  EXPECT_EQ(query(xml, "//skipped/@message"), "accepted: upstream's");
  EXPECT_THAT(query(xml, "//failure"), HasSubstr("refrace replay 'findings/it'\\''s new.ops'"));
  EXPECT_THAT(query(xml, "//failure"), HasSubstr("git log 11c0ffee00..12c0ffee00"));
}

TEST(Junit, ARegressionIsOneFailureAndAPassingGateOneCase) {
  CampaignSummary summary = busy_summary();
  const char* gates = "count(//testcase[@name = 'benchmarks'])";
  std::string xml = render_junit(summary);
  EXPECT_EQ(query(xml, gates), "0");
  const std::string body = query(xml, "//*[@name = 'benchmark clone: instructions']/failure");
  EXPECT_THAT(body, HasSubstr("last good: night 11 (2026-03-11, commit 11c0ffee00)"));
  EXPECT_THAT(body, HasSubstr("clone: instructions went from 20 to 25"));
  EXPECT_THAT(body, HasSubstr("upgrade: missing"));
  summary.regressions.resize(1);
  xml = render_junit(summary);
  EXPECT_EQ(query(xml, gates), "1");
  EXPECT_THAT(query(xml, "//*[@name = 'benchmarks']/system-out"), HasSubstr("190 to 179"));
  EXPECT_THAT(query(xml, "//*[@name = 'benchmark make: atomics']/system-out"),
              StartsWith("fixed on night 12"));
}

TEST(Junit, ANewNamesakeLeavesTheOlderCaseItsName) {
  CampaignSummary summary = busy_summary();
  summary.findings[4].signature = summary.findings[2].signature;
  ++summary.findings[4].first_seen;
  summary.problems = {"alike\nfirst", "alike\nsecond"};
  const std::string xml = render_junit(summary);
  EXPECT_THAT(query(xml, "//*[@name = 'use-after-free known.cpp:16']/*/@message"),
              StartsWith("known: "));
  EXPECT_THAT(query(xml, "//*[@name = 'use-after-free known.cpp:16 [new]']/*/@message"),
              StartsWith("new: "));
  EXPECT_EQ(query(xml, "count(//testcase[@name = preceding-sibling::*/@name])"), "0");
}

// What junit-10.xsd, of Jenkins' xunit plugin, requires and allows of the elements that we use.
TEST(Junit, KeepsToJenkinsSchema) {
  struct Rule {
    std::set<std::string> required, optional, children;
  };
  const Rule outcome{.optional = {"type", "message"}};
  const std::map<std::string, Rule> rules = {
      {"testsuites", {{}, {"name", "time", "tests", "failures", "errors"}, {"testsuite"}}},
      {"testsuite",
       {{"name", "tests", "failures", "errors"}, {"time", "skipped", "timestamp"}, {"testcase"}}},
      {"testcase",
       {{"name"}, {"time", "classname"}, {"skipped", "error", "failure", "system-out"}}},
      {"skipped", outcome},
      {"error", outcome},
      {"failure", outcome},
      {"system-out", {}}};
  CampaignSummary summary = busy_summary();
  summary.targets[0].seconds = 1234567.891234;
  pugi::xml_document document;
  ASSERT_TRUE(document.load_string(render_junit(summary).c_str()));
  EXPECT_STREQ(document.document_element().name(), "testsuites");
  for (const pugi::xpath_node& match : document.select_nodes("//*")) {
    const pugi::xml_node node = match.node();
    Rule rule = rules.at(node.name());
    for (const pugi::xml_attribute attribute : node.attributes()) {
      EXPECT_EQ(rule.required.erase(attribute.name()) + rule.optional.erase(attribute.name()), 1U)
          << attribute.name() << " on " << node.name();
    }
    EXPECT_THAT(rule.required, testing::IsEmpty());
    for (const pugi::xpath_node& child : node.select_nodes("*")) {
      EXPECT_THAT(rule.children, testing::Contains(child.node().name()));
    }
    EXPECT_THAT(node.attribute("time").as_string("0"),
                testing::MatchesRegex("[0-9]+(\\.[0-9]{1,3})?"));
  }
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

TEST(Markdown, TellsOfARegressionAsOfAFinding) {
  const std::string text = render_markdown(busy_summary());
  for (const char* part :
       {"Tested: commit 12c0ffee00 with uncommitted changes, label release-2.",
        "### Better tonight\n\n- **Fixed** in counted: use-after-free fixed.cpp",
        "- **Fixed** in counted: make\\: atomics", "- **Gain** in counted: make\\: instructions",
        "| known, since night 5 | counted | use-after-free",
        "| known, since night 5 | counted | make\\: bytes went from 32 to 48 (+50.0%) | night 4 ",
        "(2026-03-04, commit 04c0ffee00) | night 5 (2026-03-05, commit 05c0ffee00) |",
        "| **new**, since night 12 | counted | clone", "| fixed, on night 12 | counted | make",
        "  upgrade: missing", "  git log 04c0ffee00..05c0ffee00\n"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Html, ALongCampaignStaysSmall) {
  const std::size_t size = render_html(long_summary()).size();
  RecordProperty("bytes", std::to_string(size));
  EXPECT_LT(size, 600'000U);
}

TEST(Html, WithoutItsScriptAReplayCommandIsForTheCampaignFolder) {
  CampaignSummary summary = busy_summary();
  for (const std::string folder : {"/old/place", "../out", "./out/", "."}) {
    summary.folder = folder;
    summary.findings[4].reproducer = folder + "/findings/t/a.ops";
    EXPECT_THAT(render_html(summary), HasSubstr(">refrace replay findings/t/a.ops</code>"))
        << folder;
  }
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
  EXPECT_EQ(query(xml, "//testcase[failure]/@classname"), hostile_text_as_shown());
  EXPECT_THAT(query(xml, "//failure/../@name"), StartsWith(hostile_text_as_shown()));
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
