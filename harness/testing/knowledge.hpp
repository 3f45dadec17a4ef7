// What the search of one test has learnt. Plain data, of which all zero is the start. It lasts from
// job to job, since some tests need a fresh process for each execution.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cstdint>

#include "program/limits.hpp"
#include "program/random.hpp"
#include "program/schedule.hpp"
#include "sched/interleaving_coverage.hpp"

namespace refrace {

// A place in the code. Locations are known by the places that use them, since no address of the
// heap is the same in two executions.
using Site = std::uint32_t;

inline Site site_of(const void* pc) { return static_cast<Site>(stable_site(pc)); }

// One thread's access to a location, and then another's. At least one of them writes.
struct Pair {
  Site first;
  Site second;
  std::uint32_t tries;  // to turn it round
};

// One location on which threads have met.
struct Focus {
  struct Share {
    ThreadName thread;
    std::uint32_t events;
  };

  std::uint32_t site_count;
  std::array<Site, 32> sites;
  std::uint32_t share_count;
  std::array<Share, 512> shares;

  bool has(Site site) const {
    return std::find(sites.begin(), sites.begin() + site_count, site) != sites.begin() + site_count;
  }
};

// An execution that showed something new.
struct Novelty {
  Conditions conditions;
  std::uint32_t offers;
  std::uint32_t shown_at;  // the offer after which it did; 0 if that is not known
  std::uint32_t decision_count;
  std::array<Decision, kMaxDecisions> decisions;
};

struct Knowledge {
  static constexpr std::size_t kKinds = static_cast<std::size_t>(Decision::Kind::BadAlloc) + 1;

  std::uint64_t subject;  // a digest of the test and of the search's bounds
  std::uint64_t executions;
  std::uint64_t plain_steps;  // of the default schedule
  // What the latest executions had, on average.
  std::uint32_t points;
  std::uint32_t contended_points;
  std::array<std::uint32_t, kKinds> choices;

  Focus focus;
  std::uint32_t pair_count;
  std::array<Pair, 4096> pairs;
  std::bitset<(1 << 18)> known_pairs;
  std::bitset<(1 << 16)> contended_sites;
  std::bitset<(1 << 20)> features;
  std::array<std::uint8_t, (1 << 20)> edges;
  std::uint32_t novelty_count;  // of all so far, of which the latest are kept
  std::array<Novelty, 128> novelties;

  bool has_pair(Site first, Site second) const {
    return known_pairs[mix(first, second) % known_pairs.size()];
  }
  bool is_contended(Site site) const { return contended_sites[site % contended_sites.size()]; }
};

}  // namespace refrace
