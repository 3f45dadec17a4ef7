// Uses the library templates that are slow to instantiate and that many files use, so that the
// precompiled header holds them ready. Nothing calls this.
#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace refrace::precompiled {

template <class... Types>
void copy_and_move() {
  const auto each = [](auto value) {
    auto copy = value;
    value = copy;
    copy = std::move(value);
  };
  (each(Types()), ...);
}

template <class Json>
std::string use_json(const std::string& text) {
  Json json = Json::parse(text);
  json["list"] = {text, 1, true, 0.5, "literal", std::size_t{1}, std::vector<std::string>()};
  json.at("list").push_back(json.value("key", text));
  return json == Json::array() ? json.template get<std::string>() : json.dump();
}

inline std::string use_driver_templates(const std::string& text) {
  copy_and_move<std::vector<std::string>, std::vector<std::filesystem::path>, std::vector<int>,
                std::map<std::string, std::string>, std::set<std::string>,
                std::set<std::filesystem::path>, std::optional<std::string>>();
  const std::vector<std::string> words = {use_json<nlohmann::json>(text),
                                          use_json<nlohmann::ordered_json>(text)};
  return fmt::format("{} {} {} {}", text, 1, words.size(), fmt::join(words, " "));
}

}  // namespace refrace::precompiled
