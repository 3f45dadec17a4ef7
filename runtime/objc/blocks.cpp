// A block or a __block variable on the heap is the fields of an ordinary object, its carrier. So it
// has counts, weak references and associations with no code of its own for them.
#include "blocks.hpp"

#include <cstring>

constinit refrace::rt::Class _NSConcreteStackBlock{refrace::objc::Layout::Bare};
constinit refrace::rt::Class _NSConcreteGlobalBlock{refrace::objc::Layout::Bare};
constinit refrace::rt::Class _NSConcreteMallocBlock{refrace::objc::Layout::Carried};

namespace refrace::objc {
namespace {

constexpr std::int32_t kOnHeap = 1 << 24;  // in a variable's flags; the compiler leaves it to us

id as_object(const void* pointer) { return static_cast<id>(const_cast<void*>(pointer)); }

SharedVariableHelpers& helpers_of(SharedVariable* variable) {
  return *reinterpret_cast<SharedVariableHelpers*>(variable + 1);
}

void destroy_block(id carrier) {
  const auto& block = rt::fields<BlockLiteral>(carrier);
  if ((block.flags & kHasHelpers) != 0) call_helper(block.descriptor->dispose, &block);
}

void destroy_variable(id carrier) {
  auto* variable = &rt::fields<SharedVariable>(carrier);
  if ((variable->flags & kHasHelpers) != 0) call_helper(helpers_of(variable).dispose, variable);
}

constinit rt::Class block_carrier{Layout::Carrier, destroy_block};
constinit rt::Class variable_carrier{Layout::Carrier, destroy_variable};

// +1. The first call moves it to the heap, where its scope owns it too.
SharedVariable* share(SharedVariable* variable) {
  if ((variable->forwarding->flags & kOnHeap) == 0) {
    auto* moved = &rt::fields<SharedVariable>(Objects::alloc(&variable_carrier, variable->size));
    const bool has_helpers = (variable->flags & kHasHelpers) != 0;
    std::memcpy(moved, variable,
                has_helpers ? sizeof *moved + sizeof(SharedVariableHelpers) : variable->size);
    moved->flags |= kOnHeap;
    moved->forwarding = variable->forwarding = moved;
    if (has_helpers) call_helper(helpers_of(variable).move, moved, variable);
  }
  Objects::retain(as_object(variable->forwarding) - 1);
  return variable->forwarding;
}

}  // namespace

extern "C" {

void* _Block_copy(const void* block) {
  const auto* source = static_cast<const BlockLiteral*>(block);
  if (source == nullptr || source->isa != &_NSConcreteStackBlock) {
    return Ownership::retain(as_object(block));
  }
  auto* copy = &rt::fields<BlockLiteral>(Objects::alloc(&block_carrier, source->descriptor->size));
  std::memcpy(copy, source, source->descriptor->size);
  copy->isa = &_NSConcreteMallocBlock;
  if ((source->flags & kHasHelpers) != 0) call_helper(source->descriptor->copy, copy, source);
  return copy;
}

void _Block_release(const void* block) { Ownership::release(as_object(block)); }

id objc_retainBlock(id block) { return static_cast<id>(_Block_copy(block)); }

void _Block_object_assign(void* field, const void* value, int capture) {
  if ((capture & kInsideVariable) != 0) {
    // Only the bits are copied.
  } else if ((capture & kCapturedVariable) != 0) {
    value = share(static_cast<SharedVariable*>(const_cast<void*>(value)));
  } else if (capture == kCapturedBlock) {
    value = _Block_copy(value);
  } else {
    Ownership::retain(as_object(value));
  }
  *static_cast<const void**>(field) = value;
}

void _Block_object_dispose(const void* value, int capture) {
  if ((capture & kInsideVariable) != 0) return;
  if ((capture & kCapturedVariable) == 0) return Ownership::release(as_object(value));
  const SharedVariable* variable = static_cast<const SharedVariable*>(value)->forwarding;
  if ((variable->flags & kOnHeap) != 0) Objects::release(as_object(variable) - 1);
}

}  // extern "C"
}  // namespace refrace::objc
