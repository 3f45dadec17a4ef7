// What the scheduler notes of an access for the report, in a replay.
#include <link.h>

#include <algorithm>

#include "memory/frames.hpp"
#include "sched/call_stack.hpp"
#include "sched/scheduler.hpp"
#include "sched/this_thread.hpp"

namespace refrace {
namespace {

struct Extent {
  std::uintptr_t begin = 0;
  std::uintptr_t size = 0;

  bool contains(std::uintptr_t address) const { return address - begin < size; }
};

struct Executable {
  Extent code;
  Extent thread_locals;  // relative to `this_thread`, and so the same for every thread
};

std::uintptr_t number_of(const volatile void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

Executable find_executable() {
  Executable found;
  const Unscheduled unscheduled;
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* argument) {
        auto& [code, thread_locals] = *static_cast<Executable*>(argument);
        for (const auto& segment : std::span(first->dlpi_phdr, first->dlpi_phnum)) {
          if (segment.p_type == PT_LOAD) {
            code = {first->dlpi_addr, segment.p_vaddr + segment.p_memsz};
          } else if (segment.p_type == PT_TLS) {
            thread_locals = {number_of(first->dlpi_tls_data) - number_of(&this_thread),
                             segment.p_memsz};
          }
        }
        return 1;
      },
      &found);
  return found;
}

}  // namespace

void Scheduler::add_to_trace(const Access& access) {
  // The unwinder is slow, and a bulk operation makes a hundred thousand steps.
  constexpr std::uint32_t kMostUnwound = 4096;
  static const Executable kExecutable = find_executable();

  TraceEntry entry{.access = access,
                   .thread = log_.running,
                   .name = running().name,
                   .clock = *setup_.trace_clock,
                   .ordinal = ++traced_};
  const void* const top = memory_.stack_top();
  const std::uintptr_t address = number_of(access.address);
  entry.in_own_memory = (address >= number_of(&entry) && address < number_of(top)) ||
                        kExecutable.thread_locals.contains(address - number_of(&this_thread));
  // A shared library, such as libc++ with its mutex, may keep no frame pointers.
  if (access.pc != nullptr && !kExecutable.code.contains(number_of(access.pc)) &&
      traced_ <= kMostUnwound) {
    const CallStack stack = stack_from(access.pc);
    std::copy_n(stack.return_addresses.begin() + 1,
                std::min<std::size_t>(stack.depth - 1, entry.callers.size()),
                entry.callers.begin());
  } else {
    walk_frames(access.pc, top, entry.callers);
  }
  log_.trace.add(entry);
  if (traced_ == setup_.stop_at_access) refrace_stop_for_debugger();
}

}  // namespace refrace
