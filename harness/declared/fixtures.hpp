// The `Shared` of the execution that is under way, and its threads' `Local`s.
#pragma once

#include <array>

#include "exec/execution.hpp"

namespace refrace {

inline constinit const Primitive<void*()> kNewShared("new_shared");
inline constinit const Primitive<void(void*)> kDeleteShared("delete_shared");
inline constinit const Primitive<void*(void*)> kNewLocal("new_local");
inline constinit const Primitive<void(void*)> kDeleteLocal("delete_local");

bool has_locals();

class Fixtures {
 public:
  void build_shared(Execution& execution);
  // These two are for the calling thread, and do nothing if there is nothing to do.
  void build_local(Execution& execution);
  void end_local(Execution& execution);
  // On thread 0.
  void end_all(Execution& execution);

  void* shared() const { return shared_; }
  void* local() const { return locals_[Execution::current_thread()]; }

 private:
  void* shared_ = nullptr;
  bool has_locals_ = false;
  std::array<void*, kMaxThreads + 1> locals_{};
};

}  // namespace refrace
