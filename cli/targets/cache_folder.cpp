#include "cli/targets/cache_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "cli/base/errors.hpp"

namespace refrace {
namespace {

// A folder is held by a shared lock on one byte of this file, and removed under an exclusive one.
// So any number of folders take one descriptor, and however we end, the kernel lets them go.
Descriptor open_holds(int access) {
  const fs::path file = cache_root() / "holds";
  fs::create_directories(file.parent_path());
  return Descriptor(open(file.c_str(), access | O_CREAT | O_CLOEXEC, 0666), file.c_str());
}

// By its own name, since another refrace may reach the cache by another path.
bool lock_byte_of(const fs::path& folder, const Descriptor& holds, int command, short type) {
  struct flock lock{.l_type = type,
                    .l_whence = SEEK_SET,
                    .l_start = static_cast<off_t>(fingerprint(folder.filename().native()) >> 2),
                    .l_len = 1};
  return TEMP_FAILURE_RETRY(fcntl(holds.number(), command, &lock)) == 0;
}

std::map<fs::path, Descriptor> holds_by_cache;

// No quoting means the same to a shell's $(...), to make and to CMake, so there must be no need.
bool needs_no_quotes(const fs::path& path) {
  return std::ranges::all_of(path.native(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c >= 0x80 || c == '/' || c == '.' || c == '_' || c == '-';
  });
}

fs::path private_temporary_folder() {
  const fs::path folder = fmt::format("/tmp/refrace-{}", geteuid());
  mkdir(folder.c_str(), 0700);
  struct stat status{};
  if (lstat(folder.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != geteuid() || (status.st_mode & 0022) != 0) {
    throw UsageError(folder.string() +
                     " is not yours alone; set REFRACE_CACHE to a path with no space in it");
  }
  return folder;
}

}  // namespace

fs::path cache_root() {
  for (const auto& [variable, beneath] : {std::pair{"REFRACE_CACHE", ""},
                                          {"XDG_CACHE_HOME", "/refrace"},
                                          {"HOME", "/.cache/refrace"}}) {
    const char* value = std::getenv(variable);
    if (value != nullptr && *value != '\0') {
      return fs::weakly_canonical(fs::absolute(std::string(value) + beneath));
    }
  }
  throw UsageError("there is nowhere to keep compiled targets: set REFRACE_CACHE or HOME");
}

fs::path cache_entry(const std::vector<std::string>& key) {
  std::string text;
  for (const std::string& word : key) text += word + '\0';
  return cache_root() / fmt::format("step-{:016x}", fingerprint(text));
}

void use_entry(const fs::path& entry) {
  hold(entry);
  fs::create_directories(entry);
  // It fails in a cache that we may only read.
  utimensat(AT_FDCWD, entry.c_str(), nullptr, 0);
}

void forget_unused_entries() {
  constexpr std::chrono::days kKeptFor(30);
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(cache_root(), error)) {
    const auto used = entry.last_write_time(error);
    const bool ours = entry.path().filename().string().starts_with("step-");
    if (ours && !error && fs::file_time_type::clock::now() - used > kKeptFor) {
      remove_unless_held(entry);
    }
  }
}

void hold(const fs::path& folder) {
  const fs::path root = cache_root();
  if (!holds_by_cache.contains(root)) holds_by_cache.emplace(root, open_holds(O_RDONLY));
  if (!lock_byte_of(folder, holds_by_cache.at(root), F_OFD_SETLKW, F_RDLCK)) {
    throw std::system_error(errno, std::generic_category(), "cannot lock " + folder.string());
  }
}

void remove_unless_held(const fs::path& folder) {
  const Descriptor holds = open_holds(O_WRONLY);
  std::error_code left_for_next_time;
  if (lock_byte_of(folder, holds, F_OFD_SETLK, F_WRLCK)) fs::remove_all(folder, left_for_next_time);
}

void keep_holding_after_exec() {
  for (const auto& [root, holds] : holds_by_cache) fcntl(holds.number(), F_SETFD, 0);
}

fs::path plain_path_to(const fs::path& file) {
  if (needs_no_quotes(file)) return file;
  const fs::path home = needs_no_quotes(cache_root()) ? cache_root() : private_temporary_folder();
  const fs::path link =
      home / fmt::format("{:016x}-{}", fingerprint(file.native()), file.filename().string());
  fs::create_directories(home);
  if (symlink(file.c_str(), link.c_str()) != 0 && errno != EEXIST) {
    throw std::system_error(errno, std::generic_category(), link);
  }
  return link;
}

}  // namespace refrace
