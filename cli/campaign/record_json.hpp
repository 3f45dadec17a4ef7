// The records as JSON, in the format of today's version.
#pragma once

#include <nlohmann/json.hpp>

#include "cli/campaign/records.hpp"

namespace refrace {

using Json = nlohmann::ordered_json;

// Reading throws Json::exception if a part is missing or of the wrong type.
void to_json(Json& json, const Run& from);
void from_json(const Json& json, Run& to);
void to_json(Json& json, const FindingRecord& from);
void from_json(const Json& json, FindingRecord& to);
void to_json(Json& json, const Baseline& from);
void from_json(const Json& json, Baseline& to);
void to_json(Json& json, const BenchMeasurement& from);
void from_json(const Json& json, BenchMeasurement& to);
void to_json(Json& json, const BenchChange& from);
void from_json(const Json& json, BenchChange& to);
void to_json(Json& json, const Cause& from);
void from_json(const Json& json, Cause& to);
void to_json(Json& json, const Spell& from);
void from_json(const Json& json, Spell& to);

}  // namespace refrace
