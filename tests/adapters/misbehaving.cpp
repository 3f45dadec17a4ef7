// A pointer whose third owner ends, or stalls, the process in the way that MODE names.
#include <fcntl.h>
#include <sys/file.h>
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
  if (mode("thread")) std::thread([] { std::abort(); }).join();
  if (mode("loop")) {
    for (;;) asm volatile("");
  }
  // The scheduler knows nothing of file locks.
  for (int i = 0; i < 2 && mode("block"); ++i) flock(open(".", O_RDONLY), LOCK_EX);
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
