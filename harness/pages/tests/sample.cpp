#include "pages/tests/sample.hpp"

#include <fmt/format.h>

#include <ranges>

namespace refrace::test {
namespace {

constexpr std::int64_t kDay = 86'400;
constexpr std::int64_t kFirstNight = 1'772'339'400;  // 2026-03-01 04:30
constexpr int kNights = 12;

constexpr std::string_view kMarkup =
    R"(</title></style><script>pwned=1</script><img src=x onerror="pwned=1"> ' " & &amp; ]]> <!-- )"
    R"(``` | *a* _b_ ~c~ [d](e) ![f](g) http://h.example www.i.example \ {} $(j) )"
    "<main></main> \u00e9\u4e16";

NightMark mark(std::uint32_t night) {
  return {.night = night,
          .time = kFirstNight + (night - 1) * kDay,
          .commit = fmt::format("{:02}c0ffee{:032}", night, 0)};
}

// A fixed one was fixed on the last night.
Spell spell(Standing standing) {
  const std::uint32_t first = standing < Standing::Known ? kNights : 5;
  return {mark(first - 1), mark(first),
          standing == Standing::Fixed ? std::optional(mark(kNights)) : std::nullopt};
}

FindingView view() {
  using enum Moment::Kind;
  return {.kind = "use-after-free",
          .cause = "freed memory is used",
          .conditions = "memory profile",
          .program = {{"setup", false, {{"a = make", "=> obj1"}, {"b = clone a", "=> obj1"}}},
                      {"thread 1", true, {{"drop a", "(under way)"}}},
                      {"thread 2", true, {{"drop b", ""}}}},
          .interleaving = {{Operation, 1, 0, "drop a", ""},
                           {Step, 1, 1, "fetch_sub L1 acq_rel: 2 -> 1", "counted.cpp:15"},
                           {Operation, 2, 0, "drop b", ""},
                           {Step, 2, 1, "fetch_sub L1 acq_rel: 1 -> 0", "counted.cpp:15"},
                           {Destructor, 2, 1, "destructor of obj1", ""},
                           {Step, 1, 1, "load L1 acquire: 0", "counted.cpp:16"},
                           {Gap, 0, 0, "... 9 lines ...", ""},
                           {Remark, 0, 0, "... and 3 more", ""}},
          .backtraces = {{"read of 4 bytes in thread 1", {{"counted.cpp:16", "remove"}}},
                         {"freed in thread 2", {{"intrusive.hpp:24", "Intrusive::release"}}}}};
}

TrackedFinding finding(const std::string& id, Standing standing) {
  return {.id = id,
          .target = "counted",
          .signature = "use-after-free " + id + ".cpp:16",
          .standing = standing,
          .first_seen = kFirstNight,
          .last_seen = kFirstNight + (kNights - 1) * kDay,
          .spell = spell(standing),
          .reproducer = "findings/it's " + id + ".ops",
          .view = view(),
          .also_seen_as = {{"data-race " + id + ".cpp:16", "findings/race.ops"}}};
}

void say(FindingView& view, const std::string& text) {
  view = {
      .kind = text,
      .cause = text,
      .conditions = text,
      .program = {{text, true, {{text, text}}}},
      .interleaving = {{Moment::Kind::Step, 1, 0, text, text}, {Moment::Kind::Gap, 0, 0, text, ""}},
      .backtraces = {{text, {{text, text}}}},
      .last_words = {text},
      .note = text,
      .doubt = text,
      .log = text + "\n```\n" + text};
}

}  // namespace

CampaignSummary quiet_summary() {
  CampaignSummary summary{.time = kFirstNight + (kNights - 1) * kDay,
                          .nights = kNights,
                          .shards = 4,
                          .tonight = mark(kNights),
                          .folder = "."};
  TargetSummary target{.name = "counted",
                       .seconds = 9000,
                       .executions = 123'456'789,
                       .corpus_entries = 2048,
                       .gate = Gate::Compared,
                       .coverage = {{"race", {}}, {"memory", {}}}};
  for (int night = 0; night < kNights; ++night) {
    const std::int64_t time = kFirstNight + night * kDay;
    const std::uint64_t features = 3000 - 2000 / (night + 1);
    target.coverage[0].points.push_back({time, 4500.0 * (night + 1), features});
    target.coverage[1].points.push_back({time, 4000.0 * (night + 1), features + 700});
    summary.history.push_back(mark(night + 1));
    summary.benchmarks.push_back({mark(night + 1),
                                  {{"counted", "clone", night < kNights - 1 ? 20. : 25., 1, 0, 5.5},
                                   {"other", "clone", 14, 1, 0, {}},
                                   {"counted", "make", 190. - night, 0, 1, 31}}});
  }
  for (BenchNight& night : summary.benchmarks | std::views::drop(2)) {
    for (BenchMeasurement& cost : night.measurements) {
      cost.locked = cost.atomics;
      cost.bytes = cost.allocations * (night.mark.night < 5 ? 32 : 48);
    }
  }
  summary.targets = {target};
  return summary;
}

