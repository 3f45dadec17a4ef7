// The libraries whose synchronisation the hooks know, though they are not instrumented.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace refrace {

// For the path of a shared library or an archive.
inline bool is_runtime_library(std::string_view path) {
  constexpr auto kNames = std::to_array<std::string_view>(
      {"libc",      "libc_nonshared", "libm",        "libmvec",    "libpthread",
       "libdl",     "librt",          "libresolv",   "libgcc",     "libgcc_s",
       "libgcc_eh", "libatomic",      "libstdc++",   "libsupc++",  "libc++",
       "libc++abi", "libunwind",      "libclang_rt", "linux-vdso", "libc++experimental"});
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return file.starts_with("ld-linux") ||
         std::ranges::count(kNames, file.substr(0, file.find('.'))) != 0;
}

}  // namespace refrace
