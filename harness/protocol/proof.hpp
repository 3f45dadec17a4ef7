// What a complete search, and `prove`, ask of a worker, and how far it has got. Plain data, which
// outlasts a job.
#pragma once

#include <array>
#include <span>

#include "enumerate/enumerator.hpp"
#include "proof/reduction.hpp"

namespace refrace {

// Of one program or test.
struct CompleteSearchState {
  ReductionState reduction;
  bool finished;
  bool reuses_heap;  // in its second pass
  bool met_threads;  // in its first
  std::uint32_t attempts;
  std::uint32_t strays;
  // Of all of a worker's.
  bool keeps_state;  // so each execution has a new process, or should have had
  bool job_is_done;
};

// The distinct shapes of each form's calls.
class ShapeTable {
 public:
  struct Entry {
    CallShape shape;  // with no weight if the entry is unused
    FormId form;
  };

  void add(FormId form, const CallShape& shape) {
    for (std::size_t place = mix(shape.hash, form);; ++place) {
      Entry& entry = entries_[place % entries_.size()];
      if (entry.form == form && entry.shape == shape) return;
      if (entry.shape.weight != 0) continue;
      if (!is_full()) entry = {shape, form}, ++count_;
      return;
    }
  }
  bool is_full() const { return count_ == entries_.size() / 2; }
  std::span<const Entry> entries() const { return entries_; }

 private:
  std::size_t count_;
  std::array<Entry, 16384> entries_;
};

// A worker's part of the programs of one size.
struct ProofProgress {
  std::uint64_t next_program;  // among those of all workers
  std::uint64_t programs;
  double fraction;
  bool is_within_program;
  bool threads_are_alike;
  bool strangers_met;  // threads that share no object
  ShapeTable shapes;
};

}  // namespace refrace
