#include "cli/nightly/budget.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace refrace {

// Over the later half of its time, so that it suits a night of any length.
double TimeShare::Search::recent_rate() const {
  std::size_t features = 0;
  for (auto step = growth.rbegin(); step != growth.rend() && step->cost > cost / 2; ++step) {
    features += step->features;
  }
  return features == 0 || retired ? 0 : static_cast<double>(features) / cost;
}

// The root keeps a large target from starving a small one that grows too.
std::vector<double> TimeShare::weights() const {
  std::vector<double> all(searches_.size());
  std::ranges::transform(searches_, all.begin(), &Search::recent_rate);
  const double fastest = all.empty() ? 0 : std::ranges::max(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    const double relative = fastest > 0 ? std::sqrt(all[i] / fastest) : 0;
    all[i] = searches_[i].retired ? 0 : 1 + (kMostWeight - 1) * relative;
  }
  return all;
}

std::optional<std::size_t> TimeShare::begin_turn() {
  const std::vector<double> weight = weights();
  const double total = std::accumulate(weight.begin(), weight.end(), 0.0);
  const auto rank = [&](std::size_t i) {
    return std::pair(searches_[i].weighted_cost, searches_[i].turns_under_way);
  };
  std::optional<std::size_t> next;
  for (std::size_t i = 0; i < searches_.size(); ++i) {
    const Search& search = searches_[i];
    if (search.retired || search.turns_under_way >= jobs_ * weight[i] / total) continue;
    if (!next || rank(i) < rank(*next)) next = i;
  }
  if (next) ++searches_[*next].turns_under_way;
  return next;
}

void TimeShare::end_turn(std::size_t search, double cost, std::size_t new_features) {
  Search& ended = searches_[search];
  --ended.turns_under_way;
  ended.cost += cost;
  if (new_features != 0) ended.growth.push_back({ended.cost, new_features});
  if (!ended.retired) ended.weighted_cost += cost / weights()[search];
}

bool TimeShare::all_have_begun() const {
  return std::ranges::all_of(searches_, [](const Search& search) {
    return search.retired || search.cost > 0 || search.turns_under_way > 0;
  });
}

}  // namespace refrace
