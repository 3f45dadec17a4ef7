#include "cli/targets/catalogue.hpp"

#include <algorithm>
#include <utility>

#include "cli/base/errors.hpp"
#include "cli/base/json_file.hpp"
#include "cli/targets/joined_flags.hpp"
#include "program/lines.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

constexpr int kCatalogueVersion = 1;
constexpr std::string_view kBeforeName = ".json:";

// One command, or a list of commands.
std::vector<Arguments> read_commands(const JsonValue& build) {
  std::vector<JsonValue> commands = build.items();
  if (commands.empty() || !commands[0].is_list()) commands = {build};
  std::vector<Arguments> all;
  for (const JsonValue& command : commands) {
    if (all.emplace_back(command.texts()).empty()) command.reject("the command is empty");
  }
  return all;
}

Arguments read_flags(const JsonValue& list, const fs::path& folder) {
  Arguments flags = list.texts();
  if (const auto mistake = find_joined_flags(flags, folder)) list.reject(*mistake);
  return flags;
}

// It becomes a folder's name, and a word in a reproducer.
bool is_good_name(const std::string& name) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 ||
           std::string_view("-_.+").find(static_cast<char>(c)) != std::string::npos;
  };
  return !name.empty() && name[0] != '-' && name[0] != '.' && std::ranges::all_of(name, is_plain);
}

// Each key that is there replaces what `target` has.
void read_how_to_build(const JsonValue& entry, Target& target) {
  const fs::path folder = target.catalogue.parent_path();
  if (const auto value = entry.find("adapter")) {
    target.adapter = fs::weakly_canonical(folder / value->text());
    if (!is_source(target.adapter)) value->reject("an adapter is a .cpp file");
  }
  if (const auto value = entry.find("environment")) target.environment = value->texts_by_key();
  if (const auto value = entry.find("build")) target.build = read_commands(*value);
  if (const auto value = entry.find("flags")) target.own_flags = read_flags(*value, folder);
  if (const auto value = entry.find("parts")) {
    target.parts.clear();
    for (const JsonValue& part : value->items()) {
      target.parts.push_back(read_flags(part, folder));
    }
  }
  if (const auto value = entry.find("inputs")) {
    target.inputs.clear();
    for (const std::string& input : value->texts()) target.inputs.push_back(folder / input);
  }
}

void add_source_of_test(Target& test, const fs::path& source) {
  if (!std::exchange(test.is_test, true)) {
    test.adapter = source;
  } else if (source != test.adapter && std::ranges::count(test.more_sources, source) == 0) {
    test.more_sources.push_back(source);
  }
}

Target with_flags(Target target, const Arguments& flags, const fs::path& base) {
  if (!fs::is_regular_file(target.adapter)) {
    throw UsageError((target.is_test ? "there is no test at " : "there is no adapter at ") +
                     target.adapter.string());
  }
  target.adapter = fs::canonical(target.adapter);
  if (const auto mistake = find_joined_flags(flags, base)) throw UsageError(*mistake);
  target.user_flags = with_absolute_paths(flags, base);
  return target;
}

Target read_target(const std::string& name, const JsonValue& entry, const fs::path& file) {
  entry.allow_only({"adapter", "test", "flags", "parts", "build", "inputs", "environment",
                    "description", "needs", "notes", "bench"});
  if (!is_good_name(name)) entry.reject("a name is made of letters, digits, `-`, `_`, `+` and `.`");
  Target target{.name = name, .catalogue = file};
  if (const auto files = entry.find("test")) {
    if (entry.find("adapter") || entry.find("bench")) {
      files->reject("a test has no `adapter` and no `bench`");
    }
    for (const std::string& source : files->texts()) {
      add_source_of_test(target, fs::weakly_canonical(file.parent_path() / source));
    }
    if (!target.is_test) files->reject("a test has at least one file");
  } else {
    target.adapter = entry.at("adapter").text();
  }
  read_how_to_build(entry, target);
  if (const auto value = entry.find("description")) target.description = value->text();
  if (const auto value = entry.find("notes")) target.notes = value->texts_by_key();
  if (const auto value = entry.find("needs")) {
    value->allow_only({"package", "header", "program", "pkg_config"});
    auto tests = value->texts_by_key();
    target.needs = {value->at("package").text(), tests["header"], tests["program"],
                    tests["pkg_config"]};
  }
  if (const auto value = entry.find("bench")) {
    value->allow_only({"adapter", "flags", "parts", "build", "inputs", "environment"});
    Target bench = target;
    read_how_to_build(*value, bench);
    target.bench = std::make_shared<Target>(bench);
  }
  return target;
}

const Target* named(const std::vector<Target>& targets, const std::string& name) {
  auto found = std::ranges::find(targets, name, &Target::name);
  if (found == targets.end()) {
    found = std::ranges::find(targets, lower_case(name),
                              [](const Target& target) { return lower_case(target.name); });
  }
  return found == targets.end() ? nullptr : &*found;
}

