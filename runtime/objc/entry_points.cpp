// Compiled once for each variant, which REFRACE_OBJC_VARIANT names.
#include <refrace/runtime/objc_arc.h>

#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/pools.hpp>
#include <refrace/runtime/weak_variables.hpp>

namespace {

namespace rt = refrace::rt;
using Objects = rt::Objects<rt::REFRACE_OBJC_VARIANT>;
using Pools = rt::Pools<rt::REFRACE_OBJC_VARIANT>;
using Weaks = rt::WeakVariables<rt::REFRACE_OBJC_VARIANT>;

// The compiler reserves a pointer's worth of memory for a __weak variable, and may zero it, but
// otherwise leaves it to these functions.
rt::WeakVariable& weak(refrace_id* variable) {
  return *reinterpret_cast<rt::WeakVariable*>(variable);
}

}  // namespace

template <class Variant>
void rt::c_functions_of_variant() {}
template void rt::c_functions_of_variant<rt::REFRACE_OBJC_VARIANT>();

refrace_id objc_retain(refrace_id x) { return Objects::retain(x); }
void objc_release(refrace_id x) { Objects::release(x); }
void objc_storeStrong(refrace_id* variable, refrace_id x) { Objects::store_strong(variable, x); }

refrace_id objc_autorelease(refrace_id x) { return Pools::autorelease(x); }
refrace_id objc_retainAutorelease(refrace_id x) { return Pools::autorelease(Objects::retain(x)); }

// clang jumps to the first two, so their return address is that of the function that returns `x`.
// Inlined, these would all see some other function's.
[[gnu::noinline]] refrace_id objc_autoreleaseReturnValue(refrace_id x) {
  return Pools::autorelease_return_value(x, __builtin_return_address(0));
}
[[gnu::noinline]] refrace_id objc_retainAutoreleaseReturnValue(refrace_id x) {
  return Pools::autorelease_return_value(Objects::retain(x), __builtin_return_address(0));
}
[[gnu::noinline]] refrace_id objc_retainAutoreleasedReturnValue(refrace_id x) {
  return Pools::take_if_just_returned(x, __builtin_return_address(0)) ? x : Objects::retain(x);
}

void* objc_autoreleasePoolPush() {
  return rt::from_word<void>(static_cast<std::uintptr_t>(Pools::pool_push()));
}
void objc_autoreleasePoolPop(void* token) { Pools::pool_pop(rt::PoolToken{rt::to_word(token)}); }

refrace_id objc_initWeak(refrace_id* variable, refrace_id x) {
  return Weaks::weak_init(weak(variable), x);
}
refrace_id objc_storeWeak(refrace_id* variable, refrace_id x) {
  return Weaks::weak_store(weak(variable), x);
}
refrace_id objc_loadWeak(refrace_id* variable) {
  return Pools::autorelease(Weaks::weak_load_retained(weak(variable)));
}
refrace_id objc_loadWeakRetained(refrace_id* variable) {
  return Weaks::weak_load_retained(weak(variable));
}
void objc_copyWeak(refrace_id* to, refrace_id* from) { Weaks::weak_copy(weak(to), weak(from)); }
void objc_moveWeak(refrace_id* to, refrace_id* from) { Weaks::weak_move(weak(to), weak(from)); }
void objc_destroyWeak(refrace_id* variable) { Weaks::weak_destroy(weak(variable)); }
