#include "cli/campaign/regressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/bench/comparison.hpp"

namespace refrace {
namespace {

void bring_up_to_date(TrackedRegression& regression, const std::vector<BenchChange>& above_baseline,
                      const NightMark& tonight) {
  std::vector<BenchChange> still;
  for (BenchChange change : regression.changes) {
    const BenchChange* now = same_count(above_baseline, change);
    if (now == nullptr) continue;
    if (change.measure != bench::kMissing &&
        !bench::is_rise(change.measure, change.before, now->after)) {
      continue;
    }
    // What lies above that is another regression's.
    change.after = std::min(change.after, now->after);
    still.push_back(std::move(change));
  }
  if (still.empty()) {
    regression.standing = Standing::Fixed;
    regression.spell.fixed = tonight;
  } else {
    regression.standing = Standing::Known;
    regression.changes = std::move(still);
  }
}

std::vector<BenchChange> unexplained(const std::vector<BenchChange>& above_baseline,
                                     const std::vector<TrackedRegression>& regressions) {
  std::vector<BenchChange> fresh;
  for (BenchChange change : above_baseline) {
    bool is_known = false;
    for (const TrackedRegression& regression : regressions) {
      const BenchChange* known = same_count(regression.changes, change);
      if (known == nullptr || !regression.fails()) continue;
      is_known = true;
      change.before = std::max(change.before, known->after);
    }
    if (!is_known || bench::is_rise(change.measure, change.before, change.after)) {
      fresh.push_back(std::move(change));
    }
  }
  return in_telling_order(std::move(fresh));
}

void forget_the_oldest_fixed(std::vector<TrackedRegression>& regressions) {
  constexpr std::ptrdiff_t kMostFixed = 20;
  while (std::ranges::count(regressions, false, &TrackedRegression::fails) > kMostFixed) {
    regressions.erase(std::ranges::find(regressions, false, &TrackedRegression::fails));
  }
}

}  // namespace

std::vector<TrackedRegression> track_regressions(const std::optional<PastNight>& last_gated,
                                                 const std::vector<BenchChange>& above_baseline,
                                                 const NightMark& tonight) {
  std::vector<TrackedRegression> regressions;
  Spell spell{.first_bad = tonight};
  if (last_gated) {
    regressions = last_gated->target->regressions;
    spell.last_good = last_gated->run->mark();
  }
  for (TrackedRegression& regression : regressions) {
    if (regression.fails()) bring_up_to_date(regression, above_baseline, tonight);
  }
  const std::vector<BenchChange> fresh = unexplained(above_baseline, regressions);
  if (!fresh.empty()) {
    const BenchChange& lead = fresh.front();
    // Every shard gives it this name.
    const std::string name = fmt::format("{} {} {}", lead.operation, lead.measure, tonight.night);
    TrackedRegression risen{
        .id = fmt::format("regression-{:08x}", static_cast<std::uint32_t>(fingerprint(name))),
        .target = lead.target,
        .spell = spell,
        .changes = fresh};
    const auto earlier = std::ranges::find_if(regressions, [&](const TrackedRegression& other) {
      return !other.fails() && same_count({lead}, other.changes.front()) != nullptr;
    });
    if (earlier != regressions.end()) {
      risen.id = earlier->id;
      risen.standing = Standing::Returned;
      regressions.erase(earlier);
    }
    regressions.push_back(std::move(risen));
  }
  forget_the_oldest_fixed(regressions);
  return regressions;
}

std::vector<BenchChange> in_telling_order(std::vector<BenchChange> changes) {
  // Each of these brings those behind it along. The simplest operation changes by the largest part.
  constexpr std::array<std::string_view, 5> kMeasures = {"allocations", "atomics", "locked",
                                                         "bytes", "instructions"};
  std::ranges::sort(changes, {}, [&](const BenchChange& change) {
    const auto [less, more] = std::minmax(change.before, change.after);
    return std::tuple(std::ranges::find(kMeasures, change.measure), more > 0 ? less / more : 1,
                      std::string_view(change.operation));
  });
  return changes;
}

const BenchChange* same_count(const std::vector<BenchChange>& changes, const BenchChange& change) {
  const auto found = std::ranges::find_if(changes, [&](const BenchChange& other) {
    return other.operation == change.operation && other.measure == change.measure;
  });
  return found == changes.end() ? nullptr : &*found;
}

}  // namespace refrace
