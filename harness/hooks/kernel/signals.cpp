// Signals among the program's threads. A handler runs as part of its thread, the next time that the
// scheduler lets that thread run.
#include "hooks/kernel/signals.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include "hooks/edges.hpp"
#include "hooks/kernel/signal_state.hpp"
#include "hooks/kernel/system_call.hpp"
#include "hooks/kernel/time.hpp"

REFRACE_NEXT(pthread_kill);
REFRACE_NEXT(pthread_sigqueue);
REFRACE_NEXT(raise);
REFRACE_NEXT(kill);
REFRACE_NEXT(sigqueue);
REFRACE_NEXT(pthread_sigmask);
REFRACE_NEXT(sigprocmask);
REFRACE_NEXT(sigpending);
REFRACE_NEXT(sigsuspend);
REFRACE_NEXT(pause);
REFRACE_NEXT(sigwait);
REFRACE_NEXT(sigwaitinfo);
REFRACE_NEXT(sigtimedwait);

namespace refrace {
namespace {

constexpr SignalSet kUnblockable = only(SIGKILL) | only(SIGSTOP);

// A job is a fork, which keeps the handle.
const pthread_t main_thread = pthread_self();

bool is_program_thread() { return this_thread.kernel_id != 0; }

// The sanitizers' handlers of these need the real context.
bool is_emulated(int signal) {
  constexpr SignalSet kFaults =
      only(SIGSEGV) | only(SIGBUS) | only(SIGFPE) | only(SIGILL) | only(SIGTRAP) | only(SIGABRT);
  const bool is_libcs_own = signal > SIGSYS && signal < SIGRTMIN;
  return is_program_thread() && signal >= 1 && signal <= SIGRTMAX && !is_libcs_own &&
         (only(signal) & (kFaults | kUnblockable)) == 0;
}

template <class Id>
std::optional<pthread_t> find_thread(Id Identity::* member, Id id) {
  for (const Switcher* switcher : {&fiber_switcher(), &thread_switcher()}) {
    const auto found = std::ranges::find(switcher->identities(), id, member);
    if (id != Id{} && found != switcher->identities().end()) return found->handle;
  }
  const Identity main{main_thread, getpid()};
  return fibers_available() && main.*member == id ? std::optional(main_thread) : std::nullopt;
}

// For a thread that this execution cannot run, such as a fiber that an earlier program registered
// with the target. The sender runs the handler, with that thread's thread-locals.
void run_handlers_for(pthread_t thread) {
  SignalState& state = signals_of(thread);
  if (std::exchange(state.is_lent, true)) return;
  run_with_storage_of(
      thread,
      [](void* sender) {
        auto* own = std::exchange(this_thread.scheduled, static_cast<ScheduledThread*>(sender));
        run_handlers();
        this_thread.scheduled = own;
      },
      this_thread.scheduled);
  state.is_lent = false;
}

void alert(pthread_t thread, int signal) {
  SignalState& state = signals_of(thread);
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr && (state.awaited & only(signal)) != 0) {
    scheduler->wake(&state, 1);
    return;
  }
  if ((state.mask() & only(signal)) != 0) return;
  if (thread == pthread_self()) {
    run_handlers();
    return;
  }
  if (scheduler != nullptr) {
    const std::span<const Identity> running = scheduler->identities();
    if (const auto found = std::ranges::find(running, thread, &Identity::handle);
        found != running.end()) {
      scheduler->interrupt(static_cast<ThreadId>(found - running.begin()), [] { run_handlers(); });
      return;
    }
  }
  if (fibers_available()) run_handlers_for(thread);
}

bool accepts(pthread_t thread, int signal) {
  SignalState& state = signals_of(thread);
  return ((state.awaited | ~state.mask()) & only(signal)) != 0;
}

// Returns an error number.
int send(PendingSignals& pending, std::optional<pthread_t> receiver, const Signal& signal,
         void* pc) {
  Scheduler* scheduler = current_scheduler();
  const bool is_blocked = !receiver || (signals_of(*receiver).mask() & only(signal.number)) != 0;
  if (!is_blocked && is_ignored(signal.number)) return 0;
  if (!pending.add(signal)) return EAGAIN;
  announce_release(&pending);
  if (scheduler != nullptr) {
    scheduler->memory().fence(Order::SeqCst);
    scheduler->observe({.act = Act::Signal, .pc = pc});
  }
  if (receiver) alert(*receiver, signal.number);
  if (scheduler != nullptr) scheduler->step();
  return 0;
}

template <class Id>
std::optional<int> send_to_thread(Id Identity::* member, Id id, const Signal& signal, void* pc) {
  if (!is_emulated(signal.number)) return std::nullopt;
  before_synchronising();
  const std::optional<pthread_t> thread = find_thread(member, id);
  if (!thread) return std::nullopt;
  return send(signals_of(*thread).pending, thread, signal, pc);
}

std::optional<int> with_errno(std::optional<int> error) {
  return error && *error != 0 ? failed(*error) : error;
}

std::optional<int> send_by_kernel_id(int process, int thread, int signal, void* pc) {
  if (process != getpid()) return std::nullopt;
  return with_errno(send_to_thread(&Identity::kernel_id, thread, {signal}, pc));
}

std::optional<pthread_t> receiver_in_process(int signal) {
  if (accepts(pthread_self(), signal)) return pthread_self();
  if (Scheduler* scheduler = current_scheduler()) {
    for (const Identity& identity : scheduler->identities()) {
      if (identity.handle != 0 && (signals_of(identity.handle).awaited & only(signal)) != 0) {
        return identity.handle;
      }
    }
    for (const Identity& identity : scheduler->identities()) {
      if (identity.handle != 0 && accepts(identity.handle, signal)) return identity.handle;
    }
  }
  return std::nullopt;
}

std::optional<int> send_to_process(int process, const Signal& signal, void* pc) {
  if (!is_emulated(signal.number) || process != getpid()) return std::nullopt;
  before_synchronising();
  return with_errno(send(process_signals(), receiver_in_process(signal.number), signal, pc));
}

// Returns an error number.
int change_mask(int how, const sigset_t* change, sigset_t* old) {
  SignalSet& mask = own_signals().mask();
  const SignalSet before = mask;
  if (change != nullptr) {
    if (how != SIG_BLOCK && how != SIG_UNBLOCK && how != SIG_SETMASK) return EINVAL;
    const SignalSet set = set_of(*change) & ~kUnblockable;
    // A signal may come just before it is blocked.
    if (Scheduler* scheduler = current_scheduler()) scheduler->step();
    mask = how == SIG_BLOCK ? mask | set : how == SIG_UNBLOCK ? mask & ~set : set;
  }
  if (old != nullptr) old->__val[0] = before;
  // The kernel sends this one itself, and it is blocked around a write so as not to kill.
  if (const SignalSet pipe = only(SIGPIPE); ((before ^ mask) & pipe) != 0) {
    real_system_call(SYS_rt_sigprocmask, (mask & pipe) != 0 ? SIG_BLOCK : SIG_UNBLOCK, &pipe,
                     nullptr, sizeof pipe);
  }
  run_handlers();
  return 0;
}

int suspend(Scheduler& scheduler, const sigset_t* mask, void* pc) {
  {
    const TemporaryMask temporary(mask);
    if (!temporary.lets_a_handler_run()) scheduler.block({.pc = pc});
  }
  return failed(EINTR);
}

int await_signal(Scheduler& scheduler, const sigset_t& wanted, siginfo_t* info,
                 const timespec* limit, void* pc) {
  if (limit != nullptr && !is_valid(*limit)) return failed(EINVAL);
  const Nanoseconds deadline = limit != nullptr ? deadline_after(to_nanoseconds(*limit)) : kNever;
  SignalState& state = own_signals();
  for (Woken woken = Woken::Notified;;) {
    if (const std::optional<Signal> signal = take_signal(set_of(wanted))) {
      if (info != nullptr) *info = info_of(*signal);
      // glibc hides the difference.
      if (info != nullptr && info->si_code == SI_TKILL) info->si_code = SI_USER;
      return signal->number;
    }
    if (woken != Woken::Notified) return failed(woken == Woken::TimedOut ? EAGAIN : EINTR);
    state.awaited = set_of(wanted);
    woken = scheduler.block({&state, pc, deadline});
    state.awaited = 0;
  }
}

}  // namespace

