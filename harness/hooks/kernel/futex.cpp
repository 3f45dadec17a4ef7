// futex(2) and futex_waitv(2), for scheduled threads. Here errors are negative, as in the kernel.
#include "hooks/kernel/futex.hpp"

#include <sys/syscall.h>

#include <algorithm>
#include <span>

#include "hooks/kernel/time.hpp"

namespace refrace {
namespace {

using detail::AtomicOperation;

// Calls that are newer than the headers may be.
constexpr long kFutexWaitv = 449;
constexpr long kFirstOfFutex2 = 454;
constexpr long kLastOfFutex2 = 456;
constexpr int kLockPi2 = 13;

struct Request {
  explicit Request(const SystemCall& call)
      : command(call.integer(1) & FUTEX_CMD_MASK),
        is_private((call.integer(1) & FUTEX_PRIVATE_FLAG) != 0),
        by_date((call.integer(1) & FUTEX_CLOCK_REALTIME) != 0),
        value(call.integer(2)),
        timeout(is_wait() ? call.pointer<timespec>(3) : nullptr),
        value2(call.integer(3)),
        value3(call.integer(5)) {}

  bool may_go_by_date() const {
    return command == FUTEX_WAIT_BITSET || command == FUTEX_WAIT_REQUEUE_PI || command == kLockPi2;
  }
  bool is_wait() const {
    return may_go_by_date() || command == FUTEX_WAIT || command == FUTEX_LOCK_PI;
  }

  Nanoseconds deadline() const {
    if (timeout == nullptr) return kNever;
    if (command == FUTEX_WAIT) return deadline_after(to_nanoseconds(*timeout));
    return deadline_at(by_date || command == FUTEX_LOCK_PI ? CLOCK_REALTIME : CLOCK_MONOTONIC,
                       *timeout);
  }

  int command;
  bool is_private;
  bool by_date;
  int value;
  const timespec* timeout;
  int value2;
  std::uint32_t value3;
};

long wait(const Futex& futex, const Request& request, std::uint32_t bits) {
  if (bits == 0) return -EINVAL;
  if (const int error = futex.error_as_word()) return -error;
  for (;;) {
    if (futex.read() != static_cast<std::uint32_t>(request.value)) return -EAGAIN;
    const Woken woken = futex.wait(request.deadline(), true, bits);
    if (woken != Woken::Interrupted) return woken == Woken::TimedOut ? -ETIMEDOUT : 0;
    if (!restarts_after_signal(request.timeout != nullptr)) return -EINTR;
  }
}

// The kernel counts after each waiter that it wakes, so a limit of 0 wakes one.
int wake_some(const Futex& futex, int most, std::uint32_t bits = FUTEX_BITSET_MATCH_ANY) {
  const int woken = futex.wake(std::max(most, 1), bits);
  futex.note_wake();
  return woken;
}

long wake(const Futex& futex, int most, std::uint32_t bits) {
  return bits == 0 || futex.error_as_key() != 0 ? -EINVAL : wake_some(futex, most, bits);
}

long requeue(const Futex& from, const Futex& to, const Request& request) {
  const bool inherits = request.command == FUTEX_CMP_REQUEUE_PI;
  if (request.value < 0 || request.value2 < 0) return -EINVAL;
  if (from.error_as_key() != 0 || to.error_as_key() != 0) return -EINVAL;
  if (inherits && (request.value != 1 || from.key().address == to.key().address)) return -EINVAL;
  if (from.error_as_word() != 0) return request.command == FUTEX_REQUEUE ? 0 : -EFAULT;
  if (request.command != FUTEX_REQUEUE && from.read() != request.value3) return -EAGAIN;
  if (inherits && to.error_as_word() != 0) return -EFAULT;
  long reached = inherits ? requeue_pi(from, to, request.value2) : from.wake(request.value);
  if (!inherits) reached += from.scheduler().requeue(from.key(), to.key().address, request.value2);
  from.note_wake();
  return reached;
}

// The last argument of FUTEX_WAKE_OP: see FUTEX_OP().
class EncodedOperation {
 public:
  explicit EncodedOperation(std::uint32_t code) : code_(code) {}

