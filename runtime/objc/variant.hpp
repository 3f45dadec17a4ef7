// Everything in this folder is compiled once for each variant, which REFRACE_OBJC_VARIANT names.
#pragma once

#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/ownership.hpp>
#include <refrace/runtime/pools.hpp>

namespace refrace::objc {

using Variant = rt::REFRACE_OBJC_VARIANT;
using Objects = rt::Objects<Variant>;
using Ownership = rt::Ownership<Variant>;
using Pools = rt::Pools<Variant>;

// These two consume `x`, and honour its class's own `autorelease`.
inline rt::Object* autorelease(rt::Object* x) {
  return Ownership::overrides(x) && Ownership::send_override(x, &rt::selectors::kAutorelease)
             ? x
             : Pools::autorelease(x);
}
inline rt::Object* return_value(rt::Object* x, const void* returns_to) {
  return Ownership::overrides(x) ? autorelease(x) : Pools::autorelease_return_value(x, returns_to);
}

}  // namespace refrace::objc
