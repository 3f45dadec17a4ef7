// poll, select and epoll, in virtual time. To find a descriptor ready orders as a read of it does.
#include <poll.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/syscall.h>

#include <span>
#include <vector>

#include "hooks/edges.hpp"
#include "hooks/kernel/descriptors.hpp"
#include "hooks/kernel/signals.hpp"
#include "hooks/kernel/system_call.hpp"
#include "hooks/named_hook.hpp"

REFRACE_NEXT(poll);
REFRACE_NEXT(select);
REFRACE_NEXT(epoll_wait);

namespace refrace {
namespace {

// How long a call may wait, and under which signal mask.
struct Patience {
  bool is_valid = true;
  Nanoseconds duration = kNever;
  const sigset_t* mask = nullptr;

  // A thread that runs alone, and would wait for ever, can only be waiting for another process.
  bool is_emulated() const {
    return is_valid && (current_scheduler() != nullptr || (duration != kNever && runs_alone()));
  }
};

Patience patience(int milliseconds, const sigset_t* mask = nullptr) {
  return {true, milliseconds < 0 ? kNever : milliseconds * kMillisecond, mask};
}

Patience patience(const timespec* limit, const sigset_t* mask) {
  if (limit == nullptr) return {.mask = mask};
  return {is_valid(*limit), is_valid(*limit) ? to_nanoseconds(*limit) : 0, mask};
}

// Here a million microseconds or more are no error.
Patience patience(const timeval* limit) {
  if (limit == nullptr) return {};
  if (limit->tv_sec < 0 || limit->tv_usec < 0) return {false};
  const timespec extra = to_timespec(std::min(limit->tv_usec, kYear / kMicrosecond) * kMicrosecond);
  return {true, to_nanoseconds(
                    {std::min(limit->tv_sec, kNever / kSecond) + extra.tv_sec, extra.tv_nsec})};
}

// `look` does not wait, and returns how many are ready. `left` gets the time that was not used.
template <class Look>
int until_ready(const Patience& patience, void* pc, Look look, Nanoseconds* left = nullptr) {
  Scheduler* scheduler = before_synchronising();
  const Nanoseconds deadline =
      patience.duration == kNever ? kNever : deadline_after(patience.duration);
  const TemporaryMask mask(patience.mask);
  int ready = 0;
  for (bool is_last = patience.duration == 0;;) {
    fire_timers();
    ready = look();
    if (scheduler != nullptr) {
      scheduler->observe({.act = Act::Poll, .address = key_of_all_writes(), .pc = pc});
    }
    if (ready != 0 || is_last) break;
    const Woken woken =
        mask.lets_a_handler_run() ? Woken::Interrupted : await_descriptors(deadline, pc);
    if (woken == Woken::Interrupted) {
      ready = failed(EINTR);
      break;
    }
    is_last = woken == Woken::TimedOut;
  }
  if (left != nullptr) *left = time_left(deadline);
  return ready;
}

void acquire_from(int number) {
  const Descriptor descriptor(number);
  if (descriptor.can_block()) announce_acquire(descriptor.incoming());
}

int poll_virtually(pollfd* entries, nfds_t count, const Patience& patience, void* pc) {
  return until_ready(patience, pc, [&] {
    const int ready = next_poll()(entries, count, 0);
    for (const pollfd& entry : std::span(entries, ready > 0 ? count : 0)) {
      if ((entry.revents & ~POLLOUT) != 0) acquire_from(entry.fd);
    }
    return ready;
  });
}

// The sets to read, to write, and of exceptions. Each is as long as `count` needs.
using Sets = std::array<fd_set*, 3>;

int select_virtually(int count, const Sets& sets, const Patience& patience, void* pc,
                     Nanoseconds* left = nullptr) {
  const std::size_t words = (std::max(count, 0) + NFDBITS - 1L) / NFDBITS;
  const auto words_of = [&](fd_set* set) {
    return std::span(reinterpret_cast<fd_mask*>(set), set != nullptr ? words : 0);
  };
  // The kernel clears the sets when nothing is ready.
  std::array<std::vector<fd_mask>, 3> asked;
  for (std::size_t i = 0; i < sets.size(); ++i) {
    asked[i].assign(words_of(sets[i]).begin(), words_of(sets[i]).end());
  }
  const auto look = [&] {
    for (std::size_t i = 0; i < sets.size(); ++i) {
      std::ranges::copy(asked[i], words_of(sets[i]).begin());
    }
    timeval no_time{};
    const int ready = next_select()(count, sets[0], sets[1], sets[2], &no_time);
    for (int number = 0; ready > 0 && sets[0] != nullptr && number < count; ++number) {
      if ((words_of(sets[0])[number / NFDBITS] >> number % NFDBITS & 1) != 0) acquire_from(number);
    }
    return ready;
  };
  return until_ready(patience, pc, look, left);
}

int select_and_count_down(int count, const Sets& sets, timeval* limit, void* pc) {
  Nanoseconds left = 0;
  const int ready = select_virtually(count, sets, patience(limit), pc, &left);
  if (limit != nullptr) *limit = to_timeval(left);
  return ready;
}

int epoll_virtually(int descriptor, epoll_event* events, int most, const Patience& patience,
                    void* pc) {
  return until_ready(patience, pc, [&] {
    const int ready = next_epoll_wait()(descriptor, events, most, 0);
    if (ready > 0) announce_acquire(key_of_all_writes());
    return ready;
  });
}

}  // namespace

std::optional<long> emulate_polling_call(const SystemCall& call) {
  if (current_scheduler() == nullptr) return std::nullopt;
  const auto sets = [&] {
    return Sets{call.pointer<fd_set>(1), call.pointer<fd_set>(2), call.pointer<fd_set>(3)};
  };
  switch (call.number) {
#ifdef SYS_poll
    case SYS_poll:
      return poll_virtually(call.pointer<pollfd>(0), call.size(1), patience(call.integer(2)),
                            call.pc);
    case SYS_select:
      if (!patience(call.pointer<timeval>(4)).is_valid) return std::nullopt;
      return select_and_count_down(call.integer(0), sets(), call.pointer<timeval>(4), call.pc);
    case SYS_epoll_wait:
      return epoll_virtually(call.integer(0), call.pointer<epoll_event>(1), call.integer(2),
                             patience(call.integer(3)), call.pc);
#endif
    case SYS_ppoll: {
      const Patience limit = patience(call.pointer<timespec>(2), call.pointer<sigset_t>(3));
      if (!limit.is_valid) return std::nullopt;
      return poll_virtually(call.pointer<pollfd>(0), call.size(1), limit, call.pc);
    }
    case SYS_pselect6: {
      // The last argument points to the mask's address and size.
      const auto* mask = call.pointer<const sigset_t*>(5);
      const Patience limit = patience(call.pointer<timespec>(4), mask != nullptr ? *mask : nullptr);
      if (!limit.is_valid) return std::nullopt;
      return select_virtually(call.integer(0), sets(), limit, call.pc);
    }
    case SYS_epoll_pwait:
      return epoll_virtually(call.integer(0), call.pointer<epoll_event>(1), call.integer(2),
                             patience(call.integer(3), call.pointer<sigset_t>(4)), call.pc);
    default:
      return std::nullopt;
  }
}

// clang-format off
REFRACE_NAMED_HOOK(int, poll, (pollfd* entries, nfds_t count, int milliseconds)) {
  const Patience limit = patience(milliseconds);
  return limit.is_emulated() ? poll_virtually(entries, count, limit, REFRACE_CALLER)
                             : next_poll()(entries, count, milliseconds);
}

REFRACE_NAMED_HOOK(int, __poll_chk, (pollfd* entries, nfds_t count, int milliseconds, size_t room)) {
  const Patience limit = patience(milliseconds);
  return limit.is_emulated() && count <= room / sizeof *entries
             ? poll_virtually(entries, count, limit, REFRACE_CALLER)
             : REFRACE_REAL(__poll_chk)(entries, count, milliseconds, room);
}

REFRACE_NAMED_HOOK(int, ppoll, (pollfd* entries, nfds_t count, const timespec* time,
                                const sigset_t* mask)) {
  const Patience limit = patience(time, mask);
  return limit.is_emulated() ? poll_virtually(entries, count, limit, REFRACE_CALLER)
                             : REFRACE_REAL(ppoll)(entries, count, time, mask);
}

REFRACE_NAMED_HOOK(int, select, (int count, fd_set* in, fd_set* out, fd_set* odd, timeval* time)) {
  return patience(time).is_emulated()
             ? select_and_count_down(count, {in, out, odd}, time, REFRACE_CALLER)
             : next_select()(count, in, out, odd, time);
}

REFRACE_NAMED_HOOK(int, pselect, (int count, fd_set* in, fd_set* out, fd_set* odd,
                                  const timespec* time, const sigset_t* mask)) {
  const Patience limit = patience(time, mask);
  return limit.is_emulated() ? select_virtually(count, {in, out, odd}, limit, REFRACE_CALLER)
                             : REFRACE_REAL(pselect)(count, in, out, odd, time, mask);
}

REFRACE_NAMED_HOOK(int, epoll_wait, (int set, epoll_event* events, int most, int milliseconds)) {
  const Patience limit = patience(milliseconds);
  return limit.is_emulated() ? epoll_virtually(set, events, most, limit, REFRACE_CALLER)
                             : next_epoll_wait()(set, events, most, milliseconds);
}

REFRACE_NAMED_HOOK(int, epoll_pwait, (int set, epoll_event* events, int most, int milliseconds,
                                      const sigset_t* mask)) {
  const Patience limit = patience(milliseconds, mask);
  return limit.is_emulated() ? epoll_virtually(set, events, most, limit, REFRACE_CALLER)
                             : REFRACE_REAL(epoll_pwait)(set, events, most, milliseconds, mask);
}

REFRACE_NAMED_HOOK(int, epoll_pwait2, (int set, epoll_event* events, int most, const timespec* time,
                                       const sigset_t* mask)) {
  const Patience limit = patience(time, mask);
  return limit.is_emulated() ? epoll_virtually(set, events, most, limit, REFRACE_CALLER)
                             : REFRACE_REAL(epoll_pwait2)(set, events, most, time, mask);
}

// The event's data comes back from epoll_wait(), perhaps on another thread.
REFRACE_NAMED_HOOK(int, epoll_ctl, (int set, int operation, int descriptor, epoll_event* event)) {
  Scheduler* scheduler = before_synchronising();
  const int result = REFRACE_REAL(epoll_ctl)(set, operation, descriptor, event);
  if (scheduler != nullptr && result == 0) {
    announce_release(key_of_all_writes());
    descriptors_changed(*scheduler);
    scheduler->observe({.act = Act::Send, .address = key_of_all_writes(), .pc = REFRACE_CALLER});
  }
  return result;
}
// clang-format on

}  // namespace refrace
