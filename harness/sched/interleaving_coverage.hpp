// Coverage of interleavings: which access followed which, on one location, across threads.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "memory/access.hpp"
#include "program/program.hpp"
#include "program/random.hpp"

extern "C" const char __executable_start;

namespace refrace {

// The same for one place in the code in every process, wherever that code is loaded.
inline std::uint64_t stable_site(const void* pc) {
  constexpr std::uintptr_t kLargestExecutable = 1U << 30;
  constexpr std::uintptr_t kWithinPage = 0xfff;
  const auto offset =
      reinterpret_cast<std::uintptr_t>(pc) - reinterpret_cast<std::uintptr_t>(&__executable_start);
  return offset < kLargestExecutable ? offset : offset & kWithinPage;
}

class InterleavingCoverage {
 public:
  // The size of `counters` is a power of two. With none, nothing is counted.
  void count_into(std::span<std::uint8_t> counters) { counters_ = counters; }

  void begin_execution() {
    ++execution_;
    digest_ = behaviour_ = 0;
    contended_ = false;
  }

  // `place` is the stable_site() of the access.
  void observe(ThreadId thread, const Access& access, std::uint64_t place, bool among_others) {
    digest_ = digest_ * kGoldenGamma + thread + (std::uint64_t{access.age} << 8);
    if (!among_others) return;
    const std::uint64_t site =
        place * 64 + static_cast<std::uint64_t>(access.act) + (access.age != 0 ? 32 : 0);
    Location& last = location(access.address);
    if (last.execution != execution_) {
      last = {.address = access.address, .execution = execution_};
    } else if (last.thread != thread) {
      hit(mix(last.site, site));
      last.shared = true;
    }
    const std::uint64_t met = mix(last.writes + (site << 16 | access.age << 8 | thread));
    behaviour_ += met;
    if (!only_reads(access.act)) last.writes = met;
    last.site = site;
    last.thread = thread;
    last.written |= !only_reads(access.act);
    contended_ |= last.shared && last.written;
  }

  // Whether two threads met on a location that one of them wrote. If not, every other order of
  // their accesses gives them the same values.
  bool contended() const { return contended_; }

  // Any other feature that should make an input worth keeping.
  void hit(std::uint64_t feature) {
    if (!counters_.empty()) counters_[feature & (counters_.size() - 1)] = 1;
  }

  // Of the order in which the threads took their turns.
  std::uint64_t digest() const { return digest_; }
  // Of the write that each access met. Runs that differ only in the order of independent steps have
  // the same.
  std::uint64_t behaviour() const { return behaviour_; }

 private:
  struct Location {
    const volatile void* address;
    std::uint64_t site;
    std::uint64_t writes;  // a digest of them all, in order
    std::uint64_t execution;
    ThreadId thread;
    bool shared;
    bool written;
  };

  // Probing keeps two addresses apart, so that coverage does not depend on where the heap lies.
  Location& location(const volatile void* address) {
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

  std::span<std::uint8_t> counters_;
  std::array<Location, 512> locations_{};
  Location overflow_{};
  std::uint64_t execution_ = 0;
  std::uint64_t digest_ = 0;
  std::uint64_t behaviour_ = 0;
  bool contended_ = false;
};

}  // namespace refrace
