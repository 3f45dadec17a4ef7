#include "manifest.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "cli/base/errors.hpp"

namespace refrace::score::suite {

bool PlantedTest::expects(const std::string& kind) const {
  // As in an accept file: UBSan stops a null dereference before it can crash.
  const std::string listed = kind == "undefined-behaviour" ? "crash" : kind;
  return std::ranges::find(kinds, listed) != kinds.end();
}

std::vector<PlantedTest> load_tests(const fs::path& root, const std::vector<std::string>& names) {
  const fs::path faults = root / "targets/faults";
  std::vector<PlantedTest> all;
  for (const auto& entry : nlohmann::json::parse(read_file(faults / "tests.json"))) {
    all.push_back({.file = faults / "tests" / entry.at("file").get<std::string>(),
                   .description = entry.at("description"),
                   .kinds = entry.at("kinds")});
  }
  if (names.empty()) return all;
  std::vector<PlantedTest> selected;
  for (const std::string& name : names) {
    const auto test = std::ranges::find(all, name, &PlantedTest::name);
    if (test == all.end()) throw UsageError("targets/faults/tests.json has no test called " + name);
    selected.push_back(*test);
  }
  return selected;
}

Launch launch_of(Variant variant, std::vector<std::string> arguments) {
  constexpr const char* kSwitch = "FIXED";  // see targets/faults/tests/twin.h
  if (variant == Variant::Faulty)
    return {.arguments = std::move(arguments), .unset_prefix = kSwitch};
  return {.arguments = std::move(arguments), .environment = {{kSwitch, "1"}}};
}

}  // namespace refrace::score::suite
