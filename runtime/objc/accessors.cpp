// An atomic property is under a lock in both variants. It cannot be a slot, since its class may
// read the instance variable directly beside a getter, and would see that getter's pin.
#include "accessors.hpp"

#include <cstring>
#include <refrace/runtime/detail/spin_lock.hpp>
#include <utility>

#include "monitors.hpp"

namespace refrace::objc {
namespace {

using rt::detail::SpinGuard;

constinit rt::detail::Stripes<Variant::kLockStripes> property_locks;

// Retains the value, unless that would run an override, and says whether it did.
bool try_load(id& variable, id& value) {
  rt::detail::Outcome outcome{};
  {
    const SpinGuard guard(property_locks.of(&variable));
    value = variable;
    if (Ownership::overrides(value)) return false;
    outcome =
        rt::detail::StrongTarget<Variant>::retain(rt::to_word(Ownership::counted_part(value)));
  }
  rt::detail::checked(outcome);
  return true;
}

// An override runs under the variable's monitor, which it may enter again, and not its spinlock.
id load_atomically(id& variable) {
  id value = nullptr;
  if (try_load(variable, value)) return value;
  const MonitorGuard keeps_value(&variable);
  return try_load(variable, value) ? value : Ownership::retain(value);
}

// Consumes `value`.
void store_atomically(id& variable, id value) {
  {
    const SpinGuard guard(property_locks.of(&variable));
    std::swap(variable, value);
  }
  if (Ownership::overrides(value)) {
    const MonitorGuard waits_for_getters(&variable);
  }
  Ownership::release(value);
}

}  // namespace

extern "C" {

// A getter jumps here, so the return address is in its caller.
[[gnu::noinline]] id objc_getProperty(id self, SEL, std::ptrdiff_t offset, bool atomic) {
  id& variable = at_offset<id>(self, offset);
  return atomic ? return_value(load_atomically(variable), __builtin_return_address(0)) : variable;
}

void objc_setProperty_atomic(id self, SEL, id value, std::ptrdiff_t offset) {
  store_atomically(at_offset<id>(self, offset), Ownership::retain(value));
}

void objc_setProperty_atomic_copy(id self, SEL, id value, std::ptrdiff_t offset) {
  store_atomically(at_offset<id>(self, offset), Messages::copy(value));
}

void objc_setProperty_nonatomic(id self, SEL, id value, std::ptrdiff_t offset) {
  Ownership::store_strong(&at_offset<id>(self, offset), value);
}

void objc_setProperty_nonatomic_copy(id self, SEL, id value, std::ptrdiff_t offset) {
  Ownership::release(std::exchange(at_offset<id>(self, offset), Messages::copy(value)));
}

void objc_getPropertyStruct(void* to, const void* variable, std::ptrdiff_t size, bool, bool) {
  const SpinGuard guard(property_locks.of(variable));
  std::memcpy(to, variable, size);
}

void objc_setPropertyStruct(void* variable, const void* from, std::ptrdiff_t size, bool, bool) {
  const SpinGuard guard(property_locks.of(variable));
  std::memcpy(variable, from, size);
}

void objc_getCppObjectAtomic(void* to, const void* variable, void (*copy)(void*, const void*)) {
  const MonitorGuard guard(variable);
  call_helper(copy, to, variable);
}

void objc_setCppObjectAtomic(void* variable, const void* from, void (*assign)(void*, const void*)) {
  const MonitorGuard guard(variable);
  call_helper(assign, variable, from);
}

}  // extern "C"
}  // namespace refrace::objc
