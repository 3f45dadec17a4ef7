#include "brute_force.hpp"

#include <bitset>

namespace refrace::test {
namespace {

using Kind = Step::Kind;
// For each step, those that it leads to.
using Edges = std::vector<std::bitset<64>>;

// Whether `read` takes its value from the release sequence that `write` heads, or would head.
bool reads_from_sequence(const std::vector<Step>& steps, int read, int write) {
  for (int source = steps[read].reads_from; source >= 0; source = steps[source].reads_from) {
    if (source == write) return true;
  }
  return false;
}

// `step` itself if its order is `enough`, and the fences of that order on one side of it.
std::vector<int> ends_of_edge(const std::vector<Step>& steps, int step, bool (*enough)(Order),
                              int direction) {
  std::vector<int> ends;
  for (int i = step; i >= 0 && i < std::ssize(steps); i += direction) {
    const bool fence = steps[i].kind == Kind::Fence && steps[i].thread == steps[step].thread;
    if ((i == step || fence) && enough(steps[i].order)) ends.push_back(i);
  }
  return ends;
}

Edges happens_before(const std::vector<Step>& steps) {
  const int count = static_cast<int>(steps.size());
  Edges edges(count);
  for (int a = 0; a < count; ++a) {
    for (int b = a + 1; b < count; ++b) {
      const bool hands_over_lock = steps[a].kind == Kind::Unlock && steps[b].kind == Kind::Lock &&
                                   steps[a].begin == steps[b].begin;
      if (steps[a].thread == steps[b].thread || hands_over_lock) edges[a].set(b);
      if (!reads_from_sequence(steps, b, a)) continue;
      for (const int from : ends_of_edge(steps, a, releases, -1)) {
        for (const int to : ends_of_edge(steps, b, acquires, 1)) edges[from].set(to);
      }
    }
  }
  for (int via = 0; via < count; ++via) {
    for (auto& row : edges) {
      if (row[via]) row |= edges[via];
    }
  }
  return edges;
}

// Whether the atomic access `a` counts as made before a release fence that happens before `b`.
bool is_covered_by_fence(const std::vector<Step>& steps, const Edges& before, int a, int b) {
  const auto on_its_atomic = [&](int i) {
    return steps[i].kind == Kind::Atomic && steps[i].begin == steps[a].begin;
  };
  if (steps[a].kind != Kind::Atomic) return false;
  for (int write = a; write < b; ++write) {
    if (!on_its_atomic(write) || steps[write].thread != steps[a].thread || !steps[write].writes ||
        releases(steps[write].order)) {
      continue;
    }
    const std::vector<int> fences = ends_of_edge(steps, write, releases, -1);
    if (fences.empty() || !before[fences[0]][b]) continue;
    for (int met = write + 1; met < b; ++met) {
      if (on_its_atomic(met) && steps[met].thread != steps[a].thread && !steps[met].stale)
        return true;
    }
  }
  return false;
}

}  // namespace

std::vector<Conflicts> conflicts_of(const std::vector<Step>& steps) {
  const Edges before = happens_before(steps);
  std::vector<Conflicts> all(steps.size());
  for (std::size_t b = 0; b < steps.size(); ++b) {
    for (std::size_t a = 0; a < b; ++a) {
      const Step& x = steps[a];
      const Step& y = steps[b];
      const bool overlap =
          x.size != 0 && y.size != 0 && x.begin < y.begin + y.size && y.begin < x.begin + x.size;
      if (!overlap || x.thread == y.thread || !(x.writes || y.writes) ||
          (x.kind == Kind::Atomic && y.kind == Kind::Atomic)) {
        continue;
      }
      if (before[a][b] ||
          is_covered_by_fence(steps, before, static_cast<int>(a), static_cast<int>(b))) {
        ++all[b].ordered;
      } else {
        all[b].racing.push_back(static_cast<int>(a));
      }
    }
  }
  return all;
}

}  // namespace refrace::test
