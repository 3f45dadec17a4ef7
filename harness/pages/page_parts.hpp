// The larger parts of the HTML page. Their classes are those of page.css and page.js.
#pragma once

#include "pages/campaign_summary.hpp"
#include "pages/markup.hpp"

namespace refrace {

// Something that the night has to tell: a heading that opens.
struct Card {
  std::string id;
  std::string_view label;
  std::string title;
  std::string aside;
  std::string cause;
  bool is_open = false;
  bool is_unconfirmed = false;
};

// Returns its body.
Element add_card(Element parent, const Card& card);
// The nights at its two ends, and the command that lists the commits between.
void add_spell(Element parent, const Spell& spell);
// With a button that copies it. Returns the element that holds the text.
Element add_command(Element parent, std::string_view command);

// A name and then figures in each row.
class Table {
 public:
  Table(Element parent, std::string_view css_class, std::vector<std::string_view> headings);
  // A cell for each heading.
  void add_row(std::initializer_list<std::string_view> cells);

 private:
  std::vector<std::string_view> headings_;
  Element body_;
};

// The ids of their cards.
inline std::string anchor_of(const TrackedFinding& one) { return "finding-" + one.id; }
inline std::string anchor_of(const TrackedRegression& one) { return "regression-" + one.id; }
inline std::string anchor_of(const BenchGain& one) { return "gain-" + one.target; }

void add_card(Element parent, const TrackedFinding& finding, const CampaignSummary& summary);
void add_card(Element parent, const TrackedRegression& regression, const CampaignSummary& summary);
void add_card(Element parent, const BenchGain& gain, const CampaignSummary& summary);

void add_coverage_charts(Element parent, const CampaignSummary& summary);
void add_benchmark_charts(Element parent, const CampaignSummary& summary);
// The history of that one count, if there is any. The page must have the benchmarks' charts too.
void add_chart_of(Element parent, const BenchChange& change, const CampaignSummary& summary);

}  // namespace refrace
