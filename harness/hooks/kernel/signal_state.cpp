#include "hooks/kernel/signal_state.hpp"

#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <utility>

#include "hooks/edges.hpp"
#include "hooks/kernel/system_call.hpp"
#include "hooks/kernel/time.hpp"
#include "hooks/leftovers.hpp"
#include "hooks/named_hook.hpp"

namespace refrace {
namespace {

constinit thread_local SignalState state;
constinit PendingSignals of_process;

const Leftovers kPendingSignals([] { return of_process.numbers() == 0; });

struct sigaction action_for(int signal) {
  struct sigaction action{};
  sigaction(signal, nullptr, &action);
  return action;
}

bool ignores(const struct sigaction& action, int signal) {
  constexpr SignalSet kHarmless = only(SIGCHLD) | only(SIGCONT) | only(SIGURG) | only(SIGWINCH);
  return action.sa_handler == SIG_IGN ||
         (action.sa_handler == SIG_DFL && (kHarmless & only(signal)) != 0);
}

void raise_really(int signal) {
  const SignalSet set = only(signal);
  real_system_call(SYS_rt_sigprocmask, SIG_UNBLOCK, &set, nullptr, sizeof set);
  real_system_call(SYS_tgkill, getpid(), real_system_call(SYS_gettid), signal);
}

void run_handler(const struct sigaction& action, const Signal& signal) {
  if ((action.sa_flags & SA_RESETHAND) != 0) std::signal(signal.number, SIG_DFL);
  if (Scheduler* scheduler = current_scheduler()) {
    // Entering the kernel to take it is a full barrier.
    scheduler->memory().fence(Order::SeqCst);
    // A report takes any address of code to be one that a call returns to.
    scheduler->observe({.act = Act::Handler, .pc = reinterpret_cast<char*>(action.sa_handler) + 1});
  }
  const SignalSet outer = state.mask();
  const bool is_outermost = !state.mask_outside_handlers;
  if (is_outermost) state.mask_outside_handlers = outer;
  state.mask() |= set_of(action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) state.mask() |= only(signal.number);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    siginfo_t info = info_of(signal);
    ucontext_t context{};
    getcontext(&context);
    context.uc_sigmask = as_sigset(outer);
    action.sa_sigaction(signal.number, &info, &context);
  } else {
    action.sa_handler(signal.number);
  }
  state.mask() = outer;
  if (is_outermost) state.mask_outside_handlers.reset();
  state.handler_restarts = (action.sa_flags & SA_RESTART) != 0;
}

// A jump out of a handler. glibc would restore only the kernel's mask.
void leave_handlers(const __jmp_buf_tag* destination) {
  const std::optional<SignalSet> outside = std::exchange(state.mask_outside_handlers, std::nullopt);
  if (outside && destination->__mask_was_saved != 0) state.mask() = *outside;
}

}  // namespace

#define REFRACE_JUMP_HOOK(name)                                              \
  REFRACE_NAMED_HOOK(void, name, (__jmp_buf_tag * destination, int value)) { \
    leave_handlers(destination);                                             \
    REFRACE_REAL(name)(destination, value);                                  \
  }
REFRACE_JUMP_HOOK(siglongjmp)
REFRACE_JUMP_HOOK(longjmp)
REFRACE_JUMP_HOOK(__longjmp_chk)

SignalSet& SignalState::mask() {
  if (!own_mask) {
    real_system_call(SYS_rt_sigprocmask, SIG_BLOCK, nullptr, &own_mask.emplace(),
                     sizeof(SignalSet));
  }
  return *own_mask;
}

SignalState& own_signals() { return state; }
PendingSignals& process_signals() { return of_process; }

// An executable's thread-locals are at the same distance from every thread's handle.
SignalState& signals_of(pthread_t thread) {
  return *reinterpret_cast<SignalState*>(reinterpret_cast<std::uintptr_t>(&state) - pthread_self() +
                                         thread);
}

std::optional<Signal> take_signal(SignalSet wanted) {
  for (PendingSignals* pending : {&state.pending, &of_process}) {
    if (const std::optional<Signal> signal = pending->take(wanted)) {
      announce_acquire(pending);
      return signal;
    }
  }
  return std::nullopt;
}

siginfo_t info_of(const Signal& signal) {
  siginfo_t info{};
  info.si_signo = signal.number;
  info.si_code = signal.code;
  info.si_pid = getpid();
  info.si_uid = getuid();
  info.si_value = signal.value;
  return info;
}

bool is_ignored(int signal) { return ignores(action_for(signal), signal); }

bool run_handlers() {
  bool any = false;
  while (const std::optional<Signal> signal = take_signal(~state.mask())) {
    const struct sigaction action = action_for(signal->number);
    if (ignores(action, signal->number)) continue;
    if (action.sa_handler == SIG_DFL) {
      raise_really(signal->number);
    } else {
      run_handler(action, *signal);
      any = true;
    }
  }
  return any;
}

bool restarts_after_signal(bool timed) { return state.handler_restarts && !timed; }

}  // namespace refrace
