// The calls of automatic reference counting. They need nothing else of this folder.
#include <refrace/runtime/objc_arc.h>

#include <refrace/runtime/weak_variables.hpp>

#include "variant.hpp"

template <class Variant>
void refrace::rt::c_functions_of_variant() {}
template void refrace::rt::c_functions_of_variant<refrace::objc::Variant>();

namespace refrace::objc {
namespace {

using Weaks = rt::WeakVariables<Variant>;

// The compiler reserves a pointer's worth of memory for a __weak variable, and may zero it, but
// otherwise leaves it to these functions.
rt::WeakVariable& weak(refrace_id* variable) {
  return *reinterpret_cast<rt::WeakVariable*>(variable);
}

}  // namespace

extern "C" {

refrace_id objc_retain(refrace_id x) { return Ownership::retain(x); }
void objc_release(refrace_id x) { Ownership::release(x); }
void objc_storeStrong(refrace_id* variable, refrace_id x) { Ownership::store_strong(variable, x); }

refrace_id objc_autorelease(refrace_id x) { return autorelease(x); }
refrace_id objc_retainAutorelease(refrace_id x) { return autorelease(Ownership::retain(x)); }

// clang jumps to the first two, so their return address is that of the function that returns `x`.
// Inlined, these would all see some other function's.
[[gnu::noinline]] refrace_id objc_autoreleaseReturnValue(refrace_id x) {
  return return_value(x, __builtin_return_address(0));
}
[[gnu::noinline]] refrace_id objc_retainAutoreleaseReturnValue(refrace_id x) {
  return return_value(Ownership::retain(x), __builtin_return_address(0));
}
[[gnu::noinline]] refrace_id objc_retainAutoreleasedReturnValue(refrace_id x) {
  return Pools::take_if_just_returned(x, __builtin_return_address(0)) ? x : Ownership::retain(x);
}
[[gnu::noinline]] refrace_id objc_unsafeClaimAutoreleasedReturnValue(refrace_id x) {
  if (Pools::take_if_just_returned(x, __builtin_return_address(0))) Ownership::release(x);
  return x;
}

void* objc_autoreleasePoolPush() {
  return rt::from_word<void>(static_cast<std::uintptr_t>(Pools::pool_push()));
}
void objc_autoreleasePoolPop(void* token) { Pools::pool_pop(rt::PoolToken{rt::to_word(token)}); }

refrace_id objc_initWeak(refrace_id* variable, refrace_id x) {
  return Weaks::weak_init(weak(variable), Ownership::stand_in(x)) != nullptr ? x : nullptr;
}
refrace_id objc_storeWeak(refrace_id* variable, refrace_id x) {
  return Weaks::weak_store(weak(variable), Ownership::stand_in(x)) != nullptr ? x : nullptr;
}
refrace_id objc_loadWeakRetained(refrace_id* variable) {
  return Ownership::adopt_count(Weaks::weak_load_retained(weak(variable)));
}
refrace_id objc_loadWeak(refrace_id* variable) {
  return autorelease(objc_loadWeakRetained(variable));
}
void objc_copyWeak(refrace_id* to, refrace_id* from) { Weaks::weak_copy(weak(to), weak(from)); }
void objc_moveWeak(refrace_id* to, refrace_id* from) { Weaks::weak_move(weak(to), weak(from)); }
void objc_destroyWeak(refrace_id* variable) { Weaks::weak_destroy(weak(variable)); }

}  // extern "C"
}  // namespace refrace::objc
