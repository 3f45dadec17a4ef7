#include "exec/failing_allocation.hpp"

#include <refrace/detail/events.hpp>

namespace refrace {
namespace {

constinit thread_local AllocationState allocation_state;

}  // namespace

SureAllocations::SureAllocations() : outer_(std::exchange(allocation_state, {})) {}
SureAllocations::~SureAllocations() { allocation_state = outer_; }

FailingAllocation::FailingAllocation(Execution& execution, const Call& call)
    : state_(allocation_state) {
  if (execution.allocations_may_fail() && !execution.program().is_script(call.block)) {
    state_.armed = &execution;
  }
}

extern "C" {
detail::ErasedFunction refrace_allocation_fails(void* caller) {
  AllocationState& state = allocation_state;
  if (state.armed == nullptr || state.destructors != 0 ||
      !state.armed->runner().fails_allocation(caller)) {
    return nullptr;
  }
  state.armed = nullptr;
  state.failed = true;
  return binding::function("survives_bad_alloc");
}

void refrace_enter_destructor() { ++allocation_state.destructors; }
void refrace_leave_destructor() { --allocation_state.destructors; }

void refrace_spare_allocations() { allocation_state.armed = nullptr; }

bool refrace_caught_exception() {
  allocation_state.threw = allocation_state.failed;
  return allocation_state.threw;
}
}

}  // namespace refrace
