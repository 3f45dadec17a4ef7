#include "cli/base/json_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "cli/base/errors.hpp"
#include "program/lines.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

using Json = nlohmann::ordered_json;

Json parse(const std::string& file, const std::string& text) {
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    throw UsageError(file + ": it starts with the byte order mark of UTF-16; save it as UTF-8");
  }
  // The parser would keep the last of two equal keys without a word.
  std::vector<std::set<std::string>> keys;
  const auto watch = [&](int depth, Json::parse_event_t event, Json& parsed) {
    constexpr int kDeepest = 32;
    if (depth > kDeepest) throw UsageError(file + ": it is nested too deeply");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed).second) {
      throw UsageError(file + ": the key " + shown(parsed.get<std::string>()) + " is given twice");
    }
    return true;
  };
  try {
    return Json::parse(text, watch, true, true);
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw UsageError(fmt::format("{}: {}", file, what.substr(what.find("] ") + 2)));
  }
}

}  // namespace

JsonValue::JsonValue(std::shared_ptr<const Json> value, std::string file, std::string place)
    : value_(std::move(value)), file_(std::move(file)), place_(std::move(place)) {}

JsonValue JsonValue::load(const fs::path& file, int version) {
  JsonValue root(std::make_shared<Json>(parse(file, read_file(file))), file, "");
  const JsonValue given = root.at("version");
  for (int known = 1; known <= version; ++known) {
    if (*given.value_ == known) return root;
  }
  given.reject(fmt::format("this refrace reads version {}{}, not {}", version > 1 ? "1 to " : "",
                           version, shown(given.value_->dump())));
}

void JsonValue::allow_only(const std::vector<std::string>& keys) const {
  for (const auto& [key, value] : members()) {
    if (std::ranges::count(keys, key) != 0) continue;
    const std::string nearest = suggestion(key, keys);
    reject("unknown key " + shown(key) +
           (nearest.empty() ? fmt::format("; the keys are {}", fmt::join(keys, ", ")) : nearest));
  }
}

JsonValue JsonValue::at(const std::string& key) const {
  if (auto value = find(key)) return *value;
  reject("the key " + shown(key) + " is missing");
}

std::optional<JsonValue> JsonValue::find(const std::string& key) const {
  expect(value_->is_object(), "an object");
  if (!value_->contains(key)) return std::nullopt;
  return part(value_->at(key), (place_.empty() ? "" : ".") + key);
}

std::vector<std::pair<std::string, JsonValue>> JsonValue::members() const {
  expect(value_->is_object(), "an object");
  std::vector<std::pair<std::string, JsonValue>> all;
  for (const auto& member : value_->items()) all.emplace_back(member.key(), at(member.key()));
  return all;
}

std::map<std::string, std::string> JsonValue::texts_by_key() const {
  std::map<std::string, std::string> all;
  for (const auto& [key, value] : members()) all[key] = value.text();
  return all;
}

bool JsonValue::is_list() const { return value_->is_array(); }

std::vector<JsonValue> JsonValue::items() const {
  expect(is_list(), "a list with one string for each argument");
  std::vector<JsonValue> all;
  for (const Json& item : *value_) all.push_back(part(item, fmt::format("[{}]", all.size())));
  return all;
}

std::vector<std::string> JsonValue::texts() const {
  std::vector<std::string> all;
  for (const JsonValue& item : items()) all.push_back(item.text());
  return all;
}

std::string JsonValue::text() const {
  expect(value_->is_string(), "a string");
  std::string text = *value_;
  if (text.find('\0') != std::string::npos) reject("it has a NUL character");
  return text;
}

double JsonValue::number() const {
  expect(value_->is_number(), "a number");
  return *value_;
}

void JsonValue::reject(const std::string& cause) const {
  throw UsageError(file_ + ": " + (place_.empty() ? "" : place_ + ": ") + cause);
}

JsonValue JsonValue::part(const Json& value, const std::string& step) const {
  return {std::shared_ptr<const Json>(value_, &value), file_, place_ + step};
}

void JsonValue::expect(bool holds, const std::string& what) const {
  if (!holds) reject(fmt::format("expected {}, and found {}", what, shown(value_->dump())));
}

}  // namespace refrace
