// The ways in which a test ends its process. The linker's --wrap sends the executable's calls here,
// and leaves those of shared libraries, whose statics last.
#include "hooks/hook.hpp"
#include "testing/test_run.hpp"

// Weak, for a link that wraps nothing.
extern "C" {
[[gnu::weak, noreturn]] void __real_exit(int status);
[[gnu::weak, noreturn]] void __real__exit(int status);
[[gnu::weak, noreturn]] void __real_quick_exit(int status);
[[gnu::weak]] int __real___cxa_atexit(void (*handler)(void*), void* argument, void* module);
[[gnu::weak]] int __real_atexit(void (*handler)());
[[gnu::weak]] int __real_at_quick_exit(void (*handler)());
[[gnu::weak]] int __real_on_exit(void (*handler)(int, void*), void* argument);
}

namespace refrace {

extern "C" {
void __wrap_exit(int status) {
  if (TestRun* run = TestRun::current()) run->exit(status, Exit::Normal, REFRACE_CALLER);
  __real_exit(status);
}

void __wrap_quick_exit(int status) {
  if (TestRun* run = TestRun::current()) run->exit(status, Exit::Quick, REFRACE_CALLER);
  __real_quick_exit(status);
}

void __wrap__exit(int status) {
  if (TestRun* run = TestRun::current()) run->exit(status, Exit::Immediate, REFRACE_CALLER);
  __real__exit(status);
}

void __wrap__Exit(int status) {
  if (TestRun* run = TestRun::current()) run->exit(status, Exit::Immediate, REFRACE_CALLER);
  __real__exit(status);
}

int __wrap___cxa_atexit(void (*handler)(void*), void* argument, void* module) {
  TestRun* run = TestRun::current();
  return run != nullptr ? run->at_exit(Exit::Normal, [=](int) { handler(argument); })
                        : __real___cxa_atexit(handler, argument, module);
}

int __wrap_atexit(void (*handler)()) {
  TestRun* run = TestRun::current();
  return run != nullptr ? run->at_exit(Exit::Normal, [=](int) { handler(); })
                        : __real_atexit(handler);
}

int __wrap_at_quick_exit(void (*handler)()) {
  TestRun* run = TestRun::current();
  return run != nullptr ? run->at_exit(Exit::Quick, [=](int) { handler(); })
                        : __real_at_quick_exit(handler);
}

int __wrap_on_exit(void (*handler)(int, void*), void* argument) {
  TestRun* run = TestRun::current();
  return run != nullptr ? run->at_exit(Exit::Normal, [=](int status) { handler(status, argument); })
                        : __real_on_exit(handler, argument);
}
}

}  // namespace refrace
