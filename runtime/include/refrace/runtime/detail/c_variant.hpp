// Makes it a link error to mix one variant's objects with the other's C functions, which would put
// them in the wrong pools and tables. Every C header includes this for C++.
#pragma once

#include <refrace/runtime/config.hpp>

namespace refrace::rt {

// Only the C library of that variant defines it.
template <class Variant>
void c_functions_of_variant();

namespace detail {

using LinkCheck = void (*)();

#ifdef REFRACE_OBJC_VARIANT
[[gnu::used, gnu::retain]] static const LinkCheck kLinkCheck =
    c_functions_of_variant<REFRACE_OBJC_VARIANT>;
#else
template <class Variant>
[[gnu::used, gnu::retain]] static const LinkCheck kLinkCheck = c_functions_of_variant<Variant>;

// A better match than the one in config.hpp. Finding its return type instantiates the variable.
template <class Variant>
auto note_objects_of(MakesObjects<Variant> /*tag*/) {
  [[maybe_unused]] const LinkCheck* check = &kLinkCheck<Variant>;
}
#endif

}  // namespace detail
}  // namespace refrace::rt
