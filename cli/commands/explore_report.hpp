// What the workers of one `explore` found, for a person or as JSON.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cli/workers/worker.hpp"
#include "report/summary.hpp"

namespace refrace {

class Outcomes {
 public:
  Outcomes(Program program, const ExploreRequest& request)
      : program_(std::move(program)), request_(request) {}

  // Once its search has ended.
  void add(const Worker& worker);

  std::string print(const Summary& summary) const;
  std::string json(const Summary& summary) const;
  // What a reader should know of how the search went.
  std::vector<std::string> notes() const;

 private:
  using Results = std::vector<OpResult>;
  using Counts = std::map<std::string, std::uint64_t>;  // of schedules, by profile

  // Empty if the search was complete.
  std::string why_incomplete(const Summary& summary) const;
  std::vector<std::string> limits(const Summary& summary) const;
  std::string print_bounds() const;
  std::string print_results(const Results& results, const Results& places) const;
  const Op& op_of(const OpResult& result) const;

  Program program_;
  ExploreRequest request_;
  std::map<Results, Counts> outcomes_;
  Counts schedules_;
  std::uint64_t unlisted_ = 0;
  bool weak_memory_ = false;
  bool finished_ = true;
  bool keeps_state_ = false;
  bool unrepeatable_ = false;
  bool overflowed_ = false;
};

}  // namespace refrace
