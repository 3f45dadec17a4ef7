#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>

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
    title_.root().add("title").text(fmt::format("refrace: {}", print_verdict(summary)));
    add_verdict();
    add_good_news();
    nav_ = header_.add("nav");
    add_cards("Findings", findings_, true);
    add_cards("Benchmark regressions", regressions_, true);
    add_problems();
    for (const BenchGain& gain : summary.gains) add_card(section("Gains"), gain, summary);
    add_cards("Accepted and fixed", findings_, false);
    add_cards("Accepted and fixed", regressions_, false);
    add_targets();
    add_notes();
    add_histories();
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
  // Adds it, the first time.
  Element section(const std::string& title) {
    if (const auto found = sections_.find(title); found != sections_.end()) return found->second;
    std::string id = title;
    std::ranges::replace(id, ' ', '-');
    nav_.add("a").set("href", "#" + id).text(title);
    Element added = main_.add("section").set("id", id);
    added.add("h2").text(title);
    sections_.emplace(title, added);
    return added;
  }

  void add_verdict() {
    header_.set("class", passes(summary_) ? "good" : "bad");
    header_.add("p", "brand").text("refrace nightly");
    Element heading = header_.add("h1");
    heading.add("span").text(passes(summary_) ? "Passed: " : "Failed: ");
    const std::string verdict = print_verdict(summary_);
    const std::size_t good_news = verdict.find(';');
    heading.text(verdict.substr(0, good_news));
    if (good_news != std::string::npos) heading.add("small").text(verdict.substr(good_news));
    Element extent = header_.add("p").text(print_extent(summary_));
    const std::string revision = print_revision(summary_.tonight);
    if (!revision.empty()) extent.text(" Tested: " + revision + ".");
  }

  void add_good_news() {
    // More would push what fails off the first screen.
    constexpr std::size_t kMostShown = 6;
    struct Item {
      std::string label, anchor, text;
    };
    std::vector<Item> items;
    for (const TrackedFinding* one : findings_) {
      if (!ended_tonight(one->spell, summary_)) continue;
      items.push_back({"fixed", anchor_of(*one), one->target + ": " + print_name(*one)});
    }
    for (const TrackedRegression* one : regressions_) {
      if (!ended_tonight(one->spell, summary_)) continue;
      const BenchChange& lead = one->changes.front();
      items.push_back({"fixed", anchor_of(*one),
                       fmt::format("{}: the regression of {} ({})", one->target, lead.operation,
                                   lead.measure)});
    }
    for (const BenchGain& gain : summary_.gains) {
      items.push_back({"gain", anchor_of(gain), gain.target + ": " + print_title(gain.changes)});
    }
    if (items.empty()) return;
    Element list = header_.add("ul", "better").set("aria-label", "Better tonight");
    for (const auto& [label, anchor, text] : items | std::views::take(kMostShown)) {
      Element item = list.add("li");
      item.add("span", "badge " + label).text(label + " tonight");
      item.text(" ").add("a").set("href", "#" + url_encoded(anchor)).text(text);
    }
    if (items.size() > kMostShown) {
      list.add("li", "aside").text(fmt::format("and {} more below", items.size() - kMostShown));
    }
  }

  void add_cards(const std::string& title, const auto& tracked, bool failing) {
    for (const auto* one : tracked) {
      if (one->fails() == failing) add_card(section(title), *one, summary_);
    }
  }

  void add_problems() {
    for (const auto& [target, cause] : problems_of(summary_)) {
      if (!target.empty()) section("Problems").add("h3").text("No verdict on " + target);
      section("Problems").add("pre").text(cause);
    }
  }

  void add_targets() {
    if (summary_.targets.empty()) return;
    Table table(section("Targets"), "targets",
                {"Target", "Findings", "Benchmarks", "Executions", "Time", "Corpus"});
    for (const TargetSummary& target : summary_.targets) {
      const auto failing = std::ranges::count_if(summary_.findings, [&](const auto& finding) {
        return finding.fails() && finding.target == target.name;
      });
      table.add_row({target.name,
                     failing == 0 && !target.problem.empty() ? "no verdict" : with_commas(failing),
                     gate_label(target, summary_), with_commas(target.executions),
                     print_duration(target.seconds), print_corpus(target)});
    }
  }

  void add_histories() {
    if (!std::ranges::all_of(summary_.targets,
                             [](const auto& one) { return one.coverage.empty(); })) {
      section("Coverage")
          .add("p", "aside")
          .text(
              "Branches taken and pairs of accesses seen across threads, against the time searched "
              "over all nights. A line that still rises is worth more time.");
      add_coverage_charts(section("Coverage"), summary_);
    }
    if (summary_.benchmarks.empty()) return;
    section("Benchmarks")
        .add("p", "aside")
        .text(
            "Counts can fail a night; nanoseconds cannot. A ring marks where a regression began.");
    add_benchmark_charts(section("Benchmarks"), summary_);
  }

  void add_notes() {
    const std::vector<std::string> notes = notes_of(summary_);
    if (notes.empty()) return;
    Element list = section("Notes").add("ul");
    for (const std::string& note : notes) list.add("li").text(note);
  }

  const CampaignSummary& summary_;
  const std::vector<const TrackedFinding*> findings_ = in_reading_order(summary_);
  const std::vector<const TrackedRegression*> regressions_ = regressions_in_reading_order(summary_);
  std::map<std::string, Element> sections_;
  Markup title_;
  Markup body_;
  Element main_ = body_.root().add("main");
  Element header_ = main_.add("header");
  Element nav_ = header_;
};

}  // namespace

std::string render_html(const CampaignSummary& summary) { return Page(summary).html(); }

}  // namespace refrace