TemporaryMask::TemporaryMask(const sigset_t* mask)
    : in_force_(mask != nullptr && is_program_thread()) {
  if (in_force_) outer_ = std::exchange(own_signals().mask(), set_of(*mask) & ~kUnblockable);
}

TemporaryMask::~TemporaryMask() {
  if (!in_force_) return;
  own_signals().mask() = outer_;
  const int saved = errno;
  run_handlers();
  errno = saved;
}

bool TemporaryMask::lets_a_handler_run() const { return in_force_ && run_handlers(); }

std::optional<long> emulate_signal_call(const SystemCall& call) {
  if (!is_program_thread()) return std::nullopt;
  switch (call.number) {
    case SYS_tgkill:
      return send_by_kernel_id(call.integer(0), call.integer(1), call.integer(2), call.pc);
    case SYS_tkill:
      return send_by_kernel_id(getpid(), call.integer(0), call.integer(1), call.pc);
    case SYS_kill:
      return send_to_process(call.integer(0), {call.integer(1), SI_USER}, call.pc);
    case SYS_rt_sigprocmask:
      if (call.size(3) != sizeof(SignalSet)) return failed(EINVAL);
      return with_errno(
          change_mask(call.integer(0), call.pointer<sigset_t>(1), call.pointer<sigset_t>(2)));
    default:
      return std::nullopt;
  }
}

