// A family keeps together some operations, their meaning and the way to run them. Defining a
// `Family` at namespace scope is all it takes to add it: see docs/architecture.md.
#pragma once

#include <vector>

#include "model/model.hpp"
#include "program/op_table.hpp"

namespace refrace {

class Action;
class Execution;

struct Row {
  OpInfo info;
  // Calls the target, and returns the result. It is not called if a handle that it reads is empty.
  std::int64_t (*perform)(Action& action);
  Steps steps = {};
  // A further condition, without which the operation does nothing.
  bool (*applies)(Action& action) = nullptr;
};

struct Family {
  struct Hooks {
    // On thread 0, before the set-up. It must check that the target has what it uses.
    void (*starting)(Execution&) = nullptr;
    // On thread 0, before the others start.
    void (*setup_done)(Execution&) = nullptr;
    // On each thread but 0, after its last operation.
    void (*operations_done)(Execution&) = nullptr;
    // After every family's `operations_done`.
    void (*falling_idle)(Execution&) = nullptr;
    // On each thread as it ends, within its `exit` call. Thread 0 is the last.
    void (*thread_ending)(Execution&, ThreadId) = nullptr;
    // On thread 0, once every variable has been ended.
    void (*finishing)(Execution&) = nullptr;
  };

  Family(std::vector<KindInfo> kinds, std::vector<Row> rows, Hooks hooks);
  Family(std::vector<KindInfo> kinds, std::vector<Row> rows)
      : Family(std::move(kinds), std::move(rows), Hooks{}) {}
};

struct Behaviour {
  std::int64_t (*perform)(Action& action);
  bool (*applies)(Action& action);
  // Once it is known to apply, and before its call begins.
  void (*prepare)(Action& action) = nullptr;
};

// For a declared operation, which has no Family's row.
void set_behaviour(OpCode code, Behaviour behaviour);
const Behaviour& behaviour_of(OpCode code);
const std::vector<Family::Hooks>& family_hooks();

// The calls that the harness makes of its own accord.
OpCode exit_op();
OpCode collect_op();
enum class Fixture : std::uint8_t { NewShared, DeleteShared, NewLocal, DeleteLocal };
OpCode fixture_op(Fixture fixture);

}  // namespace refrace
