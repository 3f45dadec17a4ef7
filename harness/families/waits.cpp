// Waiting for a slot to change, as with std::atomic::wait.
//
// A generated program may wait for a change that never comes. So the last thread to fall idle, by
// ending or by waiting, sees to it that some waiter is obliged to return: if none is, it clears a
// slot and notifies, in calls of its own. It never helps a waiter that is obliged already, so a
// lost wake-up leaves no thread runnable, and is a deadlock.
#include <algorithm>

#include "families/slots.hpp"

namespace refrace {
namespace {

constinit const Primitive<void(void*, const void*)> kWait("wait");
constinit const Primitive<void(void*)> kNotify("notify");
constinit const Primitive<void(void*, void*, bool)> kStore("store");
constinit const Primitive<const void*(const void*)> kValueOf("value_of");
constinit const Primitive<const void*(void*)> kValueIn("value_in");

const OpCode kEndWaits =
    add_op({.name = "end_waits", .operands = {}, .weight = 0, .internal = true});

struct Waiter {
  ThreadId thread;
  std::uint32_t slot;
  const void* old;
};

// Guarded by Execution::Lock.
struct Waiting {
  std::vector<Waiter> waiters;
  std::uint32_t busy_threads = 0;
  std::uint32_t returns = 0;
};
constinit Waiting waiting;

OpCode wait_op() {
  static const OpCode code = ops_named("wait")[0];
  return code;
}

void* storage_of(Execution& execution, std::uint32_t slot) {
  return execution.variables()[slot].storage;
}

// An operation that is not known to leave the slot alone counts as a write.
bool writes(const Call& call, std::uint32_t slot) {
  const OpInfo& info = op_info(call.code);
  for (const std::string_view name : {"load", "protect", "wait", "notify", "publish"}) {
    if (info.name == name) return false;
  }
  for (std::size_t i = 0; i < info.operands.size(); ++i) {
    const Operand& operand = info.operands[i];
    if (operand.is_variable() && operand.kind == kind_id(kSlot) && call.arguments[i] == slot) {
      return true;
    }
  }
  return false;
}

// Whether the slot's last write, whichever that was, happens before a notification or before the
// wait itself. Only then does the C++ memory model promise that the waiter learns of it.
bool was_told(Execution& execution, const Waiter& waiter) {
  const Execution::Lock lock(execution);
  const History& history = execution.history();
  std::bitset<kMaxThreads + 1> silent;
  for (const Event& event : history.recorded_events()) {
    if (event.kind != Event::Kind::Begin && event.kind != Event::Kind::End) continue;
    const Call& call = history.calls[event.subject];
    if (event.kind == Event::Kind::End) {
      if (writes(call, waiter.slot)) silent.set(call.thread);
    } else if (op_info(call.code).name == "notify" && call.arguments[0] == waiter.slot) {
      silent.reset(call.thread);
    }
  }
  return !history.overflowed && silent.reset(0).reset(waiter.thread).none();
}

bool has_changed(Execution& execution, const Waiter& waiter) {
  return kValueIn(storage_of(execution, waiter.slot)) != waiter.old;
}

template <class Body>
void call_on_slot(Execution& execution, std::string_view name, std::uint32_t slot, Body body) {
  const ThreadId thread = Execution::current_thread();
  Call call{.code = ops_named(name)[0],
            .thread = thread,
            .block = thread,
            .written = {slot},
            .arguments = {slot}};
  execution.record(call, [&] {
    body(storage_of(execution, slot));
    return 0;
  });
}

void oblige_one(Execution& execution, const std::vector<Waiter>& waiters) {
  if (std::ranges::any_of(waiters, [&](const Waiter& waiter) {
        return was_told(execution, waiter) && has_changed(execution, waiter);
      })) {
    return;
  }
  const Waiter& waiter = waiters.front();
  // Always by a write of our own, since the notification must follow one. A destructor that the
  // write sets off may put the old value back.
  do {
    call_on_slot(execution, "clear", waiter.slot, [](void* slot) { kStore(slot, nullptr, false); });
  } while (!has_changed(execution, waiter));
  call_on_slot(execution, "notify", waiter.slot, kNotify);
}

// A waiter that returns meanwhile may change anything, so then the question is asked again.
void fall_idle(Execution& execution) {
  std::optional<std::uint32_t> settled_at;
  for (;;) {
    std::vector<Waiter> waiters;
    if (execution.ops_used()[wait_op()]) execution.runner().consult_shared_records();
    {
      const Execution::Lock lock(execution);
      if (waiting.busy_threads > 1 || waiting.waiters.empty() || settled_at == waiting.returns) {
        --waiting.busy_threads;
        return;
      }
      waiters = waiting.waiters;
      settled_at = waiting.returns;
    }
    const ThreadId thread = Execution::current_thread();
    Call call{.code = kEndWaits, .thread = thread, .block = thread};
    execution.record(call, [&] {
      oblige_one(execution, waiters);
      return 0;
    });
  }
}

std::int64_t wait(Action& action) {
  Execution& execution = action.execution();
  const Waiter waiter{action.call().thread, action.argument(0), kValueOf(action.storage(1))};
  {
    const Execution::Lock lock(execution);
    waiting.waiters.push_back(waiter);
  }
  fall_idle(execution);
  kWait(action.storage(0), action.storage(1));
  execution.runner().consult_shared_records();
  const Execution::Lock lock(execution);
  std::erase_if(waiting.waiters, [&](const Waiter& each) { return each.thread == waiter.thread; });
  ++waiting.busy_threads;
  ++waiting.returns;
  return 0;
}

// Nobody could end a wait in the set-up, and a script may run under one of the library's locks.
bool in_a_thread(Action& action) {
  return action.execution().program().is_thread(action.call().block) && !binding::trait("confined");
}

std::int64_t notify(Action& action) {
  kNotify(action.storage(0));
  return 0;
}

std::int64_t publish(Action& action) {
  const Call& call = action.call();
  action.nested(ops_named("store")[0], call.written, call.arguments, [&] {
    kStore(action.storage(0), action.storage(1), false);
    return 0;
  });
  return action.nested(ops_named("notify")[0], {call.written[0]}, {call.arguments[0]},
                       [&] { return notify(action); });
}

Objection wait_step(Model& model, const Call& call) {
  const std::uint32_t slot = call.arguments[0];
  return slot_object(model, slot) != call.arguments[1] ||
                 slot_has_alias(model, slot) != call.is_alias(1)
             ? nullptr
             : "{call} returned, though the slot held the old value throughout";
}

void start(Execution& execution) {
  waiting.waiters.clear();
  waiting.busy_threads = execution.program().threads;
}

const Family kWaits(
    {},
    {
        {{.name = "wait",
          .operands = {reads(kSlot), reads(kStrong)},
          .needs = {"wait"},
          .weight = 20,
          .blocks = true},
         wait,
         {.atomic = wait_step},
         in_a_thread},
        {{.name = "notify", .operands = {reads(kSlot)}, .needs = {"wait"}, .weight = 4}, notify},
        {{.name = "publish",
          .operands = {reads(kSlot), reads(kStrong)},
          .needs = {"wait"},
          .weight = 20},
         publish},
    },
    {.starting = start, .operations_done = fall_idle});

}  // namespace
}  // namespace refrace
