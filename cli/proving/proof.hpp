// The complete search of every program of a target, from the smallest up.
#pragma once

#include "cli/search/options.hpp"
#include "cli/workers/built_target.hpp"
#include "enumerate/likeness.hpp"
#include "report/summary.hpp"

namespace refrace {

struct Proof {
  // Of all programs with one number of operations.
  struct Size {
    std::uint64_t programs = 0;
    std::uint64_t executions = 0;
    double seconds = 0;
    bool is_complete = false;
  };

  std::uint32_t ops = 0;
  std::uint32_t threads = 0;
  std::vector<Size> sizes;  // from 1, as far as the search came
  Learnt learnt;
  bool threads_are_alike = false;
  bool has_new_processes = false;
  Summary summary;

  std::uint64_t programs() const;
  // Every program of up to so many operations is complete and clean.
  std::uint32_t ops_reached() const;
};

// Its findings come back shrunk and saved.
Proof prove(BuiltTarget& built, const SearchOptions& options, std::uint32_t ops,
            std::uint32_t threads);

}  // namespace refrace
