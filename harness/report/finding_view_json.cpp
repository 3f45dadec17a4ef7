#include <nlohmann/json.hpp>

#include "report/finding_view.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

void make_printable(nlohmann::json& json) {
  if (json.is_string()) json = printable(json.get_ref<const std::string&>());
  if (!json.is_structured()) return;
  for (nlohmann::json& part : json) make_printable(part);
}

}  // namespace

// The first stands for any kind that a later version may add.
NLOHMANN_JSON_SERIALIZE_ENUM(Moment::Kind, {{Moment::Kind::Remark, "remark"},
                                            {Moment::Kind::Operation, "operation"},
                                            {Moment::Kind::Destructor, "destructor"},
                                            {Moment::Kind::Step, "step"},
                                            {Moment::Kind::Failure, "failure"},
                                            {Moment::Kind::Gap, "gap"}})

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Listing::Line, op, outcome)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Listing, title, is_thread, lines)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Moment, kind, thread, depth, text, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Backtrace::Frame, place, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Backtrace, title, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingView, kind, cause, conditions, program, interleaving,
                                   backtraces, last_words, note, doubt, log)

// The macros above serve only the library's unordered type.
void to_json(nlohmann::ordered_json& json, const FindingView& view) {
  nlohmann::json unordered = view;
  if (!view.test.empty()) unordered["test"] = view.test;
  if (!view.lanes.empty()) unordered["lanes"] = view.lanes;
  make_printable(unordered);
  json = unordered;
}

void from_json(const nlohmann::ordered_json& json, FindingView& view) {
  nlohmann::json(json).get_to(view);
  view.test = json.value("test", "");
  view.lanes = json.value("lanes", std::vector<std::string>());
}

}  // namespace refrace
