#include "cli/campaign/record_json.hpp"

namespace refrace {
namespace {

template <class Value>
void put(Json& json, const char* key, const std::optional<Value>& value) {
  if (value) json[key] = *value;
}

template <class Value>
std::optional<Value> optional_at(const Json& json, const char* key) {
  return json.contains(key) ? std::optional(json.at(key).get<Value>()) : std::nullopt;
}

}  // namespace

// nlohmann's own macro, for its ordered type.
#define REFRACE_STORED_AS_JSON(Type, ...)                                      \
  void to_json(Json& nlohmann_json_j, const Type& nlohmann_json_t) {           \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, __VA_ARGS__))   \
  }                                                                            \
  void from_json(const Json& nlohmann_json_j, Type& nlohmann_json_t) {         \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, __VA_ARGS__)) \
  }

NLOHMANN_JSON_SERIALIZE_ENUM(Run::State, {{Run::State::CutShort, "cut short"},
                                          {Run::State::Running, "running"},
                                          {Run::State::Interrupted, "interrupted"},
                                          {Run::State::Finished, "finished"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Gate, {{Gate::NotRun, "not run"},
                                    {Gate::NewBaseline, "new baseline"},
                                    {Gate::Compared, "compared"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Standing, {{Standing::New, "new"},
                                        {Standing::Returned, "returned"},
                                        {Standing::Known, "known"},
                                        {Standing::Fixed, "fixed"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Cause::Harm, {{Cause::Harm::Other, "other"},
                                           {Cause::Harm::EarlyDeath, "early death"},
                                           {Cause::Harm::Leak, "leak"},
                                           {Cause::Harm::WrongResult, "wrong result"},
                                           {Cause::Harm::Race, "race"},
                                           {Cause::Harm::Hang, "hang"}})
REFRACE_STORED_AS_JSON(NightMark, night, time, commit, modified, label)

void to_json(Json& json, const Spell& from) {
  json = {{"first_bad", from.first_bad}};
  put(json, "last_good", from.last_good);
  put(json, "fixed", from.fixed);
}

void from_json(const Json& json, Spell& to) {
  to = {optional_at<NightMark>(json, "last_good"), json.at("first_bad"),
        optional_at<NightMark>(json, "fixed")};
}

void to_json(Json& json, const BenchMeasurement& from) {
  json = {{"target", from.target},
          {"operation", from.operation},
          {"instructions", from.instructions},
          {"atomics", from.atomics},
          {"allocations", from.allocations}};
  put(json, "nanoseconds", from.nanoseconds);
  put(json, "locked", from.locked);
  put(json, "bytes", from.bytes);
}

void from_json(const Json& json, BenchMeasurement& to) {
  to = {.target = json.at("target"),
        .operation = json.at("operation"),
        .instructions = json.at("instructions"),
        .atomics = json.at("atomics"),
        .allocations = json.at("allocations"),
        .nanoseconds = optional_at<double>(json, "nanoseconds"),
        .locked = optional_at<double>(json, "locked"),
        .bytes = optional_at<double>(json, "bytes")};
}

REFRACE_STORED_AS_JSON(BenchChange, target, operation, measure, before, after)
REFRACE_STORED_AS_JSON(TrackedRegression, id, target, standing, spell, changes)
REFRACE_STORED_AS_JSON(CoveragePoint, time, searched_seconds, features)
REFRACE_STORED_AS_JSON(KnownFinding, pattern, reason, place)
REFRACE_STORED_AS_JSON(ProfileRecord, profile, seconds, features, curve)

#define REFRACE_FIELDS_OF_TARGET                                                         \
  name, given, build, problem, notes, seconds, executions, profiles, gate, measurements, \
      regressions, gains, doubtful_gains

// An adapter's record has no `tests`.
void to_json(Json& nlohmann_json_j, const TargetRecord& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_TO, REFRACE_FIELDS_OF_TARGET))
  if (!nlohmann_json_t.tests.empty()) nlohmann_json_j["tests"] = nlohmann_json_t.tests;
}

void from_json(const Json& nlohmann_json_j, TargetRecord& nlohmann_json_t) {
  NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(NLOHMANN_JSON_FROM, REFRACE_FIELDS_OF_TARGET))
  nlohmann_json_t.tests = nlohmann_json_j.value("tests", std::vector<std::string>());
}

REFRACE_STORED_AS_JSON(Run, id, night, shard, shards, seed, commit, modified, label, state,
                       superseded, revision, time, refusal, targets, accepted, accepted_revision,
                       notes)
REFRACE_STORED_AS_JSON(Cause, harm, is_known, has_script, operations, parts, interrupted, windows,
                       orders, functions, clues)
REFRACE_STORED_AS_JSON(FindingRecord, id, target, first_night, last_failed, first_seen, last_seen,
                       unsettled, settled, spell, came_with_a_change, signature, confirmed, size,
                       cause, reproducer, directory, story)
REFRACE_STORED_AS_JSON(Baseline, target, night, text)

}  // namespace refrace
