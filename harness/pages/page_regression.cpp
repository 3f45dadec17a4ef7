// The cards of regressions and gains.
#include <fmt/format.h>

#include "pages/page_parts.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

void add_changes(Element body, const std::vector<BenchChange>& changes, std::string_view later,
                 const CampaignSummary& summary) {
  Element both = body.add("div", "changes");
  Table table(both, "", {"Count", "Baseline", later, "Change"});
  for (const auto& [target, operation, measure, before, after] : changes) {
    if (measure == "missing") {
      table.add_row({operation, "", "", "missing"});
    } else {
      table.add_row({fmt::format("{}: {}", operation, measure), print_number(before),
                     print_number(after),
                     before > 0 ? print_growth(before, after) : "+" + print_number(after)});
    }
  }
  add_chart_of(both, changes.front(), summary);
}

}  // namespace

void add_card(Element parent, const TrackedRegression& regression, const CampaignSummary& summary) {
  const Element body = add_card(parent, {.id = anchor_of(regression),
                                         .label = name_of(regression.standing),
                                         .title = "regression in " + regression.target,
                                         .aside = print_since(regression.spell),
                                         .cause = print_title(regression.changes),
                                         .is_open = regression.standing < Standing::Known});
  add_spell(body, regression.spell);
  add_changes(body, regression.changes, regression.fails() ? "Now" : "Then", summary);
}

void add_card(Element parent, const BenchGain& gain, const CampaignSummary& summary) {
  Element body = add_card(parent, {.id = anchor_of(gain),
                                   .label = "gain",
                                   .title = gain.target + " costs less",
                                   .cause = print_title(gain.changes)});
  body.add("p", "aside").text("The baseline now has these counts, so losing them fails a night.");
  add_changes(body, gain.changes, "Now", summary);
}

}  // namespace refrace
