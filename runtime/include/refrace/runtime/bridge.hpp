// Types in the manner of Core Foundation, toll-free bridged to objects.
//
// An instance of a registered type is *native*, and every other object is *foreign*. Both sides
// share one pointer and one count. A cf_ function on a foreign object sends a message, and that
// message sent to a native object calls the function.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include <refrace/runtime/class_registry.hpp>
#include <refrace/runtime/handles.hpp>
#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>

namespace refrace::rt {

struct TypeSpec {
  const char* name = "";
  // What class_of() says of instances. Null for a generic class.
  Class* bridged_class = nullptr;
  // The bytes after the header. Raised to the bridged class's if lower.
  std::size_t fields_size = 0;
  void (*init)(Object* self) = nullptr;
  // Runs in place of the bridged class's destructors, and cannot resurrect the object.
  void (*finalize)(Object* self) = nullptr;
  // Called only for two distinct instances of this type.
  bool (*equal)(Object* a, Object* b) = nullptr;
  std::uintptr_t (*hash)(Object* self) = nullptr;
  std::string (*describe)(Object* self) = nullptr;
};

namespace detail {

// What a native object's header points to. It has no superclass, so teardown finds only `finalize`.
struct NativeType : Class {
  NativeType(const TypeSpec& type_spec, Class* shown, Method (*answer)(Selector))
      : spec(type_spec), owned_name(type_spec.name) {
    name = spec.name = owned_name.c_str();
    fields_size = spec.fields_size > shown->fields_size ? spec.fields_size : shown->fields_size;
    destructor = spec.finalize;
    poses_as = shown;
    native_method = answer;
  }

  TypeSpec spec;
  std::string owned_name;
  TypeId id = kInvalidTypeId;
};

}  // namespace detail

template <class C>
class TypeRegistry;

// Null is fatal for all the cf_ functions but cf_describe().
template <class C>
class Bridge {
 public:
  static Object* cf_retain(Object* x) { return Objects<C>::retain(non_null(x)); }
  static void cf_release(Object* x) { Objects<C>::release(non_null(x)); }
  static std::size_t cf_retain_count(Object* x) { return Objects<C>::retain_count(non_null(x)); }

  static TypeId cf_type_id(Object* x) {
    const detail::NativeType* type = native_type(non_null(x));
    return type != nullptr ? type->id : Messages<C>::send(x, &selectors::kTypeId);
  }

  static std::uintptr_t cf_hash(Object* x) {
    const detail::NativeType* type = native_type(non_null(x));
    if (type == nullptr) return Messages<C>::send(x, &selectors::kHash);
    return type->spec.hash != nullptr ? type->spec.hash(x) : to_word(x);
  }

  static bool cf_equal(Object* a, Object* b) {
    const detail::NativeType* type = native_type(non_null(a));
    const detail::NativeType* other = native_type(non_null(b));
    if (a == b) return true;
    if (type == nullptr) return says_equal(a, b);
    if (other == nullptr) return says_equal(b, a);
    return type == other && type->spec.equal != nullptr && type->spec.equal(a, b);
  }

  static std::optional<std::string> cf_describe(Object* x) {
    if (x == nullptr) return std::nullopt;
    std::string text;
    Messages<C>::send(x, &selectors::kDescription, to_word(&text));
    return text;
  }

  static bool is_native(const Object* x) noexcept { return native_type(x) != nullptr; }

  // The casts keep the pointer, and pass nil through.
  // __bridge, in each direction: no ownership moves.
  static Object* bridge(const Strong<C>& x) noexcept { return x.get(); }
  static Strong<C> bridge(Object* x) { return Strong<C>::retain(x); }
  // __bridge_retained: +1, for a later cf_release().
  static Object* bridge_retained(const Strong<C>& x) { return Objects<C>::retain(x.get()); }
  // __bridge_transfer: consumes a +1 from the cf_ side.
  static Strong<C> bridge_transfer(Object* x) noexcept { return Strong<C>::adopt(x); }

 private:
  friend class TypeRegistry<C>;
  using Word = std::uintptr_t;

