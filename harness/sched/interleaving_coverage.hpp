// Coverage of interleavings: what the accesses of one execution met, as features for the search.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <vector>

#include "memory/access.hpp"
#include "program/limits.hpp"
#include "program/program.hpp"
#include "program/random.hpp"
#include "program/schedule.hpp"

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

// A point of an execution.
struct Moment {
  std::uint32_t decisions = 0;  // of its schedule, that came before
  Position next = {};           // of the thread that was running; thread 0 stands for none
};

// Something that an execution did, known by a hash.
struct Feature {
  static constexpr std::size_t kIds = 1 << 16;

  std::uint16_t id;
  Moment moment;
};

class InterleavingCoverage {
 public:
  // Until this is called there are none.
  void gather_features() { gathers_ = true; }

  void begin_execution();
  // The thread has completed something, and what it does next is no retry.
  void note_progress(ThreadId thread) { attempts_[thread] = {}; }
  // `place` is the stable_site() of the access.
  void observe(ThreadId thread, const Access& access, std::uint64_t place, bool among_others,
               const Moment& moment);
  // Any feature that should make an input worth keeping.
  void hit(std::uint64_t hash, const Moment& moment) {
    const auto id = static_cast<std::uint16_t>(((hash ^ hash >> 29) * kGoldenGamma) >> 48);
    if (!has_feature_[id]) add_feature(id, moment);
  }
  // For one of this execution's: it has become too common to be worth gathering again.
  void retire(std::uint16_t id) { retiring_.push_back(id); }
  // Each once.
  std::span<const Feature> features() const { return features_; }

  // Whether two threads met on a location that one of them wrote. If not, every other order of
  // their accesses gives them the same values.
  bool contended() const { return contended_; }
  // Of the order in which the threads took their turns.
  std::uint64_t digest() const { return digest_; }
  // Of the write that each access met. Runs that differ only in the order of independent steps have
  // the same.
  std::uint64_t behaviour() const { return behaviour_; }

 private:
  struct Location {
    const volatile void* address;
    std::uint64_t execution;
    std::uint64_t writes;  // a digest of them all, in order
    std::uint32_t site;
    std::uint32_t site_of_write;
    std::uint32_t written_at;  // by `clock_`
    std::uint16_t met_by;      // a bit for each thread that has met that write
    ThreadId thread;
    bool shared;
  };
  // What a thread has done since it last completed anything.
  struct Attempt {
    std::uint32_t began = 0;  // by `clock_`
    std::uint32_t site = 0;   // of its last access
    std::uint32_t setbacks = 0;
  };

  void add_feature(std::uint16_t id, const Moment& moment);
  Location& location(const volatile void* address);
  void note_features(ThreadId thread, const Access& access, std::uint32_t site, Location& last,
                     const Moment& moment);

  std::array<Location, 512> locations_{};
  Location overflow_{};
  std::array<Attempt, kThreadSlots> attempts_{};
  std::vector<Feature> features_;
  std::vector<std::uint16_t> retiring_;
  std::bitset<Feature::kIds> has_feature_;  // or has retired it
  std::uint64_t execution_ = 0;
  std::uint32_t clock_ = 0;  // counts the accesses among others
  std::uint64_t digest_ = 0;
  std::uint64_t behaviour_ = 0;
  bool contended_ = false;
  bool gathers_ = false;
};

}  // namespace refrace
