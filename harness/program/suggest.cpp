#include "program/suggest.hpp"

#include <algorithm>
#include <numeric>

#include "program/lines.hpp"
#include "program/op_table.hpp"

namespace refrace {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char from : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 0; j < b.size(); ++j) {
      const std::size_t replaced = diagonal + (from == b[j] ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, diagonal + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& candidates) {
  constexpr std::size_t kLongestCompared = 100;
  const std::string lowered = lower_case(typed.substr(0, kLongestCompared));
  const std::string* nearest = nullptr;
  std::size_t least = 0;
  for (const std::string& candidate : candidates) {
    const std::size_t distance = edit_distance(lowered, lower_case(candidate));
    const bool near = distance <= std::max(lowered.size(), candidate.size()) / 2 ||
                      candidate.find(lowered) != std::string::npos;
    if (near && (nearest == nullptr || distance < least)) {
      nearest = &candidate;
      least = distance;
    }
  }
  return nearest != nullptr ? "; did you mean `" + *nearest + "`?" : "";
}

std::string suggest_op(std::string_view typed) {
  std::vector<std::string> names;
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(static_cast<OpCode>(code));
    if (!info.internal) names.emplace_back(info.name);
  }
  return suggestion(typed, names);
}

}  // namespace refrace
