// What the hooks of system calls share, whether the target calls libc's wrapper or syscall(2).
#pragma once

#include <array>
#include <cerrno>
#include <optional>

namespace refrace {

struct SystemCall {
  long number;
  std::array<long, 6> arguments;
  void* pc;

  template <class T>
  T* pointer(std::size_t index) const {
    return reinterpret_cast<T*>(arguments[index]);
  }
  int integer(std::size_t index) const { return static_cast<int>(arguments[index]); }
  std::size_t size(std::size_t index) const { return arguments[index]; }
};

// Past the hooks.
long make_really(const SystemCall& call);

template <class... Arguments>
long real_system_call(long number, Arguments... arguments) {
  return make_really({number, {(long)arguments...}, nullptr});
}

inline int failed(int error) {
  errno = error;
  return -1;
}

// Each gives the result if the call is of its kind, and if it stands in for it on this thread.
std::optional<long> emulate_futex_call(const SystemCall& call);
std::optional<long> emulate_clock_call(const SystemCall& call);
std::optional<long> emulate_sleep_call(const SystemCall& call);
std::optional<long> emulate_memory_call(const SystemCall& call);
std::optional<long> emulate_random_call(const SystemCall& call);
std::optional<long> emulate_signal_call(const SystemCall& call);
std::optional<long> emulate_descriptor_call(const SystemCall& call);
std::optional<long> emulate_polling_call(const SystemCall& call);

}  // namespace refrace
