#include "hooks/kernel/system_call.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>

#include "hooks/hook.hpp"

REFRACE_NEXT(syscall);

namespace refrace {

long make_really(const SystemCall& call) {
  const auto& a = call.arguments;
  return next_syscall()(call.number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

// Every fiber runs on one kernel thread, which a lock that knows its owner must not find out.
extern "C" pid_t gettid() noexcept {
  return this_thread.kernel_id != 0 ? this_thread.kernel_id
                                    : static_cast<pid_t>(real_system_call(SYS_gettid));
}

extern "C" long syscall(long number, ...) noexcept {
  if (number == SYS_gettid) return gettid();
  SystemCall call{number, {}, REFRACE_CALLER};
  std::va_list list;
  va_start(list, number);
  for (long& argument : call.arguments) argument = va_arg(list, long);
  va_end(list);

  for (const auto emulate :
       {emulate_futex_call, emulate_clock_call, emulate_sleep_call, emulate_memory_call,
        emulate_random_call, emulate_signal_call, emulate_descriptor_call, emulate_polling_call}) {
    if (const std::optional<long> result = emulate(call)) return *result;
  }
  return make_really(call);
}

}  // namespace refrace
