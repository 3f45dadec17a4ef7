#include "recorder.hpp"

#include <cstring>
#include <refrace/detail/events.hpp>

namespace refrace::pass::test {
namespace {

using detail::AtomicOperation;
using detail::AtomicValue;

struct Recording {
  const State& state;
  Interference interference;
  std::string events;
};

constinit Recording* recording = nullptr;
constinit const void* callee = nullptr;

void note(const std::string& event) {
  if (recording != nullptr) recording->events += (recording->events.empty() ? "" : " ") + event;
}

void note_plain(const char* verb, const volatile void* address, std::size_t size) {
  if (recording == nullptr || size == 0) return;
  const auto& memory = recording->state.memory;
  if (address >= std::begin(memory) && address < std::end(memory))
    note(verb + std::to_string(size));
}

std::string name_of_order(int order) {
  constexpr const char* kOrders[] = {"relaxed", "consume", "acquire",
                                     "release", "acq_rel", "seq_cst"};
  return std::string(":") + kOrders[order];
}

// Such as `add4:relaxed`, `x86_add4` or `volatile_store4_again`.
std::string name_of(detail::AtomicKind kind) {
  constexpr const char* kSources[] = {"", "x86_", "volatile_"};
  constexpr const char* kOperations[] = {"load", "store", "exchange", "add", "sub",   "and",
                                         "or",   "xor",   "nand",     "cas", "begin", "end"};
  std::string name = std::string(kSources[static_cast<int>(kind.source)]) +
                     kOperations[static_cast<int>(kind.operation)] + std::to_string(kind.size);
  if (kind.source != detail::AtomicSource::Language) return kind.rewrites ? name + "_again" : name;
  name += name_of_order(kind.order);
  if (kind.operation == AtomicOperation::CompareExchange) name += name_of_order(kind.failure_order);
  return name;
}

AtomicValue updated(AtomicOperation operation, AtomicValue old, AtomicValue operand,
                    AtomicValue expected) {
  switch (operation) {
    case AtomicOperation::Store:
    case AtomicOperation::Exchange:
      return operand;
    case AtomicOperation::Add:
      return old + operand;
    case AtomicOperation::Sub:
      return old - operand;
    case AtomicOperation::And:
      return old & operand;
    case AtomicOperation::Or:
      return old | operand;
    case AtomicOperation::Xor:
      return old ^ operand;
    case AtomicOperation::Nand:
      return ~(old & operand);
    case AtomicOperation::CompareExchange:
    case AtomicOperation::EndUpdate:
      return old == expected ? operand : old;
    default:
      return old;
  }
}

}  // namespace

std::string record(const Case& recorded, State& state, Interference interference) {
  Recording current{state, interference, ""};
  recording = &current;
  recorded.run(state);
  recording = nullptr;
  return current.events;
}

const void* last_callee() { return callee; }

extern "C" {

AtomicValue refrace_atomic(volatile void* address, detail::AtomicKind kind, AtomicValue operand,
                           AtomicValue expected) {
  note(name_of(kind));
  AtomicValue old = 0;
  std::memcpy(&old, const_cast<void*>(address), kind.size);
  if (kind.operation == AtomicOperation::EndUpdate && recording->interference.overtakings-- > 0)
    ++old;
  const AtomicValue next = updated(kind.operation, old, operand, expected);
  std::memcpy(const_cast<void*>(address), &next, kind.size);
  return old;
}

int refrace_fails_spuriously() {
  note("weak");
  return recording->interference.spurious_failures ? 1 : 0;
}

void refrace_fence(int order) { note("fence" + name_of_order(order)); }

void refrace_barrier(detail::Barrier barrier) {
  constexpr const char* kBarriers[] = {"full", "acq_rel", "compiler"};
  note(kBarriers[static_cast<int>(barrier)]);
}

void refrace_pause() { note("pause"); }
void refrace_unread_assembly() { note("unread"); }

void refrace_read(const volatile void* address, std::size_t size) {
  note_plain("read", address, size);
}
void refrace_write(const volatile void* address, std::size_t size) {
  note_plain("write", address, size);
}

void refrace_string_function(detail::StringFunction function, const char*, const char*,
                             std::size_t limit) {
  note("string" + std::to_string(static_cast<int>(function)) +
       (limit == SIZE_MAX ? "" : ":" + std::to_string(limit)));
}

void refrace_call(const void* function) {
  callee = function;
  note("call");
}

}  // extern "C"

}  // namespace refrace::pass::test
