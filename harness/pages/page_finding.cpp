#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "pages/page_parts.hpp"
#include "text/layout.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

std::string colour_of(std::uint32_t thread) {
  return thread == 0 ? "main" : fmt::format("c{}", (thread - 1) % 6);
}

void add_program(Element parent, const std::vector<Listing>& program) {
  Element listings = parent.add("div", "listings");
  std::uint32_t thread = 0;
  for (const Listing& listing : program) {
    Element box = listings.add("div", "listing " + colour_of(listing.is_thread ? ++thread : 0));
    box.add("h5").text(listing.title);
    for (const auto& [op, outcome] : listing.lines) {
      box.add("div", "line").text(op + " ").add("span", "aside").text(outcome);
    }
  }
}

void add_moment(Element turn, const Moment& moment) {
  constexpr std::uint32_t kDeepest = 6;
  constexpr std::array kClasses = {"line operation", "line destructor", "line", "line aside",
                                   "line failure"};
  Element line = turn.add("div", kClasses.at(static_cast<std::size_t>(moment.kind)))
                     .set("style", fmt::format("--depth:{}", std::min(moment.depth, kDeepest)));
  line.add("span").text(moment.text);
  if (!moment.place.empty()) line.text(" ").add("span", "aside").text(moment.place);
}

// Time runs down. Each turn of a thread is a box in its lane, joined to the turn before.
void add_lanes(Element parent, const FindingView& view) {
  constexpr std::size_t kMostSideBySide = 4;
  std::set<std::uint32_t> threads;
  for (const Moment& moment : view.interleaving) {
    if (moment.kind != Moment::Kind::Gap) threads.insert(moment.thread);
  }
  const auto lane_of = [&](std::uint32_t thread) {
    return std::distance(threads.begin(), threads.find(thread));
  };
  Element lanes = parent.add("ol", threads.size() > kMostSideBySide ? "lanes" : "lanes roomy")
                      .set("style", fmt::format("--lanes:{}", threads.size()));
  std::optional<Element> turn;
  std::uint32_t running = 0;
  for (const Moment& moment : view.interleaving) {
    if (moment.kind == Moment::Kind::Gap) {
      lanes.add("li", "gap").text(moment.text);
      turn.reset();
      continue;
    }
    if (!turn || moment.thread != running) {
      const auto lane = lane_of(moment.thread);
      turn = lanes.add("li", colour_of(moment.thread))
                 .set("style",
                      fmt::format("--lane:{};--from:{}", lane, turn ? lane_of(running) : lane))
                 .add("div", "turn");
      turn->add("h5").text(view.lane_name(running = moment.thread));
    }
    add_moment(*turn, moment);
  }
  lanes.add("li", "outcome").text(view.kind + ": " + view.cause);
}

void add_backtraces(Element parent, const FindingView& view) {
  Element listings = parent.add("div", "listings");
  for (const Backtrace& backtrace : view.backtraces) {
    Element box = listings.add("div", "listing main");
    box.add("h5").text(backtrace.title);
    for (const auto& [place, function] : backtrace.frames) {
      box.add("div", "line").text(place + " ").add("span", "aside").text(function);
    }
  }
}

// As written, the command holds wherever the folder is. page.js puts the folder's path in, if the
// page's address tells it.
void add_replay(Element parent, const std::string& reproducer, const std::string& folder) {
  if (reproducer.empty()) return;
  const std::filesystem::path within =
      std::filesystem::path(reproducer)
          .lexically_normal()
          .lexically_relative(std::filesystem::path(folder).lexically_normal());
  Element replay = parent.add("div", "replay");
  add_command(replay, replay_command(within.string()))
      .set("data-file", url_encoded(within.string()));
  replay.add("p", "aside").text("Run it in the campaign folder, which holds this page.");
}

void add_view(Element body, const FindingView& view) {
  body.add("h4").text(view.program_heading());
  add_program(body, view.program);
  if (!view.interleaving.empty()) {
    body.add("h4").text("Interleaving ").add("span", "aside").text(view.conditions);
    add_lanes(body, view);
  }
  if (!view.backtraces.empty()) {
    body.add("h4").text(backtraces_heading(view));
    add_backtraces(body, view);
  }
  if (!view.last_words.empty()) {
    body.add("h4").text(view.test.empty() ? "The target's last words" : "The test's last words");
    body.add("pre").text(fmt::format("{}", fmt::join(view.last_words, "\n")));
  }
  if (!view.note.empty()) body.add("p").text("Note: " + view.note);
  if (!view.doubt.empty()) body.add("p").text(view.doubt);
  if (!view.log.empty()) {
    body.add("h4").text("The worker's log");
    body.add("pre").text(view.log);
  }
}

}  // namespace

void add_card(Element parent, const TrackedFinding& finding, const CampaignSummary& summary) {
  const FindingView& view = finding.view;
  const std::string test = case_name_of(finding);
  const std::string place = test.empty() ? finding.target : test + " of " + finding.target;
  Element body = add_card(parent, {.id = anchor_of(finding),
                                   .label = label_of(finding),
                                   .title = view.kind + " in " + place,
                                   .aside = print_since(finding.spell),
                                   .cause = view.cause,
                                   .is_open = finding.fails() && finding.standing < Standing::Known,
                                   .is_unconfirmed = !view.doubt.empty()});
  if (finding.accepted) body.add("p").text("Accepted: " + *finding.accepted);
  add_spell(body, finding.spell);
  add_replay(body, finding.reproducer, summary.folder);
  body.add("p", "aside")
      .text(fmt::format("First seen {}, last seen {}. Signature: ", print_day(finding.first_seen),
                        print_day(finding.last_seen)))
      .add("code")
      .text(finding.signature);
  add_view(body, view);
  if (!finding.also_seen_as.empty()) body.add("h4").text("Also seen as");
  for (const auto& [signature, reproducer] : finding.also_seen_as) {
    body.add("p").add("code").text(signature);
    add_replay(body, reproducer, summary.folder);
  }
}

}  // namespace refrace
