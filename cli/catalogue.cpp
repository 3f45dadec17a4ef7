#include "cli/catalogue.hpp"

#include <nlohmann/json.hpp>

#include "cli/errors.hpp"
#include "program/lines.hpp"
#include "program/nearest.hpp"

namespace refrace {

std::vector<Target> built_in_targets() {
  const fs::path file = fs::canonical(installation() / "share/refrace/targets/targets.json");
  const auto catalogue = nlohmann::ordered_json::parse(read_file(file));
  std::vector<Target> targets;
  for (const auto& [name, entry] : catalogue.at("targets").items()) {
    targets.push_back(
        {.name = name,
         .description = entry.at("description"),
         .adapter = file.parent_path() / entry.at("adapter").get<std::string>(),
         .own_flags = with_absolute_paths(entry.value("flags", Arguments{}), file.parent_path()),
         .notes = entry.value("notes", std::map<std::string, std::string>{})});
  }
  return targets;
}

namespace {

Target look_up(const std::string& given, const fs::path& base) {
  std::vector<std::string> names;
  for (Target& target : built_in_targets()) {
    if (target.name == lower_case(given)) return target;
    names.push_back(target.name);
  }
  const fs::path path = base == "." ? fs::path(given) : base / given;
  if (is_source(path)) {
    if (!fs::is_regular_file(path)) throw UsageError("there is no adapter at " + path.string());
    return {.adapter = fs::canonical(base / given)};
  }
  if (fs::exists(path) && !given.empty()) {
    throw UsageError(path.string() + " is not an adapter, which is a .cpp file");
  }
  const std::string nearest = suggestion(given, names);
  throw UsageError("unknown target " + shown(given) +
                   (nearest.empty() ? "; `refrace targets` lists them" : nearest));
}

}  // namespace

Target find_target(const std::string& given, const Arguments& flags, const fs::path& base) {
  Target target = look_up(given, base);
  target.user_flags = with_absolute_paths(flags, base);
  return target;
}

}  // namespace refrace
