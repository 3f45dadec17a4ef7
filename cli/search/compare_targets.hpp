// `--against`: the same programs on a second target.
#pragma once

#include "cli/search/search.hpp"

namespace refrace {

class SecondTarget {
 public:
  void declare(OptionSet& options);
  bool is_given() const { return name_.has_value(); }
  // Builds the second target, if one was named, and excludes the operations that either lacks.
  void build(const BuiltTarget& built, const Arguments& compiler_arguments, SearchOptions& options);
  // With no second target, this is search(). Else the budget goes in thirds to sequential programs,
  // whose results must agree, and to the plan on each target.
  Summary search(BuiltTarget& built, const SearchOptions& options, SearchPlan plan);

 private:
  std::optional<std::string> name_;
  std::optional<BuiltTarget> other_;
};

}  // namespace refrace
