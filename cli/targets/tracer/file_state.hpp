// What the tracer and the driver agree on. The tracer has no C++ library.
#pragma once

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cstdint>
#include <cstdio>

namespace refrace {

// Names the file to which the tracer appends, for each lookup: the FileUse, the FileState, the
// current folder if the path is relative, and the path. The last three each end with a zero byte.
inline constexpr const char* kTraceVariable = "REFRACE_TRACE";

enum class FileUse : char { Probed = 'p', Read = 'r', Listed = 'l', Written = 'w' };

using FileState = std::array<char, 80>;

// Differs whenever the file has changed, or the path has come to lead to another. The change time,
// unlike the modification time, cannot be set back by a copy or an archive. A folder counts only if
// it is listed: else what was looked for in it tells all.
inline FileState file_state(const char* path, FileUse use) {
  struct stat file{};
  if (fstatat(AT_FDCWD, path, &file, 0) != 0) return {"missing"};
  if (S_ISDIR(file.st_mode) && use != FileUse::Listed) return {"folder"};
  FileState state{};
  std::snprintf(state.data(), state.size(), "%jd.%09jd:%jd:%ju", std::intmax_t{file.st_ctim.tv_sec},
                std::intmax_t{file.st_ctim.tv_nsec}, std::intmax_t{file.st_size},
                std::uintmax_t{file.st_ino});
  return state;
}

}  // namespace refrace
