// A pointer whose third owner ends, or stalls, the process in the way that MODE names.
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <stdexcept>
#include <thread>

#include "intrusive.hpp"

namespace {

// NOLINTNEXTLINE(misc-no-recursion): that is the point
[[gnu::noinline]] int recurse(const volatile int* depth) {
  const volatile int deeper = *depth + 1;
  return deeper < 0 ? 0 : recurse(&deeper) + deeper;
}

void misbehave() {
  volatile int zero = 0;
  if (mode("segfault")) *reinterpret_cast<volatile int*>(std::uintptr_t{8} + zero) = 1;
  if (mode("abort")) std::abort();
  if (mode("throw")) throw std::runtime_error("three is a crowd");
  if (mode("exit")) std::exit(0);
  if (mode("_exit")) _exit(7);
  if (mode("kill")) kill(getpid(), SIGKILL);
  if (mode("overflow")) recurse(&zero);
  if (mode("thread")) std::thread([] {}).join();
  if (mode("inherit")) syscall(SYS_futex, &zero, FUTEX_LOCK_PI_PRIVATE, 0, nullptr);
  if (mode("loop")) {
    for (;;) asm volatile("");
  }
  if (mode("block")) pause();
}

struct Count {
  std::atomic<int> owners = 1;
  void add() {
    if (++owners == 3) misbehave();
  }
  bool remove() { return --owners == 0; }
};

}  // namespace

REFRACE_TARGET(Intrusive<Count>, "misbehaving");
