#include "declared/fixtures.hpp"

namespace refrace {
namespace {

template <class Body>
void record_fixture(Execution& execution, Fixture fixture, Body body) {
  const ThreadId thread = Execution::current_thread();
  Call call{.code = fixture_op(fixture), .thread = thread, .block = thread};
  execution.record(call, [&] {
    body();
    return 0;
  });
}

}  // namespace

bool has_locals() { return binding::function("new_local") != nullptr; }

void Fixtures::build_shared(Execution& execution) {
  static const bool kHasLocals = has_locals();
  has_locals_ = kHasLocals;
  record_fixture(execution, Fixture::NewShared, [&] { shared_ = kNewShared(); });
}

void Fixtures::build_local(Execution& execution) {
  void*& local = locals_[Execution::current_thread()];
  if (!has_locals_ || local != nullptr) return;
  record_fixture(execution, Fixture::NewLocal, [&] { local = kNewLocal(shared_); });
}

void Fixtures::end_local(Execution& execution) {
  if (void* local = std::exchange(locals_[Execution::current_thread()], nullptr)) {
    record_fixture(execution, Fixture::DeleteLocal, [&] { kDeleteLocal(local); });
  }
}

void Fixtures::end_all(Execution& execution) {
  for (ThreadId thread = 0; thread <= execution.last_thread(); ++thread) {
    if (locals_[thread] != nullptr) execution.run_on(thread, [&] { end_local(execution); });
  }
  record_fixture(execution, Fixture::DeleteShared,
                 [&] { kDeleteShared(std::exchange(shared_, nullptr)); });
}

}  // namespace refrace
