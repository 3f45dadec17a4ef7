#include "report/completeness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "text/layout.hpp"

namespace refrace {

void Completeness::add(const Completeness& stage) {
  if (why_not.empty()) {
    why_not = stage.why_not;
    if (!stage.largest.empty()) largest = stage.largest;
  }
  for (const auto list : {&Completeness::model, &Completeness::omits, &Completeness::assumed}) {
    for (const std::string& entry : stage.*list) {
      if (std::ranges::count(this->*list, entry) == 0) (this->*list).push_back(entry);
    }
  }
}

std::string Completeness::print(std::size_t label_width) const {
  std::string text;
  const auto row = [&](std::string_view label, const std::vector<std::string>& entries) {
    if (entries.empty()) return;
    text += wrapped(fmt::format("{}", fmt::join(entries, "; ")),
                    fmt::format("  {:<{}}", label, label_width));
  };
  if (!is_complete() && !largest.empty())
    row("largest", {"the search branches most at " + largest});
  row("model", model);
  row("omits", omits);
  row("assumed", assumed);
  return text;
}

void Completeness::add_to(nlohmann::ordered_json& json) const {
  json["complete"] = is_complete();
  if (!is_complete()) json["incomplete_because"] = why_not;
  if (!largest.empty()) json["branches_most_at"] = largest;
  json["model"] = model;
  json["omits"] = omits;
  json["assumed"] = assumed;
}

}  // namespace refrace