extern "C" {
int pthread_kill(pthread_t thread, int signal) noexcept {
  const auto error = send_to_thread(&Identity::handle, thread, {signal}, REFRACE_CALLER);
  return error ? *error : next_pthread_kill()(thread, signal);
}

int pthread_sigqueue(pthread_t thread, int signal, const sigval value) noexcept {
  const auto error =
      send_to_thread(&Identity::handle, thread, {signal, SI_QUEUE, value}, REFRACE_CALLER);
  return error ? *error : next_pthread_sigqueue()(thread, signal, value);
}

int tgkill(pid_t process, pid_t thread, int signal) {
  const auto result = send_by_kernel_id(process, thread, signal, REFRACE_CALLER);
  return result ? *result : static_cast<int>(real_system_call(SYS_tgkill, process, thread, signal));
}

int raise(int signal) noexcept {
  const auto result = send_by_kernel_id(getpid(), this_thread.kernel_id, signal, REFRACE_CALLER);
  return result ? *result : next_raise()(signal);
}

int kill(pid_t process, int signal) noexcept {
  const auto result = send_to_process(process, {signal, SI_USER}, REFRACE_CALLER);
  return result ? *result : next_kill()(process, signal);
}

int sigqueue(pid_t process, int signal, const sigval value) noexcept {
  const auto result = send_to_process(process, {signal, SI_QUEUE, value}, REFRACE_CALLER);
  return result ? *result : next_sigqueue()(process, signal, value);
}

int pthread_sigmask(int how, const sigset_t* change, sigset_t* old) noexcept {
  return is_program_thread() ? change_mask(how, change, old)
                             : next_pthread_sigmask()(how, change, old);
}

int sigprocmask(int how, const sigset_t* change, sigset_t* old) noexcept {
  return is_program_thread() ? *with_errno(change_mask(how, change, old))
                             : next_sigprocmask()(how, change, old);
}

int sigpending(sigset_t* set) noexcept {
  const int result = next_sigpending()(set);
  if (result == 0 && is_program_thread()) {
    if (Scheduler* scheduler = before_synchronising()) {
      scheduler->observe({.act = Act::Poll, .address = &own_signals(), .pc = REFRACE_CALLER});
    }
    set->__val[0] |= own_signals().pending.numbers() | process_signals().numbers();
  }
  return result;
}

int sigsuspend(const sigset_t* mask) {
  Scheduler* scheduler = before_synchronising();
  return scheduler != nullptr ? suspend(*scheduler, mask, REFRACE_CALLER) : next_sigsuspend()(mask);
}

int pause() {
  Scheduler* scheduler = before_synchronising();
  return scheduler != nullptr ? suspend(*scheduler, nullptr, REFRACE_CALLER) : next_pause()();
}

int sigtimedwait(const sigset_t* wanted, siginfo_t* info, const timespec* limit) {
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return next_sigtimedwait()(wanted, info, limit);
  // The kernel holds those that it sent itself, such as SIGPIPE.
  constexpr timespec kNoTime{};
  if (const int signal = next_sigtimedwait()(wanted, info, &kNoTime); signal > 0) return signal;
  return await_signal(*scheduler, *wanted, info, limit, REFRACE_CALLER);
}

int sigwaitinfo(const sigset_t* wanted, siginfo_t* info) {
  Scheduler* scheduler = before_synchronising();
  return scheduler != nullptr ? await_signal(*scheduler, *wanted, info, nullptr, REFRACE_CALLER)
                              : next_sigwaitinfo()(wanted, info);
}

int sigwait(const sigset_t* wanted, int* signal) {
  Scheduler* scheduler = before_synchronising();
  if (scheduler == nullptr) return next_sigwait()(wanted, signal);
  do {
    *signal = await_signal(*scheduler, *wanted, nullptr, nullptr, REFRACE_CALLER);
  } while (*signal < 0);
  return 0;
}
}

}  // namespace refrace
