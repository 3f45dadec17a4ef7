// The engine's end of `survives_bad_alloc`: when a throwing `operator new` may be made to fail. The
// compiler pass asks before each, and <refrace/detail/bad_alloc.hpp> throws and catches.
#pragma once

#include "exec/execution.hpp"

namespace refrace {

// What the hooks know of the calling thread.
struct AllocationState {
  Execution* armed = nullptr;     // null: every allocation succeeds
  std::uint32_t destructors = 0;  // that it has entered since it was armed, and not left
  bool failed = false;
  bool threw = false;
};

// Within its scope no allocation of the calling thread's fails, whatever a scope around it allows.
class SureAllocations {
 public:
  SureAllocations();
  SureAllocations(const SureAllocations&) = delete;
  SureAllocations& operator=(const SureAllocations&) = delete;
  ~SureAllocations();

 private:
  AllocationState outer_;
};

// Within its scope one may, outside destructors and scripts, if the runner so chooses. All of the
// target's code that runs in it must be under detail::catch_bad_alloc().
class FailingAllocation {
 public:
  FailingAllocation(Execution& execution, const Call& call);

  // Whether one has failed, and the exception has come out of the adapter.
  bool threw() const { return state_.threw; }

 private:
  SureAllocations afresh_;
  AllocationState& state_;
};

}  // namespace refrace
