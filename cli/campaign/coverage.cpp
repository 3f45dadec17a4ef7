#include "cli/campaign/coverage.hpp"

#include <algorithm>
#include <map>

namespace refrace {
namespace {

using Records = std::vector<const ProfileRecord*>;

struct Nights {
  std::map<Night, Records> past;
  Records current;
};

std::map<std::string, Nights> by_profile(const std::string& target, const std::vector<Run>& runs) {
  std::map<std::string, Nights> all;
  for (const Run& run : runs) {
    const auto found = std::ranges::find(run.targets, target, &TargetRecord::name);
    if (found == run.targets.end()) continue;
    for (const ProfileRecord& record : found->profiles) {
      if (record.curve.empty()) continue;
      Nights& nights = all[record.profile];
      (run.superseded ? nights.past[run.night] : nights.current).push_back(&record);
    }
  }
  return all;
}

// As if the shards had all started at one moment.
std::vector<CoveragePoint> union_curve(const Records& shards) {
  struct Step {
    CoveragePoint point;
    std::size_t shard;
  };
  std::vector<Step> steps;
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    for (const CoveragePoint& point : shards[shard]->curve) steps.push_back({point, shard});
  }
  std::ranges::sort(steps, {}, [](const Step& step) {
    return std::tuple(step.point.searched_seconds, step.shard, step.point.features);
  });
  std::vector<CoveragePoint> reached(shards.size());
  std::set<std::uint32_t> features;
  std::vector<CoveragePoint> curve;
  CoveragePoint total;
  for (const auto& [point, shard] : steps) {
    const std::vector<std::uint32_t>& own = shards[shard]->features;
    for (auto i = reached[shard].features; i < std::min(point.features, own.size()); ++i) {
      features.insert(own[i]);
    }
    total = {std::max(total.time, point.time),
             total.searched_seconds + point.searched_seconds - reached[shard].searched_seconds,
             features.size()};
    reached[shard] = point;
    curve.push_back(total);
  }
  return curve;
}

std::vector<CoveragePoint> over_nights(const Nights& nights) {
  constexpr std::size_t kMostTonight = 60;
  std::vector<CoveragePoint> points;
  CoveragePoint last;
  for (const auto& [night, shards] : nights.past) {
    last.features = 0;
    for (const ProfileRecord* shard : shards) {
      last = {std::max(last.time, shard->curve.back().time), last.searched_seconds + shard->seconds,
              std::max(last.features, shard->curve.back().features)};
    }
    points.push_back(last);
  }
  const std::vector<CoveragePoint> tonight = union_curve(nights.current);
  const std::size_t stride = 1 + tonight.size() / kMostTonight;
  for (std::size_t i = 0; i < tonight.size(); ++i) {
    // A night starts by running its corpus again, and that is no loss of coverage.
    if (i + 1 < tonight.size() && (i % stride != 0 || tonight[i].features < last.features))
      continue;
    points.push_back(tonight[i]);
    points.back().searched_seconds += last.searched_seconds;
  }
  return points;
}

}  // namespace

std::vector<CoverageSeries> coverage_of(const std::string& target, const std::vector<Run>& runs) {
  std::vector<CoverageSeries> series;
  for (const auto& [profile, nights] : by_profile(target, runs)) {
    series.push_back({profile, over_nights(nights)});
  }
  return series;
}

std::vector<const Run*> supersede(std::vector<Run>& runs) {
  std::map<std::pair<std::string, std::string>, std::set<std::uint32_t>> unions;
  std::vector<Run*> current;
  for (Run& run : runs) {
    if (run.superseded) continue;
    current.push_back(&run);
    for (const TargetRecord& target : run.targets) {
      for (const ProfileRecord& record : target.profiles) {
        unions[{target.name, record.profile}].insert(record.features.begin(),
                                                     record.features.end());
      }
    }
  }
  for (Run* run : current) {
    run->superseded = true;
    run->accepted.clear();
    run->notes.clear();
    for (TargetRecord& target : run->targets) {
      target.notes.clear();
      for (ProfileRecord& record : target.profiles) {
        record.features.clear();
        if (record.curve.empty()) continue;
        record.curve = {{record.curve.back().time, record.seconds,
                         unions[{target.name, record.profile}].size()}};
      }
    }
  }
  return {current.begin(), current.end()};
}

}  // namespace refrace