CampaignSummary busy_summary() {
  CampaignSummary summary = quiet_summary();
  summary.findings = {finding("fixed", Standing::Fixed), finding("accepted", Standing::New),
                      finding("known", Standing::Known), finding("returned", Standing::Returned),
                      finding("new", Standing::New)};
  summary.findings[1].accepted = "upstream's";
  summary.targets.push_back({.name = "broken", .problem = "it does not compile:\n  no such file"});
  const auto regression = [](const char* id, Standing standing, std::vector<BenchChange> changes) {
    return TrackedRegression{id, "counted", standing, spell(standing), std::move(changes)};
  };
  summary.regressions = {
      regression("gone", Standing::Fixed, {{"counted", "make", "atomics", 0, 1}}),
      regression("larger", Standing::Known, {{"counted", "make", "bytes", 32, 48}}),
      regression(
          "slower", Standing::New,
          {{"counted", "clone", "instructions", 20, 25}, {"counted", "upgrade", "missing", 1, 0}})};
  summary.gains = {{"counted", {{"counted", "make", "instructions", 190, 179}}}};
  summary.tonight.modified = true;
  summary.tonight.label = "release-2";
  summary.notes = {"a damaged corpus entry was set aside"};
  return summary;
}

CampaignSummary long_summary() {
  constexpr std::uint32_t kLong = 120;
  CampaignSummary summary = busy_summary();
  summary.benchmarks.clear();
  for (std::uint32_t night = 1; night <= kLong; ++night) {
    BenchNight& bench = summary.benchmarks.emplace_back(mark(night));
    for (std::uint32_t target = 1; target <= 5; ++target) {
      for (std::uint32_t operation = 1; operation <= 25; ++operation) {
        const double count = target + operation + (night > 20 * target ? 2 : 0);
        const double time = count * (1 + (night * 37 + operation * 11) % 17 / 100.);
        bench.measurements.push_back({fmt::format("target{}", target),
                                      fmt::format("op{}", operation), 9 * count, count, count, time,
                                      count, 16 * count});
      }
    }
  }
  summary.regressions = {{.id = "wide", .target = "target5", .spell = {mark(100), mark(101), {}}}};
  for (const char* measure : {"instructions", "atomics", "locked", "allocations", "bytes"}) {
    summary.regressions[0].changes.push_back({"target5", "op20", measure, 25, 27});
  }
  return summary;
}

CampaignSummary summary_saying(const std::string& text) {
  CampaignSummary summary = busy_summary();
  for (TrackedFinding& finding : summary.findings) {
    finding.id = finding.target = finding.signature = finding.reproducer = text;
    finding.also_seen_as = {{text, text}};
    if (finding.accepted) finding.accepted = text;
    say(finding.view, text);
  }
  summary.targets[0].name = summary.targets[0].coverage[0].profile = text;
  summary.targets[1].name = summary.targets[1].problem = text;
  summary.targets[0].notes = summary.notes = summary.problems = {text};
  for (BenchNight& night : summary.benchmarks) {
    night.measurements[0].target = night.measurements[0].operation = text;
  }
  const NightMark said{kNights, summary.time, text, true, text};
  summary.tonight = summary.history.back() = summary.benchmarks.back().mark = said;
  summary.findings[0].spell = {mark(1), said, said};
  summary.regressions = {
      {text, text, Standing::New, {mark(1), said, {}}, {{text, text, text, 1, 2}}}};
  summary.gains = {{text, {{text, text, text, 2, 1}}}};
  return summary;
}

std::string hostile_text() {
  return std::string(kMarkup) + '\0' + "\x1b[2J\r \xff \xed\xa0\x80 \uffff \xc3";
}

std::string hostile_text_as_shown() {
  return std::string(kMarkup) + "\u2400\u241b[2J\u240d \ufffd \ufffd \ufffd \ufffd";
}

}  // namespace refrace::test
