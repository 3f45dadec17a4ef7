// `--against`: the same programs on a second target.
#pragma once

#include "cli/campaign.hpp"

namespace refrace {

class Against {
 public:
  void declare(OptionSet& options);
  // Builds the second target, if one was named, and excludes the operations that either lacks.
  void build(const Subject& subject, const Arguments& compiler_arguments, SearchOptions& options);
  // With no second target, this is search(). Else the budget goes in thirds to sequential programs,
  // whose results must agree, and to the plan on each target.
  Summary search(Subject& subject, const SearchOptions& options, Plan plan);

 private:
  std::optional<std::string> name_;
  std::optional<Subject> other_;
};

}  // namespace refrace
