#include "exec/action.hpp"

namespace refrace {
namespace {

const KindId kStrongKind = kind_id(kStrong);
constinit const Primitive<void*(const void*)> kPayload("payload");
constinit const Primitive<const void*(const void*)> kValueOf("value_of");

bool is_alias(Execution& execution, ObjectId object, const void* strong) {
  if (!execution.has_aliases() || object == 0) return false;
  const void* const value = kValueOf(strong);
  const Execution::Lock lock(execution);
  return value == execution.ledger()[object].alias;
}

}  // namespace

KindId strong_kind() { return kStrongKind; }

Destination Action::destination() {
  VariableState& result = variable(0);
  if (!result.constructed) Arena::revive(result.storage, result.type->size);
  return {result.storage, std::exchange(result.constructed, true)};
}

void* Action::payload_of(const void* strong) { return kPayload(strong); }

ObjectId Action::yield_strong() {
  const ObjectId object = execution_.identify(payload_of(storage(0)), call_);
  execution_.fill(variable(0), object);
  call_.gives_alias = variable(0).alias = is_alias(execution_, object, storage(0));
  return object;
}

std::uint64_t Action::new_token() {
  const Execution::Lock lock(execution_);
  Ledger& ledger = execution_.ledger();
  const ObjectId numbered = std::exchange(new_object_, 0);
  if (numbered == 0) {
    execution_.runner().consult_shared_records();
    return ledger.token_of(ledger.add());
  }
  if (const std::uint32_t script = script_of(op_); script != 0) {
    ledger[numbered].script = script;
    ledger.link(numbered, Ledger::script_node(script));
  }
  return ledger.token_of(numbered);
}

bool Action::may_own(ObjectId holder, ObjectId held) {
  execution_.runner().consult_shared_records();
  const Execution::Lock lock(execution_);
  return execution_.ledger().link(holder, held);
}

}  // namespace refrace
