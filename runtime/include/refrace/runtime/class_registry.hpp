#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <string_view>
#include <type_traits>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/detail/class_table.hpp>
#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/pools.hpp>

namespace refrace::rt {

// Owns classes, their categories and selectors. It must outlive every instance of its classes, and
// every variable or association that names one of them. A class and its superclass, and the
// selectors sent to them, come from one registry.
//
// Every member may race the others and any lookup. Each change is one atomic step: a lookup that
// begins after it returns sees it, and one that overlaps it sees the old method or the new.
template <class C>
class ClassRegistry {
  static_assert(std::has_single_bit(C::kMethodCacheEntries));

 public:
  ClassRegistry() : table_(C::kMethodCacheEntries) {}

  // Disposes of the associations that classes and metaclasses own.
  ~ClassRegistry() {
    detail::FirstError error;
    for (bool again = true; again;) {  // a dying value may set more
      again = false;
      for (std::size_t i = 0; Class* cls = table_.class_at(i); ++i) {
        again |= detail::Teardown<C>::remove_associations(cls, error);
      }
    }
    for (unsigned index = 0; index < kTaggedClasses; ++index) {
      // Relaxed: null publishes nothing, and nobody may still be using these classes.
      if (bound_[index]) detail::tagged_classes<C>[index].store(nullptr, std::memory_order_relaxed);
    }
    error.rethrow();
  }

  Selector selector(std::string_view name) { return table_.intern(name); }

  // Makes a class and its metaclass, and runs its `load`. Copies what it needs from `spec`.
  Class* define(const ClassSpec& spec) {
    Class* cls = table_.define(spec);
    run_load(spec.load, cls);
    return cls;
  }

  // A class whose fields are one T, for Objects::emplace().
  template <class T>
  Class* define_for(const char* name) {
    const Destructor destructor = std::is_trivially_destructible_v<T> ? nullptr : destroy_fields<T>;
    return define({.name = name, .fields_size = sizeof(T), .destructor = destructor});
  }

  // The category's methods win over older categories' and the class's own.
  void add_category(Class* cls, const CategorySpec& spec) {
    table_.add_category(cls, spec);
    run_load(spec.load, cls);
  }

  // False if the class or one of its categories defines the selector. For a class method, here and
  // in replace_method(), pass the metaclass.
  bool add_method(Class* cls, Selector selector, Method method) {
    return table_.put_method(cls, {selector, method}, false) == nullptr;
  }

  // Swaps the class's winning definition and returns it, or adds one and returns null.
  Method replace_method(Class* cls, Selector selector, Method method) {
    return table_.put_method(cls, {selector, method}, true);
  }

  // Sets the method of last resort and returns the previous one. Null restores the default, which
  // is fatal.
  Method set_forward_handler(Method handler) noexcept {
    return table_.set_forward_handler(handler);
  }

  // Gives tagged pointers with this index a class, for as long as the registry lives. False if the
  // index is out of range or taken.
  bool bind_tagged(unsigned index, Class* cls) noexcept {
    Class* unbound = nullptr;
    // Release: pairs with the acquire in class_of(). Relaxed on failure: nothing is read.
    if (index >= kTaggedClasses ||
        !detail::tagged_classes<C>[index].compare_exchange_strong(
            unbound, cls, std::memory_order_release, std::memory_order_relaxed)) {
      return false;
    }
    bound_[index] = true;
    return true;
  }

 private:
  static void run_load(ClassCallback load, Class* cls) {
    if (load != nullptr) Pools<C>::run_loop_turn([=] { load(cls); });
  }

  detail::ClassTable table_;
  bool bound_[kTaggedClasses] = {};
};

}  // namespace refrace::rt
