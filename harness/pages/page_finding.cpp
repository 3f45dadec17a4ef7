#include <fmt/format.h>

#include <algorithm>
#include <array>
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
  constexpr std::array kClasses = {"line operation", "line destructor", "line", "line aside"};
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
      turn->add("h5").text(lane_name(running = moment.thread));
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

void add_replay(Element parent, const std::string& reproducer) {
  if (reproducer.empty()) return;
  Element replay = parent.add("div", "replay");
  replay.add("code").text(replay_command(reproducer));
  replay.add("button").set("type", "button").set("aria-live", "polite").text("Copy");
}

void add_view(Element body, const FindingView& view) {
  body.add("h4").text("Program");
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
    body.add("h4").text("The target's last words");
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

void add_finding(Element parent, const TrackedFinding& finding) {
  const FindingView& view = finding.view;
  const bool is_news = finding.fails() && finding.standing != Standing::Known;
  Element details = parent.add("details", "finding").set("id", "finding-" + finding.id);
  if (is_news) details.set("open", "");

  Element summary = details.add("summary");
  summary.add("span", fmt::format("badge {}", label_of(finding))).text(label_of(finding));
  summary.text(" ").add("h3").text(view.kind + " in " + finding.target);
  if (!view.doubt.empty()) summary.text(" ").add("span", "badge").text("unconfirmed");
  summary.add("span", "cause").text(view.cause);

  Element body = details.add("div", "body");
  if (finding.accepted) body.add("p").text("Accepted: " + *finding.accepted);
  body.add("p", "aside")
      .text(fmt::format("First seen {}, last seen {}. Signature: ", print_day(finding.first_seen),
                        print_day(finding.last_seen)))
      .add("code")
      .text(finding.signature);
  add_replay(body, finding.reproducer);
  add_view(body, view);
  if (!finding.also_seen_as.empty()) body.add("h4").text("Also seen as");
  for (const auto& [signature, reproducer] : finding.also_seen_as) {
    body.add("p").add("code").text(signature);
    add_replay(body, reproducer);
  }
}

}  // namespace refrace
