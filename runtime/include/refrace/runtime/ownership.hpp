// Counting as the object's class has it, for pools, associations and compiled Objective-C.
//
// Objects::retain() and release() are the count in the header, and nothing else. These also honour
// a class's own `retain`, `release` and `autorelease`, and take the objects that have no header.
// For any other class they come to the same.
#pragma once

#include <utility>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/detail/class_table.hpp>
#include <refrace/runtime/objects.hpp>

namespace refrace::rt {

template <class C>
class Ownership {
 public:
  static Object* retain(Object* x) {
    if (is_plain(x)) [[likely]]
      return Objects<C>::retain(x);
    if (!send_override(x, &selectors::kRetain)) default_retain(x);
    return x;
  }

  static void release(Object* x) {
    if (is_plain(x)) [[likely]]
      return Objects<C>::release(x);
    if (!send_override(x, &selectors::kRelease)) default_release(x);
  }

  static void store_strong(Object** variable, Object* x) {
    if (*variable != x) release(std::exchange(*variable, retain(x)));
  }

  // What a root class's methods do.
  static void default_retain(Object* x) { Objects<C>::retain(counted_part(x)); }
  static void default_release(Object* x) { Objects<C>::release(counted_part(x)); }

  static bool is_plain(const Object* x) noexcept {
    return !has_header(x) || (detail::isa_of(x)->layout == Layout::Header && !overrides(x));
  }

  // A class is immortal, whatever methods it has.
  static bool overrides(const Object* x) noexcept {
    return has_header(x) && detail::isa_of(x)->has(detail::kOverridesCounting) &&
           !detail::isa_of(x)->is_metaclass();
  }

  // False if the class leaves that message to the runtime.
  [[gnu::noinline]] static bool send_override(Object* x, Selector selector) {
    if (!overrides(x)) return false;
    const Method method = detail::ClassTable::find_method(detail::isa_of(x), selector, false);
    if (method != nullptr) detail::invoke(method, x, selector);
    return method != nullptr;
  }

  // The object whose header counts `x`, or nil if `x` has no counts and no header.
  static Object* counted_part(Object* x) noexcept {
    return has_layout(x, Layout::Bare) ? nullptr : stand_in(x);
  }

  // What stands for `x` in a weak variable, or as the owner of associations.
  static Object* stand_in(Object* x) noexcept { return has_layout(x, Layout::Carried) ? x - 1 : x; }

  // Turns a stand-in's count, such as a weak load gives, into a reference that release() undoes.
  static Object* adopt_count(Object* x) {
    if (is_plain(x)) [[likely]]
      return x;
    if (has_layout(x, Layout::Carrier)) return x + 1;
    detail::FirstError error;
    error.attempt([x] { retain(x); });
    error.attempt([x] { default_release(x); });
    error.rethrow();
    return x;
  }

 private:
  using Layout = detail::Layout;

  static bool has_layout(const Object* x, Layout layout) noexcept {
    return has_header(x) && detail::isa_of(x)->layout == layout;
  }
};

}  // namespace refrace::rt
