// What a complete search claims, and on what terms.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

namespace refrace {

struct Completeness {
  std::string why_not;  // empty if it is complete
  std::string largest;  // the place at which it branched most
  std::vector<std::string> model;
  std::vector<std::string> omits;
  std::vector<std::string> assumed;

  bool is_complete() const { return why_not.empty(); }
  // Of a later stage of the same search.
  void add(const Completeness& stage);
  // Rows of a summary, whose labels take so many columns.
  std::string print(std::size_t label_width) const;
  void add_to(nlohmann::ordered_json& json) const;
};

}  // namespace refrace