  std::optional<int> apply(const Futex& futex) const {
    const bool shifts = (code_ >> 28 & FUTEX_OP_OPARG_SHIFT) != 0;
    const std::uint32_t operand = shifts ? 1U << (twelve_bits_at(12) & 31) : twelve_bits_at(12);
    switch (code_ >> 28 & 7) {
      case FUTEX_OP_SET:
        return futex.update(AtomicOperation::Exchange, operand);
      case FUTEX_OP_ADD:
        return futex.update(AtomicOperation::Add, operand);
      case FUTEX_OP_OR:
        return futex.update(AtomicOperation::Or, operand);
      case FUTEX_OP_ANDN:
        return futex.update(AtomicOperation::And, ~operand);
      case FUTEX_OP_XOR:
        return futex.update(AtomicOperation::Xor, operand);
      default:
        return std::nullopt;
    }
  }

  std::optional<bool> holds_for(int old) const {
    const int other = twelve_bits_at(0);
    // In the order of FUTEX_OP_CMP_EQ to FUTEX_OP_CMP_GE.
    const std::array results = {old == other, old != other,  (old < other),
                                old <= other, (old > other), old >= other};
    const std::size_t comparison = code_ >> 24 & 15;
    return comparison < results.size() ? std::optional(results[comparison]) : std::nullopt;
  }

 private:
  // They have a sign.
  int twelve_bits_at(int shift) const { return static_cast<int>(code_ << (20 - shift)) >> 20; }

