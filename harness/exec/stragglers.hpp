// The objects of a `deferred` target that have outlived their runs, and may yet die in a later one.
#pragma once

#include <cstdint>
#include <set>
#include <unordered_map>
#include <utility>

#include "model/history.hpp"

namespace refrace {

// Counts a process's runs of programs, from 1.
using RunNumber = std::uint64_t;

class Stragglers {
 public:
  void add(const void* payload, RunNumber run, ObjectId object);
  void note_death(const void* payload);

  std::int64_t count() const { return std::ssize(by_run_); }
  std::uint64_t deaths() const { return deaths_; }
  // The most that have been waiting when one of them died.
  std::uint64_t most_at_a_death() const { return most_at_a_death_; }
  // One of that run's objects that is still alive, or 0.
  ObjectId left_by(RunNumber run) const;

 private:
  using Straggler = std::pair<RunNumber, ObjectId>;

  std::unordered_map<const void*, Straggler> by_payload_;
  std::set<Straggler> by_run_;
  std::uint64_t deaths_ = 0;
  std::uint64_t most_at_a_death_ = 0;
};

}  // namespace refrace
