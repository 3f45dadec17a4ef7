#include "pages/page_parts.hpp"

#include <fmt/format.h>

#include "text/numbers.hpp"

namespace refrace {
namespace {

void add_end(Element ends, std::string_view css_class, std::string_view name,
             const std::optional<NightMark>& mark) {
  Element end = ends.add("div", css_class);
  end.add("dt").text(name);
  if (!mark) {
    end.add("dd", "aside").text("no earlier night had a verdict");
    return;
  }
  Element night = end.add("dd").text(print_night({.night = mark->night}));
  if (mark->time != 0) night.text(" ").add("time", "aside").text(print_day(mark->time));
  const std::string revision = print_revision(*mark);
  if (!revision.empty()) end.add("dd", "aside").text(revision);
}

}  // namespace

Element add_card(Element parent, const Card& card) {
  Element details = parent.add("details", "card").set("id", card.id);
  if (card.is_open) details.set("open", "");
  Element summary = details.add("summary");
  summary.add("span", fmt::format("badge {}", card.label)).text(card.label);
  summary.text(" ").add("h3").text(card.title);
  if (card.is_unconfirmed) summary.text(" ").add("span", "badge").text("unconfirmed");
  summary.text(" ").add("span", "since").text(card.aside);
  summary.add("span", "cause").text(card.cause);
  return details.add("div", "body");
}

void add_spell(Element parent, const Spell& spell) {
  const Element ends = parent.add("dl", "spell");
  add_end(ends, spell.last_good ? "good" : "main", "Last good", spell.last_good);
  add_end(ends, "bad", "First bad", spell.first_bad);
  if (spell.fixed) add_end(ends, "good", "Fixed", spell.fixed);
  const std::string command = log_command(spell);
  if (!command.empty()) add_command(parent, command);
}

Element add_command(Element parent, std::string_view command) {
  Element box = parent.add("div", "command");
  const Element code = box.add("code").text(command);
  box.add("button").set("type", "button").set("aria-live", "polite").set("hidden", "").text("Copy");
  return code;
}

Table::Table(Element parent, std::string_view css_class, std::vector<std::string_view> headings)
    : headings_(std::move(headings)), body_(parent) {
  Element table = parent.add("div", "scrolls").add("table", css_class);
  Element row = table.add("thead").add("tr");
  for (const std::string_view heading : headings_) row.add("th").text(heading);
  body_ = table.add("tbody");
}

void Table::add_row(std::initializer_list<std::string_view> cells) {
  Element row = body_.add("tr");
  auto heading = headings_.begin();
  for (const std::string_view cell : cells)
    row.add("td").set("data-heading", *heading++).text(cell);
}

}  // namespace refrace