// A reproducer may have been moved out of the project, or to another place in it.
std::vector<Target> targets_near(const fs::path& base) {
  std::vector<Target> targets = user_targets(base);
  return targets.empty() && base != "." ? user_targets(".") : targets;
}

[[noreturn]] void reject_name(const std::string& name, const std::vector<Target>& known,
                              const std::string& hint) {
  std::vector<std::string> names(known.size());
  std::ranges::transform(known, names.begin(), &Target::name);
  const std::string nearest = suggestion(name, names);
  throw UsageError("unknown target " + shown(name) + (nearest.empty() ? hint : nearest));
}

Target look_up_in(const fs::path& file, const std::string& name, const fs::path& base) {
  if (base != "." && !fs::exists(file)) {
    const std::vector<Target> near = targets_near(base);
    if (const Target* target = named(near, name)) return *target;
  }
  const std::vector<Target> targets = read_catalogue(file);
  if (const Target* target = named(targets, name)) return *target;
  reject_name(name, targets, " in " + file.string());
}

Target look_up(const std::string& given, const fs::path& base) {
  const fs::path path = base == "." ? fs::path(given) : base / given;
  if (const std::size_t at = given.rfind(kBeforeName); at != std::string::npos) {
    const std::size_t colon = at + kBeforeName.size() - 1;
    return look_up_in(base / given.substr(0, colon), given.substr(colon + 1), base);
  }
  if (is_source(path)) return {.adapter = path};

  std::vector<Target> known = built_in_targets();
  const std::vector<Target> users = targets_near(base);
  const Target* built_in = named(known, given);
  const Target* own = named(users, given);
  if (built_in != nullptr && own != nullptr) {
    throw UsageError(shown(given) + " is both built in and named in " + own->catalogue.string() +
                     "; rename it there");
  }
  if (built_in != nullptr) return *built_in;
  if (own != nullptr) return *own;
  if (fs::exists(path) && !given.empty()) {
    throw UsageError(path.string() + " is not an adapter, which is a .cpp file");
  }
  known.insert(known.end(), users.begin(), users.end());
  reject_name(given, known, "; `refrace targets` lists them");
}

}  // namespace

std::string display_name(const Target& target) {
  return target.name.empty() ? target.adapter.filename().string() : target.name;
}

fs::path folder_of_flags(const Target& target) {
  return target.catalogue.empty() ? "." : target.catalogue.parent_path();
}

Target for_bench(const Target& target) {
  Target chosen = target.bench != nullptr ? *target.bench : target;
  chosen.user_flags = target.user_flags;
  return chosen;
}

std::vector<Target> read_catalogue(const fs::path& given) {
  const fs::path file = fs::weakly_canonical(fs::absolute(given));
  const JsonValue catalogue = JsonValue::load(file, kCatalogueVersion);
  catalogue.allow_only({"version", "targets"});
  std::vector<Target> targets;
  for (const auto& [name, entry] : catalogue.at("targets").members()) {
    targets.push_back(read_target(name, entry, file));
  }
  return targets;
}

std::vector<Target> built_in_targets() {
  auto targets = read_catalogue(installation() / "share/refrace/targets/targets.json");
  for (Target& target : targets) target.built_in = true;
  return targets;
}

std::vector<Target> user_targets(const fs::path& folder) {
  for (fs::path in = fs::weakly_canonical(fs::absolute(folder));; in = in.parent_path()) {
    std::error_code unreadable;
    if (fs::exists(in / "refrace.json", unreadable)) return read_catalogue(in / "refrace.json");
    if (!in.has_relative_path()) return {};
  }
}

Target find_target_or_test(const std::string& given, const Arguments& flags, const fs::path& base) {
  return with_flags(look_up(given, base), flags, base);
}

Target find_target(const std::string& given, const Arguments& flags, const fs::path& base) {
  Target target = find_target_or_test(given, flags, base);
  if (target.is_test) throw UsageError(shown(given) + " is a test, which `refrace test` runs");
  return target;
}

Target find_test(const std::vector<std::string>& given, const Arguments& flags,
                 const fs::path& base) {
  if (given.size() == 1 && !is_source(given[0]) && !fs::exists(base / given[0])) {
    Target named = find_target_or_test(given[0], flags, base);
    if (named.is_test) return named;
    throw UsageError(shown(given[0]) + " has an adapter, which `refrace check` runs");
  }
  Target test;
  for (const std::string& file : given) {
    if (!fs::is_regular_file(base / file)) throw UsageError("there is no test at " + file);
    if (!is_source(file)) {
      throw UsageError(file +
                       " is not a source file. refrace compiles the test itself, and takes "
                       "libraries and flags after `--`");
    }
    add_source_of_test(test, fs::canonical(base / file));
  }
  return with_flags(std::move(test), flags, base);
}

std::string reference_to(const Target& target, const fs::path& base) {
  if (target.built_in) return target.name;
  if (target.name.empty()) return portable_path(target.adapter, base);
  return portable_path(target.catalogue, base) + ":" + target.name;
}

}  // namespace refrace
