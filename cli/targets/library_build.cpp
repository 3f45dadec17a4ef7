#include "cli/targets/library_build.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <set>
#include <thread>

#include "cli/base/errors.hpp"
#include "cli/base/process.hpp"
#include "cli/base/terminal.hpp"
#include "cli/targets/build_cache.hpp"
#include "cli/targets/kept_libraries.hpp"
#include "cli/targets/lack_of_room.hpp"
#include "toolchain.hpp"

namespace refrace {
namespace {

// Has each profile's {out}. A build system does not notice that its command line, its compiler or
// our pass has changed, so another of any gets another folder.
fs::path folder_of(const Target& target) {
  Arguments key = compiler_environment();
  key.insert(key.end(), {target.catalogue, target.name, installation(),
                         state_of(toolchain::kCompiler), state_of(installed_pass())});
  for (const Arguments& command : target.build) {
    key.push_back(std::to_string(command.size()));
    key.insert(key.end(), command.begin(), command.end());
  }
  for (const auto& [name, value] : target.environment) key.insert(key.end(), {name, value});
  return cache_entry(key);
}

std::string expand(std::string text, const Target& target, Profile profile) {
  if (text.find('{') == std::string::npos) return text;
  const std::pair<std::string_view, std::string> values[] = {
      {"{profile}", name_of(profile)},
      // A Makefile cannot take just any path.
      {"{out}", text.find("{out}") == std::string::npos
                    ? fs::path()
                    : plain_path_to(folder_of(target)) / name_of(profile)},
      {"{cc}", toolchain::kCCompiler},
      {"{cxx}", toolchain::kCompiler},
      {"{refrace}", installation() / "bin/refrace"}};
  for (const auto& [name, value] : values) {
    for (std::size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += value.size()) {
      text.replace(at, name.size(), value);
    }
  }
  return text;
}

// A folder stands for every file beneath it, also by way of a link.
void add_files(const fs::path& path, std::set<fs::path>& files, std::set<fs::path>& entered) {
  files.insert(path);
  std::error_code error;
  if (!fs::is_directory(path, error) || !entered.insert(fs::canonical(path)).second) return;
  for (const fs::path& entry : std::set<fs::path>(fs::directory_iterator(path), {})) {
    add_files(entry, files, entered);
  }
}

std::string state_of_inputs(const Target& target) {
  std::set<fs::path> files;
  std::set<fs::path> entered;
  for (const fs::path& input : target.inputs) {
    if (!fs::exists(input)) throw UsageError(target.name + ": there is no input " + input.string());
    add_files(input, files, entered);
  }
  std::string state;
  for (const fs::path& file : files) state += state_of(file) + " " + file.string() + "\n";
  return state;
}

void pause(const std::string& activity) {
  if (interrupted()) throw Interrupted();
  show_progress(activity);
  std::this_thread::sleep_for(std::chrono::milliseconds(5));
}

void run(const Arguments& command, const Target& target, Profile profile) {
  constexpr std::size_t kMostShown = 4000;
  constexpr std::size_t kMostSearched = std::size_t{16} << 20;
  const MemoryFile output;
  Launch launch{
      .arguments = expanded(command, target, profile),
      .descriptors = {{STDOUT_FILENO, output.descriptor()}, {STDERR_FILENO, output.descriptor()}},
      .directory = target.catalogue.parent_path()};
  const std::string shown = fmt::format("`{}`", fmt::join(launch.arguments, " "));
  std::string& program = launch.arguments[0];
  if (program.find('/') != std::string::npos) program = launch.directory / program;
  // So that `refrace flags` in a Makefile is this refrace.
  const char* path = std::getenv("PATH");
  launch.environment = own_environment_of(target, profile);
  launch.environment.emplace("PATH",
                             fmt::format("{}:{}", plain_path_to(installation() / "bin").string(),
                                         path != nullptr ? path : "/usr/bin:/bin"));
  try {
    Process process(launch);
    const std::string activity = fmt::format("building {} ({})", target.name, name_of(profile));
    while (process.running()) pause(activity);
    if (const int status = process.wait(); status != 0) {
      reject_lack_of_room(output.tail(kMostSearched), activity);
      throw UsageError(fmt::format("{} does not build: {} ended with status {}:\n{}", target.name,
                                   shown, status, output.tail(kMostShown)));
    }
  } catch (const std::system_error& error) {
    throw UsageError(fmt::format("{} does not build: cannot run {}: {}", target.name, shown,
                                 error.code().message()));
  }
}

// Else the second profile's library would replace the first's.
void require_separate_outputs(const Target& target) {
  const auto varies = [&](const Arguments& arguments) {
    return expanded(arguments, target, Profile::Race) !=
           expanded(arguments, target, Profile::Memory);
  };
  if (varies(target.own_flags) || varies(target.user_flags)) return;
  for (const Arguments& command : target.build) {
    if (!varies(command)) continue;
    throw UsageError(target.name +
                     ": `build` differs between the profiles, but `flags` links the " +
                     "same files for both. Build into {out}, or into a folder named by {profile}");
  }
}

}  // namespace

Arguments expanded(Arguments arguments, const Target& target, Profile profile) {
  for (std::string& argument : arguments) argument = expand(argument, target, profile);
  return arguments;
}

std::map<std::string, std::string> own_environment_of(const Target& target, Profile profile) {
  std::map<std::string, std::string> environment = target.environment;
  for (auto& [name, value] : environment) value = expand(value, target, profile);
  return environment;
}

std::map<std::string, std::string> environment_of(const Target& target, Profile profile) {
  return with_kept_libraries(own_environment_of(target, profile));
}

BuiltLibrary::BuiltLibrary(const Target& target, const std::vector<Profile>& profiles) {
  if (target.build.empty()) return;
  require_separate_outputs(target);
  const fs::path folder = folder_of(target);
  use_entry(folder);
  // One for all of the target's folders, since `build` may write to its project instead.
  const fs::path stamps = cache_entry({"stamps", target.catalogue, target.name});
  use_entry(stamps);
  lock_.emplace(open(stamps.c_str(), O_RDONLY | O_CLOEXEC), stamps.c_str());
  while (flock(lock_->number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    pause("waiting for another refrace to build " + target.name);
  }
  const std::string state = folder.string() + "\n" + state_of_inputs(target);
  for (const Profile profile : profiles) {
    const fs::path out = folder / name_of(profile);
    const fs::path stamp = stamps / name_of(profile);
    const bool is_built = fs::exists(out) && fs::exists(stamp) && read_file(stamp) == state;
    if (is_built && !target.inputs.empty()) continue;
    fs::remove(stamp);
    fs::create_directories(out);
    for (const Arguments& command : target.build) run(command, target, profile);
    write_file(stamp, state, Outlasts::OurEnd);
  }
}

}  // namespace refrace