  std::uint32_t code_;
};

long wake_op(const Futex& first, const Futex& second, const Request& request) {
  if (first.error_as_key() != 0) return -EINVAL;
  if (const int error = second.error_as_word()) return -error;
  long woken = 0;
  {
    const Scheduler::Indivisible indivisible(first.scheduler());
    const EncodedOperation operation(request.value3);
    const std::optional<int> old = operation.apply(second);
    const std::optional<bool> holds = old ? operation.holds_for(*old) : std::nullopt;
    if (!holds) return -ENOSYS;
    woken = wake_some(first, request.value);
    if (*holds) woken += wake_some(second, request.value2);
  }
  first.scheduler().step();
  return woken;
}

long operate_with_inheritance(const Futex& futex, const Futex& second, const Request& request) {
  if (const int error = futex.error_as_word()) return -error;
  if (request.command == FUTEX_UNLOCK_PI) return unlock_pi(futex);
  if (request.command == FUTEX_TRYLOCK_PI) return try_lock_pi(futex);
  if (request.command != FUTEX_WAIT_REQUEUE_PI) return lock_pi(futex, request.deadline());
  if (futex.key().address == second.key().address) return -EINVAL;
  if (const int error = second.error_as_word()) return -error;
  if (futex.read() != static_cast<std::uint32_t>(request.value)) return -EAGAIN;
  return wait_requeue_pi(futex, second, request.deadline());
}

long operate(Scheduler& scheduler, const SystemCall& call) {
  const Request request(call);
  if (request.timeout != nullptr && !is_valid(*request.timeout)) return -EINVAL;
  if (request.by_date && !request.may_go_by_date()) return -ENOSYS;
  const Futex futex(scheduler, call.arguments[0], request.is_private, call.pc);
  const Futex second(scheduler, call.arguments[4], request.is_private, call.pc);
  switch (request.command) {
    case FUTEX_WAIT:
      return wait(futex, request, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAIT_BITSET:
      return wait(futex, request, request.value3);
    case FUTEX_WAKE:
      return wake(futex, request.value, FUTEX_BITSET_MATCH_ANY);
    case FUTEX_WAKE_BITSET:
      return wake(futex, request.value, request.value3);
    case FUTEX_REQUEUE:
    case FUTEX_CMP_REQUEUE:
    case FUTEX_CMP_REQUEUE_PI:
      return requeue(futex, second, request);
    case FUTEX_WAKE_OP:
      return wake_op(futex, second, request);
    case FUTEX_LOCK_PI:
    case kLockPi2:
    case FUTEX_TRYLOCK_PI:
    case FUTEX_UNLOCK_PI:
    case FUTEX_WAIT_REQUEUE_PI:
      return operate_with_inheritance(futex, second, request);
    default:
      return -ENOSYS;
  }
}

// An element of the array that futex_waitv takes.
struct Awaited {
  static constexpr std::uint32_t kOf32Bits = 2;

  std::uint64_t value;
  std::uint64_t address;
  std::uint32_t flags;
  std::uint32_t reserved;

  bool is_valid() const {
    return (flags & ~FUTEX_PRIVATE_FLAG) == kOf32Bits && reserved == 0 && value >> 32 == 0;
  }
};

long wait_for_any(Scheduler& scheduler, const SystemCall& call) {
  constexpr std::uint32_t kMostAwaited = 128;
  const auto count = static_cast<std::uint32_t>(call.integer(1));
  const Until until{call.integer(4), call.pointer<timespec>(3)};
  if (call.arguments[0] == 0 || count == 0 || count > kMostAwaited || call.integer(2) != 0 ||
      !until.is_valid() || (until.time != nullptr && !is_valid(*until.time))) {
    return -EINVAL;
  }
  const std::span awaited(call.pointer<const Awaited>(0), count);
  if (!std::ranges::all_of(awaited, &Awaited::is_valid)) return -EINVAL;
  for (std::array<WaitKey, kMostAwaited> keys;;) {
    for (std::uint32_t i = 0; i < count; ++i) {
      const Futex futex(scheduler, static_cast<long>(awaited[i].address),
                        (awaited[i].flags & FUTEX_PRIVATE_FLAG) != 0, call.pc);
      if (const int error = futex.error_as_word()) return -error;
      if (futex.read() != awaited[i].value) return -EAGAIN;
      keys[i] = futex.key();
    }
    const Woken woken = scheduler.block({keys[0].address, call.pc, until.deadline(), true,
                                         keys[0].bits, std::span(keys).subspan(1, count - 1)});
    if (woken == Woken::TimedOut) return -ETIMEDOUT;
    if (woken == Woken::Spuriously) return 0;
    if (woken == Woken::Notified) return this_thread.scheduled->woken_by;
    if (!restarts_after_signal(false)) return -EINTR;
  }
}

// The kernel has never heard of a virtual deadline.
std::optional<long> wait_alone(const SystemCall& call) {
  const Request request(call);
  if (request.timeout == nullptr || !is_valid(*request.timeout)) return std::nullopt;
  constexpr timespec kLongAgo{};
  SystemCall at_once = call;
  at_once.arguments[3] = reinterpret_cast<long>(&kLongAgo);
  const long result = make_really(at_once);
  if (result != 0 && errno == ETIMEDOUT) wait_virtually({.deadline = request.deadline()});
  return result;
}

}  // namespace

std::optional<long> emulate_futex_call(const SystemCall& call) {
  const bool is_futex2 = call.number >= kFirstOfFutex2 && call.number <= kLastOfFutex2;
  if (call.number != SYS_futex && call.number != kFutexWaitv && !is_futex2) return std::nullopt;
  Scheduler* scheduler = current_scheduler();
  if (scheduler == nullptr) {
    return call.number == SYS_futex && runs_alone() ? wait_alone(call) : std::nullopt;
  }
  // As on a kernel before 6.7, which their callers allow for.
  if (is_futex2) return failed(ENOSYS);
  scheduler->step();
  // The kernel's side of a futex is a full barrier.
  scheduler->memory().fence(Order::SeqCst);
  const long result =
      call.number == SYS_futex ? operate(*scheduler, call) : wait_for_any(*scheduler, call);
  scheduler->memory().fence(Order::SeqCst);
  return result < 0 ? failed(static_cast<int>(-result)) : result;
}

}  // namespace refrace
