// The locks of stdio. Its functions take them inside libc, so each must first wait in the scheduler
// for a thread that has called flockfile().
#include <cstdarg>
#include <cstdio>
#include <cwchar>
#include <vector>

#include "hooks/edges.hpp"
#include "hooks/kernel/descriptors.hpp"
#include "hooks/kernel/randomness.hpp"
#include "hooks/leftovers.hpp"
#include "hooks/locks/lock.hpp"
#include "hooks/named_hook.hpp"

REFRACE_NEXT(flockfile);
REFRACE_NEXT(ftrylockfile);
REFRACE_NEXT(funlockfile);

namespace refrace {
namespace {

// Once for each flockfile() of a scheduled thread's.
std::vector<FILE*>& locked_streams() {
  static auto* streams = new std::vector<FILE*>;
  return *streams;
}

const Leftovers kLockedStreams([] { return locked_streams().empty(); });

// Two ordinary calls do not order each other, or a line of debugging output would hide a race. Each
// is ordered with the stretches from flockfile() to funlockfile(), whose key is the stream.
const void* key_of_calls(const FILE* stream) { return reinterpret_cast<const char*>(stream) + 1; }

void lock_really(Scheduler& scheduler, FILE* stream, void* pc) {
  while (next_ftrylockfile()(stream) != 0) scheduler.block({stream, pc});
}

void note_locked(Scheduler* scheduler, FILE* stream, void* pc) {
  announce_acquire(stream);
  announce_acquire(key_of_calls(stream));
  if (scheduler == nullptr) return;
  locked_streams().push_back(stream);
  scheduler->observe({.act = Act::Lock, .address = stream, .pc = pc});
}

// Around an ordinary call, which then finds the stream free. Null stands for every stream.
class StreamTurn {
 public:
  StreamTurn(FILE* stream, void* pc) : scheduler_(current_scheduler()), stream_(stream) {
    if (scheduler_ == nullptr) return;
    if (stream == nullptr) {
      await_all(pc);
      return;
    }
    lock_really(*scheduler_, stream, pc);
    next_funlockfile()(stream);
    announce_acquire(stream);
    announce_release(key_of_calls(stream));
  }
  StreamTurn(const StreamTurn&) = delete;
  StreamTurn& operator=(const StreamTurn&) = delete;

  ~StreamTurn() {
    if (scheduler_ == nullptr) return;
    // The callbacks of a cookie stream may have let another thread run into the lock.
    if (stream_ != nullptr) scheduler_->wake(stream_, INT_MAX);
    descriptors_changed(*scheduler_);
  }

 private:
  void await_all(void* pc) const {
    for (std::size_t i = 0; i < locked_streams().size();) {
      FILE* stream = locked_streams()[i++];
      if (next_ftrylockfile()(stream) == 0) {
        next_funlockfile()(stream);
      } else {
        scheduler_->block({stream, pc});
        i = 0;
      }
    }
  }

  Scheduler* scheduler_;
  FILE* stream_;
};

}  // namespace

extern "C" {
void flockfile(FILE* stream) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising();
  scheduler != nullptr ? lock_really(*scheduler, stream, pc) : next_flockfile()(stream);
  note_locked(scheduler, stream, pc);
}

int ftrylockfile(FILE* stream) noexcept {
  void* pc = REFRACE_CALLER;
  Scheduler* scheduler = before_synchronising();
  const int error = next_ftrylockfile()(stream);
  if (error == 0) {
    note_locked(scheduler, stream, pc);
  } else if (scheduler != nullptr) {
    scheduler->observe({.act = Act::FailedLock, .address = stream, .pc = pc});
  }
  return error;
}

void funlockfile(FILE* stream) noexcept {
  Scheduler* scheduler = before_synchronising();
  announce_release(stream);
  next_funlockfile()(stream);
  if (scheduler == nullptr) return;
  std::vector<FILE*>& locked = locked_streams();
  if (const auto found = std::ranges::find(locked, stream); found != locked.end()) {
    locked.erase(found);
  }
  scheduler->wake(stream, INT_MAX);
  note_given(*scheduler, stream, REFRACE_CALLER);
}
}

REFRACE_NAMED_HOOK(int, fclose, (FILE * stream)) {
  const StreamTurn turn(stream, REFRACE_CALLER);
  if (current_scheduler() != nullptr) std::erase(locked_streams(), stream);
  return REFRACE_REAL(fclose)(stream);
}

