#include "testing/survey.hpp"

#include <algorithm>
#include <span>

// The compiler's counters of the edges in the test's code.
extern "C" {
[[gnu::weak]] extern const std::uint8_t __start___sancov_cntrs[];
[[gnu::weak]] extern const std::uint8_t __stop___sancov_cntrs[];
}

namespace refrace {

void Survey::begin_execution() {
  names_.assign(1, {});
  numbers_.clear();
  locations_.clear();
  events_.clear();
}

void Survey::thread_started(ThreadId thread, const ThreadName& name) {
  births_[thread] = names_.size();
  names_.push_back(name);
}

bool Survey::note_feature(std::uint64_t feature) {
  auto known = knowledge_.features[feature % knowledge_.features.size()];
  const bool is_new = !known;
  known = true;
  return is_new;
}

bool Survey::note_pair(Site first, Site second) {
  Knowledge& known = knowledge_;
  if (known.has_pair(first, second)) return false;
  known.known_pairs[mix(first, second) % known.known_pairs.size()] = true;
  for (const Site site : {first, second}) {
    known.contended_sites[site % known.contended_sites.size()] = true;
  }
  if (known.pair_count < known.pairs.size()) known.pairs[known.pair_count++] = {first, second, 0};
  return true;
}

bool Survey::observe(ThreadId thread, const Access& access) {
  constexpr std::size_t kMostEvents = 1 << 21;
  // A state, and not a count or an address.
  constexpr Word128 kSmall = 32;
  // Whoever has a lock next was decided as it was taken.
  if (access.address == nullptr || access.act == Act::Unlock) return false;
  std::uint32_t& number = numbers_[reinterpret_cast<std::uintptr_t>(access.address)];
  if (number == 0) {
    locations_.emplace_back();
    number = locations_.size();
  }
  Location& location = locations_[number - 1];
  const Use use{site_of(access.pc), births_[thread], !only_reads(access.act)};
  bool is_new = false;
  for (const Use& earlier : {location.last, location.last_write}) {
    if (earlier.site == 0 || earlier.thread == use.thread || !(earlier.writes || use.writes)) {
      continue;
    }
    location.contended = true;
    is_new |= note_pair(earlier.site, use.site);
  }
  if (location.contended && is_atomic(access.act) && access.before < kSmall) {
    is_new |= note_feature(mix(use.site, static_cast<std::uint64_t>(access.before)));
  }
  location.last = use;
  if (use.writes) location.last_write = use;
  if (events_.size() < kMostEvents) events_.push_back({number - 1, use.site, use.thread});
  return is_new;
}

bool Survey::reached_new_code() {
  const std::size_t count = std::min<std::size_t>(__stop___sancov_cntrs - __start___sancov_cntrs,
                                                  knowledge_.edges.size());
  std::uint8_t any = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const std::uint8_t reached = __start___sancov_cntrs[i] != 0 ? 1 : 0;
    any |= reached & ~knowledge_.edges[i];
    knowledge_.edges[i] |= reached;
  }
  return any != 0;
}

void Survey::choose_focus(Random& random) {
  std::vector<std::uint32_t> contended;
  for (std::uint32_t i = 0; i < locations_.size(); ++i) {
    if (locations_[i].contended) contended.push_back(i);
  }
  if (contended.empty()) return;
  // Half of the time a busy location is the likelier. And a bug may lie between two.
  const auto choose = [&] {
    const std::uint32_t busy = random.pick(events_).location;
    return locations_[busy].contended && random.percent(50) ? busy : random.pick(contended);
  };
  const std::uint32_t chosen = choose();
  const std::uint32_t second = random.percent(30) ? choose() : chosen;
  Focus& focus = knowledge_.focus;
  focus.site_count = focus.share_count = 0;
  for (const Event& event : events_) {
    if ((event.location == chosen || event.location == second) &&
        focus.site_count < focus.sites.size() && !focus.has(event.site)) {
      focus.sites[focus.site_count++] = event.site;
    }
  }
  std::vector<std::uint32_t> counts(names_.size());
  for (const Event& event : events_) counts[event.thread] += focus.has(event.site) ? 1 : 0;
  for (std::size_t i = 0; i < counts.size() && focus.share_count < focus.shares.size(); ++i) {
    if (counts[i] != 0) focus.shares[focus.share_count++] = {names_[i], counts[i]};
  }
}

}  // namespace refrace
