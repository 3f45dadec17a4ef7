#include "cli/targets/lookups.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <set>
#include <sstream>

namespace refrace {
namespace {

Descriptor open_tracer() {
  const fs::path tracer = installation() / "lib/refrace/tracer.so";
  return Descriptor(open(tracer.c_str(), O_RDONLY | O_CLOEXEC), tracer.c_str());
}

std::string path_of_descriptor(int number) {
  return fmt::format("/proc/{}/fd/{}", getpid(), number);
}

bool is_made_by_kernel(std::string_view path) {
  return path.starts_with("/proc/") || path.starts_with("/sys/") ||
         (path.starts_with("/dev/") && !path.starts_with("/dev/shm/"));
}

// A second edit within one tick of the file system's clock leaves the state as it was. So a file
// must have lain still since before the tool started.
bool is_too_recent(const PathLookup& lookup, const timespec& started) {
  constexpr long kLongestTick = 2;
  long seconds = 0;
  long nanoseconds = 0;
  char point = 0;
  if (!(std::istringstream(lookup.state) >> seconds >> point >> nanoseconds)) return false;
  if (nanoseconds == 0) seconds += kLongestTick;
  return std::pair(seconds, nanoseconds) > std::pair(started.tv_sec, started.tv_nsec);
}

}  // namespace

std::string state_of(const std::string& path) {
  return PathLookup::of(path, FileUse::Listed).state;
}

PathLookup PathLookup::of(const std::string& path, FileUse use) {
  return {use, file_state(path.c_str(), use).data(), path};
}

bool PathLookup::found_a_file() const { return state != "missing" && state != "folder"; }

bool PathLookup::still_holds() const {
  const PathLookup now = of(path, use);
  // A tool looks at the current folder, which may be gone by the next time.
  return state == "folder" ? !now.found_a_file() : state == now.state;
}

std::string print_lookups(const std::vector<PathLookup>& lookups) {
  std::string text;
  for (const PathLookup& lookup : lookups) {
    text += static_cast<char>(lookup.use) + lookup.state + '\0' + '\0' + lookup.path + '\0';
  }
  return text;
}

std::vector<PathLookup> parse_lookups(const std::string& text) {
  std::vector<PathLookup> lookups;
  std::istringstream fields(text);
  std::string state;
  std::string folder;
  std::string path;
  for (char use = 0; fields.get(use) && std::getline(fields, state, '\0') &&
                     std::getline(fields, folder, '\0') && std::getline(fields, path, '\0');) {
    if (!folder.empty() && folder != fs::current_path()) path = fs::path(folder) / path;
    lookups.push_back({static_cast<FileUse>(use), state, path});
  }
  return lookups;
}

ToolTrace::ToolTrace(fs::path own_folder)
    : own_folder_(std::move(own_folder)), tracer_(open_tracer()) {
  clock_gettime(CLOCK_REALTIME, &started_);
}

Launch ToolTrace::traced(Launch launch) const {
  // By descriptor, since LD_PRELOAD cannot hold a path with a space or a colon.
  const char* others = std::getenv("LD_PRELOAD");
  launch.environment["LD_PRELOAD"] =
      path_of_descriptor(tracer_.number()) + " " + (others != nullptr ? others : "");
  launch.environment[kTraceVariable] = path_of_descriptor(log_.descriptor());
  launch.environment["TMPDIR"] = own_folder_;
  return launch;
}

std::vector<PathLookup> ToolTrace::lookups() const {
  const std::vector<PathLookup> all = parse_lookups(log_.tail(SIZE_MAX));
  const auto is_own = [&](const std::string& path) {
    return path.starts_with(own_folder_.native());
  };
  std::set<std::string> written;
  for (const PathLookup& lookup : all) {
    if (lookup.use == FileUse::Written) written.insert(lookup.path);
  }
  std::set<PathLookup> kept;
  // A tool that is linked statically goes unseen.
  if (std::ranges::none_of(written, is_own)) kept.insert(PathLookup::doubt());
  for (const PathLookup& lookup : all) {
    if (is_own(lookup.path) || written.contains(lookup.path) || is_made_by_kernel(lookup.path)) {
      continue;
    }
    if (is_too_recent(lookup, started_)) kept.insert(PathLookup::doubt());
    kept.insert(lookup);
  }
  return {kept.begin(), kept.end()};
}

}  // namespace refrace
