// Reads JSON that a person wrote. Every mistake is a UsageError that names the file, the place in
// it and the cause.
#pragma once

#include <map>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/base/files.hpp"

namespace refrace {

class JsonValue {
 public:
  // An object whose "version" is from 1 to `version`. Comments and a UTF-8 BOM are allowed.
  static JsonValue load(const fs::path& file, int version);

  // Of an object.
  void allow_only(const std::vector<std::string>& keys) const;
  JsonValue at(const std::string& key) const;
  std::optional<JsonValue> find(const std::string& key) const;
  std::vector<std::pair<std::string, JsonValue>> members() const;
  std::map<std::string, std::string> texts_by_key() const;

  // Of a list.
  bool is_list() const;
  std::vector<JsonValue> items() const;
  std::vector<std::string> texts() const;

  std::string text() const;
  double number() const;

  [[noreturn]] void reject(const std::string& cause) const;

 private:
  using Json = nlohmann::ordered_json;

  JsonValue(std::shared_ptr<const Json> value, std::string file, std::string place);
  JsonValue part(const Json& value, const std::string& step) const;
  void expect(bool holds, const std::string& what) const;

  std::shared_ptr<const Json> value_;
  std::string file_;
  std::string place_;
};

}  // namespace refrace
