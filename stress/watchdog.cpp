#include "stress/watchdog.hpp"

#include <fcntl.h>
#include <unwind.h>

#include <csignal>
#include <sstream>
#include <string>

#include "sched/this_thread.hpp"
#include "stress/futex.hpp"

// glibc's own. TSan's would hold a signal back until the thread reaches a point of its choosing,
// which a hung thread may never do.
extern "C" int __sigaction(int signal, const struct sigaction* action, struct sigaction* old);

namespace refrace {
namespace {

constexpr std::uint32_t kIdleLooksForHang = 60;
// The threads are read one after another, so one look can miss a starved thread's short turn.
constexpr std::uint32_t kStuckLooksForHang = 20;
// Far more processor time than any one operation takes.
constexpr double kSpinSeconds = 0.05;
// Nothing else uses it, and it is ignored by default.
constexpr int kStackSignal = SIGURG;

struct KernelView {
  bool asleep = false;
  double processor_seconds = 0;
};

// See proc_pid_stat(5). Through syscall(), since TSan takes file descriptors for synchronisation.
KernelView kernel_view(const Watched& thread) {
  constexpr int kFieldsBeforeTimes = 10;
  const pid_t id = thread.kernel_id.load(std::memory_order_relaxed);
  const std::string path = "/proc/self/task/" + std::to_string(id) + "/stat";
  std::array<char, 1024> bytes{};
  const long file = syscall(SYS_openat, AT_FDCWD, path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return {};
  syscall(SYS_read, file, bytes.data(), bytes.size() - 1);
  syscall(SYS_close, file);

  const std::string line = bytes.data();
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string state;
  std::string skipped;
  long user = 0;
  long system = 0;
  fields >> state;
  for (int field = 0; field < kFieldsBeforeTimes; ++field) fields >> skipped;
  fields >> user >> system;
  return {state == "S",
          static_cast<double>(user + system) / static_cast<double>(sysconf(_SC_CLK_TCK))};
}

struct StackRequest {
  pid_t kernel_id = 0;
  HungThread* into = nullptr;
  Latch answered;
};

// By ThreadId. The system call that sends the signal publishes each.
constinit std::array<StackRequest, kMaxThreads + 1> requests;

_Unwind_Reason_Code note_frame(_Unwind_Context* context, void* argument) {
  HungThread& hung = *static_cast<HungThread*>(argument);
  if (hung.depth == hung.return_addresses.size()) return _URC_END_OF_STACK;
  int interrupted_here = 0;
  const std::uintptr_t address = _Unwind_GetIPInfo(context, &interrupted_here);
  // The frames so far are the handler's own.
  if (interrupted_here != 0) hung.depth = 0;
  // A return address is one past its instruction, and this one must read alike.
  hung.return_addresses[hung.depth++] = reinterpret_cast<const void*>(address + interrupted_here);
  return _URC_NO_REASON;
}

void answer_with_stack(int) {
  // The unwinder may take a lock.
  this_thread.on_free_step = nullptr;
  for (StackRequest& request : requests) {
    if (request.kernel_id != gettid()) continue;
    _Unwind_Backtrace(note_frame, request.into);
    request.answered.count_down();
  }
  sleep_forever();
}

}  // namespace

bool Watchdog::has_spun(std::size_t index, double processor_seconds) const {
  return processor_seconds - seconds_at_stall_[index] >= kSpinSeconds;
}

bool Watchdog::sees_hang() {
  std::uint64_t completions = 0;
  for (const Watched* thread : threads_) {
    completions += thread->completions.load(std::memory_order_relaxed);
  }
  idle_looks_ = std::exchange(completions_, completions) == completions ? idle_looks_ + 1 : 0;
  if (idle_looks_ == 1) {
    seconds_at_stall_.clear();
    for (const Watched* thread : threads_) {
      seconds_at_stall_.push_back(kernel_view(*thread).processor_seconds);
    }
  }
  const bool stuck = idle_looks_ > kIdleLooksForHang - kStuckLooksForHang && all_are_stuck();
  stuck_looks_ = stuck ? stuck_looks_ + 1 : 0;
  return stuck_looks_ >= kStuckLooksForHang;
}

bool Watchdog::all_are_stuck() const {
  bool any_active = false;
  for (std::size_t i = 0; i < threads_.size(); ++i) {
    if (!threads_[i]->active.load(std::memory_order_relaxed)) continue;
    any_active = true;
    const KernelView view = kernel_view(*threads_[i]);
    if (!view.asleep && !has_spun(i, view.processor_seconds)) return false;
  }
  return any_active;
}

void Watchdog::record_stacks(FreeRunLog& log) const {
  struct sigaction action{};
  action.sa_handler = answer_with_stack;
  __sigaction(kStackSignal, &action, nullptr);
  // Those that pass hooks halt at the next, which gets them out of the sanitizer's own code.
  sleep_for(2 * kBetweenLooks);
  for (std::size_t i = 0; i < threads_.size(); ++i) {
    const Watched& thread = *threads_[i];
    if (!thread.active.load(std::memory_order_relaxed)) continue;
    HungThread& hung = log.hung[log.hung_count++];
    hung = {.thread = thread.id, .spinning = has_spun(i, kernel_view(thread).processor_seconds)};
    StackRequest& request = requests[thread.id];
    request.into = &hung;
    request.kernel_id = thread.kernel_id.load(std::memory_order_relaxed);
    syscall(SYS_tgkill, getpid(), request.kernel_id, kStackSignal);
  }
  // A thread that blocks the signal goes without a stack.
  int patience = kIdleLooksForHang;
  for (StackRequest& request : requests) {
    while (request.into != nullptr && patience > 0 && !request.answered.wait_for(kBetweenLooks)) {
      --patience;
    }
  }
}

}  // namespace refrace
