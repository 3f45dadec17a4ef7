#include "sched/interleaving_coverage.hpp"

#include <algorithm>
#include <utility>

namespace refrace {
namespace {

// Small counts stand for themselves. Of an address or a packed word, the flags are in the low bits.
std::uint64_t class_of_value(Word128 value) {
  constexpr std::uint64_t kSmall = 4;
  const auto low = static_cast<std::uint64_t>(value);
  return low < kSmall ? low : kSmall + low % kSmall;
}

}  // namespace

void InterleavingCoverage::begin_execution() {
  ++execution_;
  digest_ = behaviour_ = 0;
  clock_ = 0;
  contended_ = false;
  for (const Feature& feature : features_) has_feature_[feature.id] = false;
  for (const std::uint16_t id : retiring_) has_feature_[id] = true;
  features_.clear();
  retiring_.clear();
}

void InterleavingCoverage::add_feature(std::uint16_t id, const Moment& moment) {
  has_feature_[id] = true;
  features_.push_back({id, moment});
}

// Probing keeps two addresses apart, so that coverage does not depend on where the heap lies.
InterleavingCoverage::Location& InterleavingCoverage::location(const volatile void* address) {
  constexpr std::size_t kProbes = 4;
  std::size_t index = (reinterpret_cast<std::uintptr_t>(address) * kGoldenGamma) >> 48;
  for (std::size_t probe = 0; probe < kProbes; ++probe, ++index) {
    Location& candidate = locations_[index % locations_.size()];
    if (candidate.execution != execution_ || candidate.address == address) return candidate;
  }
  contended_ = true;
  overflow_ = {};
  return overflow_;
}

[[gnu::always_inline]] inline void InterleavingCoverage::note_features(ThreadId thread,
                                                                       const Access& access,
                                                                       std::uint32_t site,
                                                                       Location& last,
                                                                       const Moment& moment) {
  enum Kind : std::uint8_t { kValue, kPair, kInterloper, kSetbacks };
  constexpr std::uint32_t kMostSetbacks = 12;
  const auto note = [&](Kind kind, std::uint64_t detail) {
    hit((detail << 2 | kind) * kGoldenGamma + site, moment);
  };
  Attempt& attempt = attempts_[thread];
  // The place before tells apart the callers of one small function.
  const std::uint32_t before = std::exchange(attempt.site, site);
  if (is_atomic(access.act) && access.act != Act::Store) {
    note(kValue, class_of_value(access.before) + std::uint64_t{before} * 8);
  }
  if (last.thread != thread) note(kPair, last.site);

  // A write that came while this thread was in the middle of something.
  if (attempt.began == 0) attempt.began = clock_;
  const auto own_bit = static_cast<std::uint16_t>(1U << thread % 16);
  if (last.written_at > attempt.began && (last.met_by & own_bit) == 0) {
    attempt.setbacks = std::min(attempt.setbacks + 1, kMostSetbacks);
    note(kInterloper, last.site_of_write);
    note(kSetbacks, attempt.setbacks);
  }
  last.met_by = access.changes() ? own_bit : last.met_by | own_bit;
}

void InterleavingCoverage::observe(ThreadId thread, const Access& access, std::uint64_t place,
                                   bool among_others, const Moment& moment) {
  digest_ = digest_ * kGoldenGamma + thread + (std::uint64_t{access.age} << 8);
  if (!among_others) return;
  ++clock_;
  const auto site = static_cast<std::uint32_t>(
      place * 128 + static_cast<std::uint64_t>(access.act) + (access.age != 0 ? 64 : 0));
  Location& last = location(access.address);
  if (last.execution != execution_) {
    last = {.address = access.address, .execution = execution_, .thread = thread};
  }
  if (gathers_) note_features(thread, access, site, last, moment);
  const std::uint64_t met =
      mix(last.writes + (std::uint64_t{site} << 16 | access.age << 8 | thread));
  behaviour_ += met;
  if (!only_reads(access.act)) {
    last.writes = met;
    last.site_of_write = site;
    last.written_at = clock_;
  }
  last.shared |= last.thread != thread;
  last.site = site;
  last.thread = thread;
  contended_ |= last.shared && last.written_at != 0;
}

}  // namespace refrace
