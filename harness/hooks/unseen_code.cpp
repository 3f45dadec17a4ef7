#include "hooks/unseen_code.hpp"

#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <optional>
#include <refrace/detail/events.hpp>
#include <string_view>

#include "hooks/engine_lock.hpp"
#include "hooks/hook.hpp"
#include "program/runtime_libraries.hpp"
#include "sched/call_stack.hpp"

namespace refrace {
namespace {

constinit UnseenCode* the_log = nullptr;
constinit CodeRange (*classifier)(std::uintptr_t) = nullptr;
// By a hash of the address.
constinit std::array<std::atomic<CodeRange*>, 512> recent_ranges{};
// Free threads share the log.
constinit EngineLock log_lock;

std::optional<CodeRange> runtime_library_at(std::uintptr_t address) {
  CodeRange found{.begin = address};
  const auto look = [](dl_phdr_info* module, std::size_t, void* argument) {
    CodeRange& range = *static_cast<CodeRange*>(argument);
    if (!is_runtime_library(module->dlpi_name)) return 0;
    for (const auto& segment : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
      const std::uintptr_t begin = module->dlpi_addr + segment.p_vaddr;
      const CodeRange candidate{begin, begin + segment.p_memsz};
      if (segment.p_type != PT_LOAD || !candidate.contains(range.begin)) continue;
      range = candidate;
      return 1;
    }
    return 0;
  };
  return dl_iterate_phdr(look, &found) != 0 ? std::optional(found) : std::nullopt;
}

template <class Describe>
CodeRange& range_at(std::uintptr_t address, Describe describe) {
  auto& recent = recent_ranges[(address * kGoldenGamma >> 32) % recent_ranges.size()];
  // Acquire: pairs with the release below, and sees the range filled in.
  CodeRange* range = recent.load(std::memory_order_acquire);
  if (range != nullptr && range->contains(address)) return *range;

  const std::lock_guard lock(log_lock);
  const Unscheduled unscheduled;
  CodeRange* const end = the_log->ranges.data() + the_log->count;
  range = std::find_if(the_log->ranges.data(), end,
                       [&](const CodeRange& known) { return known.contains(address); });
  if (range == end) {
    // The last place takes all that there is no room for.
    const bool last = the_log->count + 1 == the_log->ranges.size();
    *range = last ? CodeRange{.end = UINTPTR_MAX, .sight = Sight::Blind} : describe();
    ++the_log->count;
  }
  // Release: pairs with the acquire above.
  recent.store(range, std::memory_order_release);
  return *range;
}

void run_unseen(CodeRange& range) {
  Scheduler* scheduler = current_scheduler();
  if (scheduler != nullptr) {
    if (range.sight != Sight::AtomicsOnly) {
      ++this_thread.unseen_calls;
      the_log->last_entered[this_thread.scheduled->id] = &range - the_log->ranges.data() + 1;
    }
    if (range.sight == Sight::Blind) this_thread.scheduled->own.unseen_code = &range;
    // What a thread does while no other runs is ordered with all that they do.
    if (!scheduler->memory().is_concurrent()) return;
    if (range.sight == Sight::Blind) scheduler->memory().lose_sight();
  }
  const std::lock_guard lock(log_lock);
  range.last_execution = the_log->execution;
  the_log->has_blind_thread |=
      scheduler == nullptr && this_thread.is_targets && range.sight == Sight::Blind;
  if (range.sight != Sight::Blind || std::exchange(the_log->blind, true)) return;
  ++the_log->blind_executions;
}

CodeRange& range_of_code(std::uintptr_t address) {
  return range_at(address, [&] {
    const std::optional<CodeRange> runtime = runtime_library_at(address);
    return runtime ? *runtime : classifier(address);
  });
}

// It may have begun before any code was watched.
void follow_lasting_thread(OwnThread& thread) {
  const auto first =
      reinterpret_cast<std::uintptr_t>(std::exchange(thread.first_function, nullptr));
  if (first != 0 && !is_seen_function(first) && range_of_code(first).sight == Sight::Blind) {
    thread.unseen_code = &range_of_code(first);
  }
  if (thread.unseen_code != nullptr) run_unseen(*thread.unseen_code);
}

bool is_watched() {
  return the_log != nullptr &&
         (this_thread.scheduled != nullptr || this_thread.on_free_step != nullptr);
}

}  // namespace

void watch_unseen_code(UnseenCode& log, CodeRange (*classify)(std::uintptr_t)) {
  the_log = &log;
  classifier = classify;
  Scheduler::on_lasting_thread = follow_lasting_thread;
}

bool is_called_by_runtime() {
  const Unscheduled unscheduled;
  bool by_runtime = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* argument) {
        bool& found = *static_cast<bool*>(argument);
        const std::uintptr_t function = _Unwind_GetRegionStart(context);
        found = runtime_library_at(function).has_value();
        return found || is_seen_function(function) ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &by_runtime);
  return by_runtime;
}

bool is_in_runtime_library(const void* address) {
  return runtime_library_at(reinterpret_cast<std::uintptr_t>(address)).has_value();
}

// A library that starts a thread runs its own code there, by a way that no hook sees.
void note_code_that_starts(ScheduledThread& child) {
  if (the_log == nullptr) return;
  const auto is_blind = [](const CodeRange& range) { return range.sight == Sight::Blind; };
  if (std::ranges::none_of(the_log->met(), is_blind)) return;
  CodeRange*& found = child.own.unseen_code;
  {
    const Unscheduled unscheduled;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* argument) {
          for (CodeRange& range : std::span(the_log->ranges).first(the_log->count)) {
            if (range.sight != Sight::Blind || !range.contains(_Unwind_GetRegionStart(context))) {
              continue;
            }
            *static_cast<CodeRange**>(argument) = &range;
            return _URC_END_OF_STACK;
          }
          return _URC_NO_REASON;
        },
        static_cast<void*>(&found));
  }
  if (found != nullptr) run_unseen(*found);
}

void note_rules_of_x86(const void* pc) {
  if (the_log != nullptr && the_log->x86_site == nullptr) the_log->x86_site = pc;
}

extern "C" void refrace_call(const void* function) {
  const auto address = reinterpret_cast<std::uintptr_t>(function);
  // Nothing is moved across a call into another file.
  if (Scheduler* scheduler = current_scheduler()) scheduler->memory().compiler_barrier();
  // A call of null is about to crash, which is the target's doing.
  if (!is_watched() || function == nullptr || is_seen_function(address)) {
    return;
  }
  CodeRange& range = range_of_code(address);
  if (range.sight != Sight::Known) run_unseen(range);
}

extern "C" void refrace_unread_assembly() {
  if (!is_watched()) return;
  // It may be a wait for another thread, in a loop of the target's.
  before_synchronising();
  const auto key = reinterpret_cast<std::uintptr_t>(REFRACE_CALLER) | kAssemblyBit;
  run_unseen(range_at(key, [&] { return CodeRange{key, key + 1, Sight::Blind}; }));
}

}  // namespace refrace
