// timerfd in virtual time. The descriptor is an eventfd, which is read in just the same way.
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>

#include <vector>

#include "hooks/kernel/descriptors.hpp"
#include "hooks/kernel/system_call.hpp"

REFRACE_NEXT(timerfd_create);
REFRACE_NEXT(timerfd_settime);
REFRACE_NEXT(timerfd_gettime);

namespace refrace {
namespace {

struct Timer {
  int descriptor;
  clockid_t clock;
  Nanoseconds due = kNever;
  Nanoseconds interval = 0;

  itimerspec setting() const {
    return {to_timespec(interval), to_timespec(due == kNever ? 0 : time_left(due))};
  }

  void fire() {
    if (due == kNever || due > virtual_clock.read()) return;
    const Nanoseconds times = interval == 0 ? 1 : 1 + (virtual_clock.read() - due) / interval;
    real_system_call(SYS_write, descriptor, &times, sizeof times);
    due = virtual_clock.will_reach(deadline_after(interval)) && interval != 0
              ? due + times * interval
              : kNever;
  }

  // The write is so that the read cannot block.
  void forget_expirations() const {
    std::uint64_t count = 1;
    real_system_call(SYS_write, descriptor, &count, sizeof count);
    real_system_call(SYS_read, descriptor, &count, sizeof count);
  }
};

std::vector<Timer>& timers() {
  static auto* all = new std::vector<Timer>;
  return *all;
}

Timer* find_timer(int descriptor) {
  if (!keeps_virtual_time()) return nullptr;
  const auto found = std::ranges::find(timers(), descriptor, &Timer::descriptor);
  if (found == timers().end()) return nullptr;
  found->fire();
  return &*found;
}

}  // namespace

Nanoseconds fire_timers() {
  Nanoseconds next = kNever;
  for (Timer& timer : timers()) {
    timer.fire();
    next = std::min(next, timer.due);
  }
  return next;
}

void forget_timer(int descriptor) {
  std::erase_if(timers(), [&](const Timer& timer) { return timer.descriptor == descriptor; });
}

extern "C" {
int timerfd_create(int clock, int flags) noexcept {
  // The kernel judges the arguments.
  const int real = next_timerfd_create()(clock, flags);
  if (real < 0 || !keeps_virtual_time()) return real;
  real_system_call(SYS_close, real);
  static_assert(int{TFD_NONBLOCK} == EFD_NONBLOCK && int{TFD_CLOEXEC} == EFD_CLOEXEC);
  const int descriptor = eventfd(0, flags);
  if (descriptor >= 0) timers().push_back({descriptor, clock});
  return descriptor;
}

int timerfd_settime(int descriptor, int flags, const itimerspec* setting,
                    itimerspec* old) noexcept {
  Scheduler* scheduler = before_synchronising();
  Timer* timer = find_timer(descriptor);
  if (timer == nullptr) return next_timerfd_settime()(descriptor, flags, setting, old);
  if (!is_valid(setting->it_value) || !is_valid(setting->it_interval)) return failed(EINVAL);
  if (old != nullptr) *old = timer->setting();
  timer->forget_expirations();
  const Nanoseconds value = to_nanoseconds(setting->it_value);
  timer->interval = to_nanoseconds(setting->it_interval);
  timer->due = value == 0                         ? kNever
               : (flags & TFD_TIMER_ABSTIME) != 0 ? deadline_at(timer->clock, setting->it_value)
                                                  : deadline_after(value);
  if (scheduler != nullptr) {
    scheduler->memory().release(Descriptor(descriptor).outgoing());
    scheduler->memory().release(key_of_all_writes());
    descriptors_changed(*scheduler);
  }
  return 0;
}

int timerfd_gettime(int descriptor, itimerspec* setting) noexcept {
  const Timer* timer = find_timer(descriptor);
  if (timer == nullptr) return next_timerfd_gettime()(descriptor, setting);
  *setting = timer->setting();
  return 0;
}
}

}  // namespace refrace
