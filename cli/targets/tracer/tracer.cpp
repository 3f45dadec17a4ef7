// Preloaded into compilers and linkers, to note every path that they look at. Their own lists, for
// make, leave out the places where they looked in vain, and garble some names.
#include <dirent.h>
#include <dlfcn.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

#include "file_state.hpp"

namespace refrace {
namespace {

iovec with_its_end(const char* text) { return {const_cast<char*>(text), std::strlen(text) + 1}; }

[[noreturn]] void give_up() {
  std::perror("refrace cannot note which files are read");
  _exit(1);
}

// Before the tool looks, so that no change can come between its look and ours unnoticed.
void note(const char* path, FileUse use) {
  const char* trace = std::getenv(kTraceVariable);
  if (trace == nullptr || path == nullptr) return;
  const int their_error = errno;
  const FileState state = file_state(path, use);
  std::array<char, PATH_MAX> folder;
  if (path[0] == '/' || getcwd(folder.data(), folder.size()) == nullptr) folder[0] = '\0';
  const std::array<iovec, 4> parts = {iovec{&use, 1}, with_its_end(state.data()),
                                      with_its_end(folder.data()), with_its_end(path)};
  ssize_t size = 0;
  for (const iovec& part : parts) size += static_cast<ssize_t>(part.iov_len);
  // Opened each time, since the tool may close any descriptor.
  const int file = openat(AT_FDCWD, trace, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file >= 0) {
    // What a short write means, as it sets no error.
    errno = EFBIG;
    if (writev(file, parts.data(), parts.size()) != size) give_up();
    close(file);
  } else if (errno != ENOENT) {
    // With ENOENT the trace is over, and this is a server that a compiler's wrapper has started.
    give_up();
  }
  errno = their_error;
}

[[gnu::constructor]] void note_the_tool() {
  std::array<char, PATH_MAX> path{};
  if (readlink("/proc/self/exe", path.data(), path.size() - 1) > 0) {
    note(path.data(), FileUse::Probed);
  }
}

template <class Function>
Function* next(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

// By assembler names, since libc's headers give some of these functions bodies or other names.
int traced_open(const char* path, int flags, ...) asm("open");
int traced_open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const bool creates = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  note(path, (flags & O_ACCMODE) == O_RDONLY ? FileUse::Read : FileUse::Written);
  return openat(AT_FDCWD, path, flags, mode);
}

FILE* traced_fopen(const char* path, const char* mode) asm("fopen");
FILE* traced_fopen(const char* path, const char* mode) {
  note(path, mode[0] == 'r' ? FileUse::Read : FileUse::Written);
  return next<decltype(traced_fopen)>("fopen")(path, mode);
}

DIR* traced_opendir(const char* path) asm("opendir");
DIR* traced_opendir(const char* path) {
  note(path, FileUse::Listed);
  return next<decltype(traced_opendir)>("opendir")(path);
}

int traced_access(const char* path, int mode) asm("access");
int traced_access(const char* path, int mode) {
  note(path, FileUse::Probed);
  return faccessat(AT_FDCWD, path, mode, 0);
}

int traced_stat(const char* path, struct stat* status) asm("stat");
int traced_stat(const char* path, struct stat* status) {
  note(path, FileUse::Probed);
  return fstatat(AT_FDCWD, path, status, 0);
}

// What a tool calls for stat() if it was built against a glibc before 2.33.
int traced_xstat(int, const char* path, struct stat* status) asm("__xstat");
int traced_xstat(int, const char* path, struct stat* status) { return traced_stat(path, status); }

// On a 64-bit system these are the same functions.
extern "C" {
[[gnu::alias("open")]] int traced_open64(const char*, int, ...) asm("open64");
[[gnu::alias("open")]] int traced_checked_open(const char*, int, ...) asm("__open_2");
[[gnu::alias("open")]] int traced_checked_open64(const char*, int, ...) asm("__open64_2");
[[gnu::alias("fopen")]] FILE* traced_fopen64(const char*, const char*) asm("fopen64");
[[gnu::alias("stat")]] int traced_stat64(const char*, struct stat*) asm("stat64");
[[gnu::alias("__xstat")]] int traced_xstat64(int, const char*, struct stat*) asm("__xstat64");
}

}  // namespace refrace
