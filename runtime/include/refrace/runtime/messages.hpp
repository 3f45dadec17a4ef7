// Asking an object for its class, and finding and calling its methods.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/detail/class_table.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/ownership.hpp>
#include <refrace/runtime/pools.hpp>

namespace refrace::rt {

using TypeId = std::uintptr_t;
inline constexpr TypeId kInvalidTypeId = 0;
inline constexpr TypeId kBaseTypeId = 1;

// The result of a lookup. Forwarding can make the receiver another object than the one asked.
struct Call {
  Object* receiver;
  Selector selector;
  Method method;

  std::uintptr_t operator()(std::uintptr_t argument = 0) const {
    return detail::invoke(method, receiver, selector, argument);
  }
};

namespace detail {
// A tagged pointer has no room to name a registry, so this table belongs to the configuration.
template <class C>
REFRACE_PROCESS_WIDE constinit inline std::atomic<Class*> tagged_classes[kTaggedClasses] = {};
}  // namespace detail

template <class C>
class Messages {
 public:
  // Null for nil, and for a tagged pointer whose index has no class.
  static Class* class_of(const Object* x) noexcept {
    if (has_header(x)) return detail::isa_of(x)->poses_as;
    if (x == nullptr) return nullptr;
    // Acquire: pairs with the release in ClassRegistry::bind_tagged().
    return detail::tagged_classes<C>[tagged_class_index(x)].load(std::memory_order_acquire);
  }

  static bool is_member_of(const Object* x, const Class* cls) noexcept {
    return cls != nullptr && class_of(x) == cls;
  }

  static bool is_kind_of(const Object* x, const Class* cls) noexcept {
    for (const Class* own = class_of(x); own != nullptr; own = own->superclass) {
      if (own == cls) return true;
    }
    return false;
  }

  // Always returns something to call: for nil, a method that yields zero, and for a selector that
  // nothing answers, the forward handler.
  static Call lookup(Object* x, Selector selector) {
    if (x == nullptr) return {x, selector, detail::return_zero};
    const Method method = find_own(x, selector);
    return method != nullptr ? Call{x, selector, method} : forward(x, selector);
  }

  // Starts at the superclass of `cls`. In a class method, `cls` is the metaclass.
  static Call lookup_super(Object* x, const Class* cls, Selector selector) {
    if (x == nullptr) return {x, selector, detail::return_zero};
    const Method method = find(x, cls->superclass, selector);
    return method != nullptr ? Call{x, selector, method} : forward(x, selector);
  }

  static std::uintptr_t send(Object* x, Selector selector, std::uintptr_t argument = 0) {
    return lookup(x, selector)(argument);
  }

  // Consumes `x` and returns +1.
  static Object* init(Object* x) { return from_word(send(x, &selectors::kInit)); }
  // Objective-C's `new`: +1.
  static Object* new_object(Class* cls) { return init(Objects<C>::alloc(cls)); }
  // +1. There is no default: the class must define `copy`.
  static Object* copy(Object* x) { return from_word(send(x, &selectors::kCopy)); }

  // What every object answers, as if a class above all the roots defined it.
  static Method default_method(Selector selector) noexcept {
    using Word = std::uintptr_t;
    if (selector == &selectors::kInit || selector == &selectors::kHash) {
      return [](Object* self, Selector, Word) { return to_word(self); };
    }
    if (selector == &selectors::kRetain) {
      return [](Object* self, Selector, Word) {
        Ownership<C>::default_retain(self);
        return to_word(self);
      };
    }
    if (selector == &selectors::kRelease) {
      return [](Object* self, Selector, Word) -> Word {
        Ownership<C>::default_release(self);
        return 0;
      };
    }
    if (selector == &selectors::kAutorelease) {
      return [](Object* self, Selector, Word) { return to_word(Pools<C>::autorelease(self)); };
    }
    if (selector == &selectors::kDealloc) {
      return [](Object* self, Selector, Word) -> Word {
        Objects<C>::finish_dealloc(Ownership<C>::counted_part(self));
        return 0;
      };
    }
    if (selector == &selectors::kTypeId) {
      return [](Object*, Selector, Word) { return kBaseTypeId; };
    }
    if (selector == &selectors::kIsEqual) {
      return [](Object* self, Selector, Word other) -> Word { return to_word(self) == other; };
    }
    if (selector == &selectors::kDescription) {
      return [](Object* self, Selector, Word out) -> Word {
        const Class* cls = class_of(self);
        detail::describe_by_address(cls != nullptr ? cls->name : "Tagged", self, out);
        return 0;
      };
    }
    return nullptr;
  }

 private:
  static Method find_own(Object* x, Selector selector) {
    if (has_header(x) && detail::isa_of(x)->native_method != nullptr) [[unlikely]] {
      if (const Method method = detail::isa_of(x)->native_method(selector)) return method;
    }
    return find(x, class_of(x), selector);
  }

  static Method find(Object* x, Class* start, Selector selector) {
    if (Class* own = class_of(x)) detail::ensure_initialized(own->non_meta);
    if (start == nullptr) return default_method(selector);
    if (const Method method = detail::ClassTable::cached_method(start, selector)) return method;
    const Method fallback = default_method(selector);
    const Method method = detail::ClassTable::find_method(start, selector, fallback == nullptr);
    return method != nullptr ? method : fallback;
  }

  static Call forward(Object* x, Selector selector) {
    for (;;) {
      const Class* cls = class_of(x);
      if (cls == nullptr) return {x, selector, detail::reject_selector};
      Object* target = cls->forwarder != nullptr ? cls->forwarder(x, selector) : nullptr;
      if (target == nullptr || target == x) return {x, selector, cls->table->forward_handler()};
      x = target;
      if (const Method method = find_own(x, selector)) return {x, selector, method};
    }
  }
};

}  // namespace refrace::rt
