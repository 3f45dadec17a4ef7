#include "fuzz/features.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "program/result_value.hpp"

// The compiler's counters of the edges in the executable.
extern "C" {
[[gnu::weak]] extern std::uint8_t __start___sancov_cntrs[];
[[gnu::weak]] extern std::uint8_t __stop___sancov_cntrs[];
}

namespace refrace {
namespace {

// libFuzzer finds these by their section, and treats them as it does edge counters.
[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<std::uint8_t, 16384> extra_counters;

std::span<std::uint8_t> edge_counts() { return {__start___sancov_cntrs, __stop___sancov_cntrs}; }

}  // namespace

void clear_edge_counts() { std::ranges::fill(edge_counts(), 0); }

void add_edges(InterleavingCoverage& coverage, const Moment& end) {
  constexpr unsigned kMostTimes = 3;
  const std::span<const std::uint8_t> counts = edge_counts();
  for (std::size_t first = 0; first < counts.size(); first += sizeof(std::uint64_t)) {
    // Most words are all 0. The last may be a part of one.
    std::uint64_t word = 1;
    if (first + sizeof word <= counts.size()) std::memcpy(&word, &counts[first], sizeof word);
    if (word == 0) continue;
    for (std::size_t edge = first; edge < std::min(first + sizeof word, counts.size()); ++edge) {
      if (counts[edge] == 0) continue;
      coverage.hit(mix(edge << 8 | std::min<unsigned>(counts[edge], kMostTimes)), end);
    }
  }
}

void add_results(InterleavingCoverage& coverage, const Program& program, const History& history,
                 const Moment& end) {
  for (const Call& call : history.recorded_calls()) {
    const bool in_script = program.is_script(call.block);
    const bool is_value = op_info(call.code).yields == Yields::Value;
    const auto result = !is_value ? std::clamp<std::int64_t>(call.result, -8, 1)
                        : kind_of_value(call.result) == ResultKind::Boolean
                            ? call.result
                            : make_value(kind_of_value(call.result));
    coverage.hit(mix(call.code * 2 + (in_script ? 1 : 0), result), end);
  }
}

void show_to_libfuzzer(std::span<const Feature> features) {
  for (const Feature& feature : features) extra_counters[feature.id % extra_counters.size()] = 1;
}

}  // namespace refrace