REFRACE_NAMED_HOOK(size_t, fread, (void* items, size_t size, size_t count, FILE* stream)) {
  const StreamTurn turn(stream, REFRACE_CALLER);
  const size_t got = REFRACE_REAL(fread)(items, size, count, stream);
  Random* random = seeded_random();
  if (random != nullptr && Descriptor(stream->_fileno).kind() == Descriptor::Kind::Random) {
    fill_randomly(*random, items, size * got);
  }
  return got;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists
#define REFRACE_STREAM_HOOK(Result, name, parameters, arguments, stream) \
  REFRACE_NAMED_HOOK(Result, name, parameters) {                         \
    const StreamTurn turn(stream, REFRACE_CALLER);                       \
    return REFRACE_REAL(name) arguments;                                 \
  }
#define REFRACE_SPLICE(...) __VA_ARGS__
// A function of `...`, and its form with a va_list. The last of the parameters is `format`.
#define REFRACE_FORMAT_HOOKS(name, with_list, parameters, arguments, stream)          \
  REFRACE_STREAM_HOOK(int, with_list, (REFRACE_SPLICE parameters, std::va_list list), \
                      (REFRACE_SPLICE arguments, list), stream)                       \
  REFRACE_NAMED_HOOK(int, name, (REFRACE_SPLICE parameters, ...)) {                   \
    const StreamTurn turn(stream, REFRACE_CALLER);                                    \
    std::va_list list;                                                                \
    va_start(list, format);                                                           \
    const int result = REFRACE_REAL(with_list)(REFRACE_SPLICE arguments, list);       \
    va_end(list);                                                                     \
    return result;                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
REFRACE_FORMAT_HOOKS(printf, vprintf, (const char* format), (format), stdout)
REFRACE_FORMAT_HOOKS(fprintf, vfprintf, (FILE* f, const char* format), (f, format), f)
REFRACE_FORMAT_HOOKS(__printf_chk, __vprintf_chk, (int n, const char* format), (n, format), stdout)
REFRACE_FORMAT_HOOKS(__fprintf_chk, __vfprintf_chk, (FILE* f, int n, const char* format),
                     (f, n, format), f)
REFRACE_FORMAT_HOOKS(wprintf, vwprintf, (const wchar_t* format), (format), stdout)
REFRACE_FORMAT_HOOKS(fwprintf, vfwprintf, (FILE* f, const wchar_t* format), (f, format), f)
REFRACE_FORMAT_HOOKS(__isoc99_fscanf, __isoc99_vfscanf, (FILE* f, const char* format), (f, format), f)

REFRACE_STREAM_HOOK(int, fputc, (int c, FILE* f), (c, f), f)
REFRACE_STREAM_HOOK(int, putc, (int c, FILE* f), (c, f), f)
REFRACE_STREAM_HOOK(int, putchar, (int c), (c), stdout)
REFRACE_STREAM_HOOK(int, fputs, (const char* s, FILE* f), (s, f), f)
REFRACE_STREAM_HOOK(int, puts, (const char* s), (s), stdout)
REFRACE_STREAM_HOOK(size_t, fwrite, (const void* s, size_t m, size_t n, FILE* f), (s, m, n, f), f)
REFRACE_STREAM_HOOK(wint_t, fputwc, (wchar_t c, FILE* f), (c, f), f)
REFRACE_STREAM_HOOK(wint_t, putwc, (wchar_t c, FILE* f), (c, f), f)
REFRACE_STREAM_HOOK(int, fputws, (const wchar_t* s, FILE* f), (s, f), f)
REFRACE_STREAM_HOOK(void, perror, (const char* s), (s), stderr)
REFRACE_STREAM_HOOK(int, fflush, (FILE* f), (f), f)

REFRACE_STREAM_HOOK(int, fgetc, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, getc, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, ungetc, (int c, FILE* f), (c, f), f)
REFRACE_STREAM_HOOK(char*, fgets, (char* s, int n, FILE* f), (s, n, f), f)
REFRACE_STREAM_HOOK(ssize_t, getline, (char** s, size_t* n, FILE* f), (s, n, f), f)
REFRACE_STREAM_HOOK(ssize_t, getdelim, (char** s, size_t* n, int c, FILE* f), (s, n, c, f), f)
REFRACE_STREAM_HOOK(ssize_t, __getdelim, (char** s, size_t* n, int c, FILE* f), (s, n, c, f), f)

REFRACE_STREAM_HOOK(int, fseek, (FILE* f, long to, int from), (f, to, from), f)
REFRACE_STREAM_HOOK(int, fseeko, (FILE* f, off_t to, int from), (f, to, from), f)
REFRACE_STREAM_HOOK(int, fseeko64, (FILE* f, off_t to, int from), (f, to, from), f)
REFRACE_STREAM_HOOK(long, ftell, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(off_t, ftello, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(off_t, ftello64, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, fgetpos, (FILE* f, fpos_t* at), (f, at), f)
REFRACE_STREAM_HOOK(int, fsetpos, (FILE* f, const fpos_t* at), (f, at), f)
REFRACE_STREAM_HOOK(void, rewind, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, feof, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, ferror, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(void, clearerr, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(int, setvbuf, (FILE* f, char* s, int mode, size_t n), (f, s, mode, n), f)
REFRACE_STREAM_HOOK(void, setbuf, (FILE* f, char* s), (f, s), f)
REFRACE_STREAM_HOOK(void, setlinebuf, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(FILE*, freopen, (const char* p, const char* m, FILE* f), (p, m, f), f)

REFRACE_STREAM_HOOK(int, putw, (int word, FILE* f), (word, f), f)
REFRACE_STREAM_HOOK(int, getw, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(wint_t, putwchar, (wchar_t c), (c), stdout)
REFRACE_STREAM_HOOK(wint_t, fgetwc, (FILE* f), (f), f)
REFRACE_STREAM_HOOK(wchar_t*, fgetws, (wchar_t* s, int n, FILE* f), (s, n, f), f)
REFRACE_STREAM_HOOK(char*, __fgets_chk, (char* s, size_t room, int n, FILE* f), (s, room, n, f), f)
REFRACE_STREAM_HOOK(size_t, __fread_chk, (void* s, size_t room, size_t m, size_t n, FILE* f),
                    (s, room, m, n, f), f)
REFRACE_STREAM_HOOK(void, __assert_fail, (const char* test, const char* file, unsigned line,
                    const char* function), (test, file, line, function), stderr)
// clang-format on

}  // namespace refrace