  static Object* non_null(Object* x) {
    if (x == nullptr) fatal(Cause::NilArgument, "a cf_ function was given null");
    return x;
  }

  // A compiled method's BOOL leaves the rest of the word undefined.
  static bool says_equal(Object* receiver, Object* other) {
    return (Messages<C>::send(receiver, &selectors::kIsEqual, to_word(other)) & UINT8_MAX) != 0;
  }

  static const detail::NativeType* native_type(const Object* x) noexcept {
    if (!has_header(x) || detail::isa_of(x)->native_method == nullptr) return nullptr;
    return static_cast<const detail::NativeType*>(x->isa);
  }

  static Word describe_native(Object* self, Selector /*selector*/, Word out) {
    const TypeSpec& spec = static_cast<const detail::NativeType*>(self->isa)->spec;
    if (spec.describe != nullptr) {
      *from_word<std::string>(out) = spec.describe(self);
    } else {
      detail::describe_by_address(spec.name, self, out);
    }
    return 0;
  }

  static Method native_method(Selector selector) {
    if (selector == &selectors::kTypeId) {
      return [](Object* self, Selector, Word) { return cf_type_id(self); };
    }
    if (selector == &selectors::kHash) {
      return [](Object* self, Selector, Word) { return cf_hash(self); };
    }
    if (selector == &selectors::kIsEqual) {
      return [](Object* self, Selector, Word other) -> Word {
        return cf_equal(self, from_word(other)) ? 1 : 0;
      };
    }
    return selector == &selectors::kDescription ? describe_native : nullptr;
  }
};

// Owns registered types, and must outlive their instances. Its members may race, and take no lock.
template <class C>
class TypeRegistry {
 public:
  // Defines the generic class in `classes`.
  explicit TypeRegistry(ClassRegistry<C>& classes) : generic_(classes.define({.name = "CFType"})) {}
  TypeRegistry(const TypeRegistry&) = delete;
  TypeRegistry& operator=(const TypeRegistry&) = delete;
  ~TypeRegistry() {
    // Relaxed: nothing races destruction. IDs are given in order, so the first gap is the end.
    for (auto& slot : types_) {
      const detail::NativeType* type = slot.load(std::memory_order_relaxed);
      if (type == nullptr) break;
      delete type;
    }
  }

  // IDs run from 2 to the limit. After that, kInvalidTypeId.
  TypeId register_type(const TypeSpec& spec) {
    Class* shown = spec.bridged_class != nullptr ? spec.bridged_class : generic_;
    auto* type = new detail::NativeType(spec, shown, Bridge<C>::native_method);
    for (TypeId id = kFirstId; id <= C::kTypeIdMax; ++id) {
      // Taking an ID and publishing the type are one step, which pairs with the load in find().
      std::atomic<detail::NativeType*>& slot = types_[id - kFirstId];
      detail::NativeType* unused = nullptr;
      type->id = id;
      if (slot.load() == nullptr && slot.compare_exchange_strong(unused, type)) return id;
    }
    delete type;
    return kInvalidTypeId;
  }

  // +1, zeroed and then passed to `init`. Null if the ID is not registered.
  Object* create(TypeId id) {
    detail::NativeType* type = find(id);
    if (type == nullptr) return nullptr;
    return Objects<C>::alloc_with(type, [type](Object* x) {
      if (type->spec.init != nullptr) type->spec.init(x);
    });
  }

  // Null if the ID is not registered.
  const char* name_of(TypeId id) const noexcept {
    const detail::NativeType* type = find(id);
    return type != nullptr ? type->name : nullptr;
  }

  Class* generic_class() const noexcept { return generic_; }

 private:
  static constexpr TypeId kFirstId = kBaseTypeId + 1;
  static_assert(C::kTypeIdMax >= kFirstId);

  detail::NativeType* find(TypeId id) const noexcept {
    if (id < kFirstId || id > C::kTypeIdMax) return nullptr;
    return types_[id - kFirstId].load();  // pairs with register_type()
  }

  Class* generic_;
  std::atomic<detail::NativeType*> types_[C::kTypeIdMax - kFirstId + 1] = {};
};

}  // namespace refrace::rt
