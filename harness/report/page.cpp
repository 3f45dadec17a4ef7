#include <fmt/format.h>

#include <algorithm>

#include "report/figures.hpp"
#include "report/layout.hpp"
#include "report/page_parts.hpp"
#include "report/renderers.hpp"

namespace refrace {
namespace {

constexpr std::string_view kFrame =
#include "page.html.inc"
    ;

class Page {
 public:
  explicit Page(const Digest& digest) : digest_(digest) {
    const std::string verdict = passes(digest) ? "Passed" : "Failed";
    title_.root().add("title").text(fmt::format("refrace: {}", print_verdict(digest)));
    header_.set("class", passes(digest) ? "good" : "bad");
    header_.add("p", "brand").text("refrace nightly");
    Element heading = header_.add("h1");
    heading.add("span").text(verdict + ": ");
    heading.text(print_verdict(digest));
    header_.add("p").text(print_extent(digest));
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
    // The later one first, so that neither search meets the digest's text.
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
    if (std::ranges::count(digest_.findings, failing, &TrackedFinding::fails) == 0) return;
    const Element section = add_section(title);
    for (const TrackedFinding* finding : in_reading_order(digest_)) {
      if (finding->fails() == failing) add_finding(section, *finding);
    }
  }

  void add_problems() {
    const std::vector<Problem> problems = problems_of(digest_);
    if (problems.empty()) return;
    Element section = add_section("Problems");
    for (const auto& [target, cause] : problems) {
      if (!target.empty()) section.add("h3").text("No verdict on " + target);
      section.add("pre").text(cause);
    }
  }

  void add_regressions() {
    if (digest_.regressions.empty()) return;
    const Element table =
        add_table(add_section("Benchmark regressions"), "", {"Target", "Operation", "Change"});
    for (const BenchRegression& regression : digest_.regressions) {
      add_row(table, {regression.target, regression.operation, print_change(regression)});
    }
  }

  void add_targets() {
    if (digest_.targets.empty()) return;
    const Element table = add_table(add_section("Targets"), "figures",
                                    {"Target", "Failing", "Executions", "Time", "Corpus"});
    for (const TargetDigest& target : digest_.targets) {
      const auto failing = std::ranges::count_if(digest_.findings, [&](const auto& finding) {
        return finding.fails() && finding.target == target.name;
      });
      add_row(table, {target.name,
                      failing == 0 && !target.problem.empty() ? "no verdict" : with_commas(failing),
                      with_commas(target.executions), print_duration(target.seconds),
                      with_commas(target.corpus_entries)});
    }
  }

  void add_histories() {
    if (!std::ranges::all_of(digest_.targets,
                             [](const auto& one) { return one.coverage.empty(); })) {
      Element section = add_section("Coverage");
      section.add("p", "aside")
          .text(
              "Branches taken and pairs of accesses seen across threads, against the time searched "
              "over all nights. A line that still rises is worth more time.");
      add_coverage_charts(section, digest_);
    }
    if (!digest_.benchmarks.empty()) add_benchmark_charts(add_section("Benchmarks"), digest_);
  }

  void add_notes() {
    const std::vector<std::string> notes = notes_of(digest_);
    if (notes.empty()) return;
    Element list = add_section("Notes").add("ul");
    for (const std::string& note : notes) list.add("li").text(note);
  }

  const Digest& digest_;
  Markup title_;
  Markup body_;
  Element main_ = body_.root().add("main");
  Element header_ = main_.add("header");
  Element nav_ = header_;
};

}  // namespace

std::string render_html(const Digest& digest) { return Page(digest).html(); }

}  // namespace refrace
