// The records as JSON, in the format of today's version.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/campaign/records.hpp"

namespace refrace {

using Json = nlohmann::ordered_json;

// Reading throws Json::exception if a part is missing or of the wrong type.
#define REFRACE_DECLARE_JSON(Type)            \
  void to_json(Json& json, const Type& from); \
  void from_json(const Json& json, Type& to)

REFRACE_DECLARE_JSON(Run);
REFRACE_DECLARE_JSON(FindingRecord);
REFRACE_DECLARE_JSON(Baseline);
REFRACE_DECLARE_JSON(BenchMeasurement);
REFRACE_DECLARE_JSON(BenchChange);
REFRACE_DECLARE_JSON(Cause);
REFRACE_DECLARE_JSON(Spell);

#undef REFRACE_DECLARE_JSON

}  // namespace refrace
