#include "fuzz/standalone/alarm.hpp"

#ifdef __x86_64__
#include <asm/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdint>

namespace refrace {
namespace {

constinit struct sigaction libfuzzer_action{};
constinit std::uintptr_t home_storage = 0;

void on_alarm(int signal, siginfo_t* info, void* context) {
  std::uintptr_t borrowed_storage = 0;
  syscall(SYS_arch_prctl, ARCH_GET_FS, &borrowed_storage);
  syscall(SYS_arch_prctl, ARCH_SET_FS, home_storage);
  libfuzzer_action.sa_sigaction(signal, info, context);
  syscall(SYS_arch_prctl, ARCH_SET_FS, borrowed_storage);
}

}  // namespace

void hear_alarms_on_fibers() {
  sigaction(SIGALRM, nullptr, &libfuzzer_action);
  // With -timeout=0 it has no handler.
  if ((libfuzzer_action.sa_flags & SA_SIGINFO) == 0) return;
  syscall(SYS_arch_prctl, ARCH_GET_FS, &home_storage);
  struct sigaction ours = libfuzzer_action;
  ours.sa_sigaction = on_alarm;
  sigaction(SIGALRM, &ours, nullptr);
}

}  // namespace refrace
#else
// Only x86-64 has fibers.
void refrace::hear_alarms_on_fibers() {}
#endif
