#pragma once

#include <refrace/runtime/bridge.hpp>

namespace refrace::rt {

// The registry whose IDs CFCopyTypeIDDescription() knows. Its types may be bridged to Objective-C's
// classes. Only the C library of that variant defines it.
template <class Variant>
REFRACE_PROCESS_WIDE TypeRegistry<Variant>& c_types();

}  // namespace refrace::rt
