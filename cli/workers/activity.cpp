#include "cli/workers/activity.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace refrace {
namespace {

// See proc_pid_stat(5). The state follows the name, which may have any character.
Activity activity_of_thread(const std::filesystem::path& folder) {
  std::string line;
  std::getline(std::ifstream(folder / "stat"), line, '\0');
  const std::size_t name_end = line.rfind(") ");
  switch (name_end != std::string::npos ? line[name_end + 2] : 'X') {
    case 'X':
    case 'Z':
      return Activity::Gone;
    case 'S':
      return Activity::Asleep;
    case 'T':
    case 't':
      return Activity::Stopped;
    default:
      return Activity::Wanting;
  }
}

std::string rest_of_line(const std::filesystem::path& file, std::string_view start) {
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with(start)) return line.substr(start.size());
  }
  return "";
}

// The threads of a frozen cgroup seem to be asleep. See cgroups(7).
bool is_frozen(const std::filesystem::path& folder) {
  const std::string group = rest_of_line(folder / "cgroup", "0::");
  return rest_of_line("/sys/fs/cgroup" + group + "/cgroup.events", "frozen ") == "1";
}

}  // namespace

Activity activity_of(int process) {
  const std::filesystem::path folder = "/proc/" + std::to_string(process);
  Activity most = Activity::Gone;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(folder / "task", gone), end; thread != end;
       thread.increment(gone)) {
    most = std::max(most, activity_of_thread(thread->path()));
  }
  return most == Activity::Asleep && is_frozen(folder) ? Activity::Stopped : most;
}

}  // namespace refrace
