// For the tests of `refrace nightly` and `refrace report`.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {

using Json = nlohmann::json;
using Files = std::map<std::string, std::string>;

class CampaignTest : public CommandTest {
 protected:
  // Writes a refrace.json in which each target is the adapter with these bugs.
  void plant(const std::map<std::string, std::string>& bugs_by_target,
             const std::string& adapter = "tests/adapters/switchable.cpp") const {
    Json targets = Json::object();
    for (const auto& [name, bugs] : bugs_by_target) {
      targets[name] = {{"adapter", source(adapter)}, {"environment", {{"MODE", bugs}}}};
    }
    write("refrace.json", Json{{"version", 1}, {"targets", targets}}.dump());
  }

  static Words night_words(const std::string& dir, int executions, const Words& more = {}) {
    Words words = {"nightly", "--dir", dir,          "--seed",       "1",
                   "--jobs",  "1",     "--no-bench", "--executions", std::to_string(executions)};
    words.insert(words.end(), more.begin(), more.end());
    return words;
  }

  Finished night(const std::string& dir, int executions, const Words& more = {}) const {
    return refrace(night_words(dir, executions, more));
  }

  Finished gated_night(const std::string& dir, const Words& more = {}) const {
    Words words = night_words(dir, 1, more);
    std::erase(words, "--no-bench");
    return refrace(words);
  }

  // Returns the text of adapters/switchable.cpp, which then compiles in the test's folder.
  std::string adapter_text() const {
    write("intrusive.hpp", read_file(source("tests/adapters/intrusive.hpp")));
    return read_file(source("tests/adapters/switchable.cpp"));
  }

  Json summary(const std::string& dir) const { return Json::parse(read(dir + "/summary.json")); }

  // "TARGET KIND STATUS" for each finding.
  Words standings(const std::string& dir) const {
    Words all;
    const Json json = summary(dir);
    for (const Json& finding : json.at("findings")) {
      all.push_back(finding.at("target").get<std::string>() + " " +
                    finding.at("kind").get<std::string>() + " " +
                    finding.at("status").get<std::string>());
    }
    return all;
  }

  // The contents of every file beneath the folder, by relative path.
  Files files(const std::string& dir) const {
    Files all;
    if (!fs::exists(folder / dir)) return all;
    for (const auto& entry : fs::recursive_directory_iterator(folder / dir)) {
      if (!entry.is_regular_file() || entry.path().extension() == ".part") continue;
      all[entry.path().lexically_relative(folder / dir)] = read_file(entry);
    }
    return all;
  }

  static Words names(const Files& files) {
    Words all;
    for (const auto& [name, contents] : files) all.push_back(name);
    return all;
  }
};

}  // namespace refrace::test
