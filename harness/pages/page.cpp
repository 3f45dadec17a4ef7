#include <fmt/format.h>

#include <algorithm>

#include "pages/page_parts.hpp"
#include "pages/renderers.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

constexpr std::string_view kFrame =
#include "page.html.inc"
    ;

class Page {
 public:
  explicit Page(const CampaignSummary& summary) : summary_(summary) {
    const std::string verdict = passes(summary) ? "Passed" : "Failed";
    title_.root().add("title").text(fmt::format("refrace: {}", print_verdict(summary)));
    header_.set("class", passes(summary) ? "good" : "bad");
    header_.add("p", "brand").text("refrace nightly");
    Element heading = header_.add("h1");
    heading.add("span").text(verdict + ": ");
    heading.text(print_verdict(summary));
    header_.add("p").text(print_extent(summary));
    nav_ = header_.add("nav");
    add_findings("Findings", true);
    add_problems();
    add_regressions();
    add_findings("Accepted and fixed", false);
    add_targets();
    add_histories();
    add_notes();
  }

  std::string html() const {
    constexpr std::string_view kTitle = "<title></title>";
    constexpr std::string_view kBody = "<main></main>";
    // The later one first, so that neither search meets the summary's text.
    std::string text(kFrame);
    text.replace(kFrame.find(kBody), kBody.size(), body_.html());
    return text.replace(kFrame.find(kTitle), kTitle.size(), title_.html());
  }

 private:
  Element add_section(const std::string& title) {
    std::string id = title;
    std::ranges::replace(id, ' ', '-');
    nav_.add("a").set("href", "#" + id).text(title);
    Element section = main_.add("section").set("id", id);
    section.add("h2").text(title);
    return section;
  }

  static Element add_table(Element parent, std::string_view css_class,
                           std::initializer_list<std::string_view> headings) {
    Element table = parent.add("div", "scrolls").add("table", css_class);
    Element row = table.add("thead").add("tr");
    for (const std::string_view heading : headings) row.add("th").text(heading);
    return table.add("tbody");
  }

  static void add_row(Element table, std::initializer_list<std::string_view> cells) {
    Element row = table.add("tr");
    for (const std::string_view cell : cells) row.add("td").text(cell);
  }

  void add_findings(const std::string& title, bool failing) {
    if (std::ranges::count(summary_.findings, failing, &TrackedFinding::fails) == 0) return;
    const Element section = add_section(title);
    for (const TrackedFinding* finding : in_reading_order(summary_)) {
      if (finding->fails() == failing) add_finding(section, *finding);
    }
  }

  void add_problems() {
    const std::vector<Problem> problems = problems_of(summary_);
    if (problems.empty()) return;
    Element section = add_section("Problems");
    for (const auto& [target, cause] : problems) {
      if (!target.empty()) section.add("h3").text("No verdict on " + target);
      section.add("pre").text(cause);
    }
  }

  void add_regressions() {
    if (summary_.regressions.empty()) return;
    const Element table =
        add_table(add_section("Benchmark regressions"), "", {"Target", "Operation", "Change"});
    for (const TrackedRegression& tracked : summary_.regressions) {
      const BenchChange& regression = tracked.changes.front();
      add_row(table, {regression.target, regression.operation, print_change(regression)});
    }
  }

  void add_targets() {
    if (summary_.targets.empty()) return;
    const Element table = add_table(add_section("Targets"), "figures",
                                    {"Target", "Failing", "Executions", "Time", "Corpus"});
    for (const TargetSummary& target : summary_.targets) {
      const auto failing = std::ranges::count_if(summary_.findings, [&](const auto& finding) {
        return finding.fails() && finding.target == target.name;
      });
      add_row(table, {target.name,
                      failing == 0 && !target.problem.empty() ? "no verdict" : with_commas(failing),
                      with_commas(target.executions), print_duration(target.seconds),
                      with_commas(target.corpus_entries)});
    }
  }

  void add_histories() {
    if (!std::ranges::all_of(summary_.targets,
                             [](const auto& one) { return one.coverage.empty(); })) {
      Element section = add_section("Coverage");
      section.add("p", "aside")
          .text(
              "Branches taken and pairs of accesses seen across threads, against the time searched "
              "over all nights. A line that still rises is worth more time.");
      add_coverage_charts(section, summary_);
    }
    if (!summary_.benchmarks.empty()) add_benchmark_charts(add_section("Benchmarks"), summary_);
  }

  void add_notes() {
    const std::vector<std::string> notes = notes_of(summary_);
    if (notes.empty()) return;
    Element list = add_section("Notes").add("ul");
    for (const std::string& note : notes) list.add("li").text(note);
  }

  const CampaignSummary& summary_;
  Markup title_;
  Markup body_;
  Element main_ = body_.root().add("main");
  Element header_ = main_.add("header");
  Element nav_ = header_;
};

}  // namespace

std::string render_html(const CampaignSummary& summary) { return Page(summary).html(); }

}  // namespace refrace
