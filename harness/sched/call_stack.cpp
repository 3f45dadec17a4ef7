#include "sched/call_stack.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <refrace/detail/events.hpp>

#include "sched/this_thread.hpp"

namespace refrace {

CallStack stack_from(void* pc) {
  struct Walk {
    void* first;
    CallStack stack;
  } walk{pc, {}};
  const Unscheduled unscheduled;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        auto& [first, stack] = *static_cast<Walk*>(argument);
        void* const address = reinterpret_cast<void*>(_Unwind_GetIP(context));
        if (stack.depth == 0 && first != nullptr && address != first) return _URC_NO_REASON;
        stack.return_addresses[stack.depth++] = address;
        return stack.depth < CallStack::kDeepest ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &walk);
  if (walk.stack.depth == 0) walk.stack = {1, {pc}};
  return walk.stack;
}

bool is_seen_function(std::uintptr_t address) {
  constexpr std::uintptr_t kPage = 4096;
  std::uint64_t mark = 0;
  // Code that was made at run time may start its mapping.
  Dl_info module{};
  if (address < kPage ||
      (address % kPage < sizeof mark && dladdr(reinterpret_cast<void*>(address), &module) == 0)) {
    return false;
  }
  __builtin_memcpy(&mark, reinterpret_cast<const char*>(address) - sizeof mark, sizeof mark);
  return mark == detail::kSeenFunction;
}

[[gnu::noinline]] void refrace_stop_for_debugger() { asm volatile(""); }

}  // namespace refrace
