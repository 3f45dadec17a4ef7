// The operations that enumerated programs have, on their threads and in their set-ups.
#pragma once

#include <optional>
#include <vector>

#include "program/op_table.hpp"

namespace refrace {

// Neither a bulk operation, nor one that works only with a script.
bool is_enumerable(const OpInfo& info);
// It has no cell, number or word, and at most one handle beside its result.
bool is_of_handles_alone(const OpInfo& info);

class Vocabulary {
 public:
  // The set-up may use all that is `supported`.
  Vocabulary(const OpSet& supported, const OpSet& allowed);

  const std::vector<OpCode>& of_threads() const { return of_threads_; }
  // Declared calls that may add to a container, and those that show what it has.
  const std::vector<OpCode>& fillers() const { return fillers_; }
  const std::vector<OpCode>& probes() const { return probes_; }

  bool has_objects() const { return maker_.has_value(); }
  OpCode maker() const { return *maker_; }
  // From a strong handle: what gives a handle of this kind, or stores it in such a cell.
  std::optional<OpCode> supplier(KindId kind) const { return suppliers_[kind]; }

 private:
  std::vector<OpCode> of_threads_;
  std::vector<OpCode> fillers_;
  std::vector<OpCode> probes_;
  std::optional<OpCode> maker_;
  std::vector<std::optional<OpCode>> suppliers_;
};

}  // namespace refrace
