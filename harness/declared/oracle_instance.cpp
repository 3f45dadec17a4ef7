#include "declared/oracle_instance.hpp"

#include <new>

#include "declared/fixtures.hpp"
#include "declared/results.hpp"
#include "exec/action.hpp"

namespace refrace {
namespace {

constinit const Primitive<void*()> kNewReference("new_reference");
constinit const Primitive<void(void*)> kDeleteReference("delete_reference");
constinit const Primitive<void(Destination, std::uint64_t)> kMakeStandIn("make");

void* room_for(const ErasedType& type) {
  return operator new(type.size, std::align_val_t(type.alignment));
}

void discard(const ErasedType& type, void* storage) {
  type.destroy(storage);
  operator delete(storage, std::align_val_t(type.alignment));
}

}  // namespace

Oracle::Instance::Instance(Execution& execution, std::uint64_t number)
    : execution_(execution), number_(number) {
  // Within an execution, the thread is registered already.
  if (const ErasedType* thread = binding::type("Thread"); thread && !execution.is_running()) {
    thread->construct(registration_ = room_for(*thread));
  }
  if (has_reference()) {
    reference_ = kNewReference();
  } else {
    shared_ = kNewShared();
  }
}

Oracle::Instance::~Instance() {
  for (const auto& [object, handle] : handles_) release(object);
  for (const auto& [thread, local] : locals_) kDeleteLocal(local);
  if (reference_ != nullptr) kDeleteReference(reference_);
  if (shared_ != nullptr) kDeleteShared(shared_);
  if (const auto collect = binding::function("collect"); collect && !execution_.is_running()) {
    collect();
  }
  if (registration_ != nullptr) discard(*binding::type("Thread"), registration_);
}

void* Oracle::Instance::local_of(ThreadId thread) {
  if (shared_ == nullptr) shared_ = kNewShared();
  void*& local = locals_[thread];
  if (local == nullptr) local = kNewLocal(shared_);
  return local;
}

const void* Oracle::Instance::handle_of(ObjectId object) {
  const auto [entry, is_new] = handles_.try_emplace(object);
  if (is_new) {
    entry->second = room_for(*binding::type("Strong"));
    kMakeStandIn({entry->second, false}, Ledger::stand_in_token(object, number_));
  }
  return entry->second;
}

ObjectId Oracle::Instance::keep(void* strong) {
  const void* payload = Action::payload_of(strong);
  if (payload == nullptr) return 0;
  ObjectId object = 0;
  {
    const Execution::Lock lock(execution_);
    object = execution_.ledger().stand_in_at(payload);
  }
  if (void*& handle = handles_[object]; handle == nullptr) {
    const ErasedType& type = *binding::type("Strong");
    type.copy({handle = room_for(type), false}, strong);
  }
  return object;
}

void Oracle::Instance::release(ObjectId object) {
  if (void* handle = std::exchange(handles_[object], nullptr)) {
    discard(*binding::type("Strong"), handle);
  }
}

std::optional<Words> Oracle::Instance::call_once(const Request& request, const Words& claimed) {
  const Operation& operation = *request.operation;
  const bool judges = operation.accepts.call != nullptr;
  const detail::ErasedCallable& callable = judges                  ? operation.accepts
                                           : reference_ != nullptr ? operation.on_reference
                                                                   : operation.on_shared;
  Invoking invoking(request);
  for (std::size_t i = 0; i < request.parameters().size(); ++i) {
    detail::Argument& argument = invoking.arguments[i];
    const detail::ParameterKind kind = request.parameters()[i].kind;
    if (kind == detail::ParameterKind::Token) {
      argument.values[0] = Ledger::stand_in_token(request.arguments[i], number_);
    } else if (kind == detail::ParameterKind::Strong) {
      argument.strong = handle_of(request.arguments[i]);
      if (argument.strong == nullptr) return std::nullopt;
    }
  }
  if (callable.takes_local || (reference_ == nullptr && has_locals())) {
    invoking.local = local_of(request.thread);
  }
  invoking.state = reference_ != nullptr ? reference_ : shared_;
  invoking.claimed = claimed.data();
  invoking.on_strong = [this](void* strong) { return keep(strong); };
  invoking.strong_for = [this](ObjectId object) {
    return object != 0 ? handle_of(object) : nullptr;
  };
  const bool accepted = invoking.run(callable);
  return judges ? Words{accepted ? 1 : 0} : std::move(invoking.result);
}

// What may always fail has no effect then, and may do so on one thread too.
std::optional<Words> Oracle::Instance::call(const Request& request, const Words& claimed) {
  constexpr int kMostTries = 24;
  const Operation& operation = *request.operation;
  const bool may_fail = reference_ == nullptr && operation.may_fail == detail::MayFail::Always;
  for (int tries = 1;; ++tries) {
    std::optional<Words> result = call_once(request, claimed);
    if (!may_fail || !result || !is_failure(operation, *result) || tries == kMostTries) {
      return result;
    }
  }
}

bool Oracle::Instance::is_ready(const Request& request) {
  Invoking invoking(request);
  invoking.state = reference_ != nullptr ? reference_ : shared_;
  return invoking.run(request.operation->ready);
}

}  // namespace refrace
