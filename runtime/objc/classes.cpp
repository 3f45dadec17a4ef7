// The C calls on classes and their instances: defining, asking, and associating.
#include <refrace/runtime/objc_arc.h>

#include <algorithm>
#include <bit>
#include <refrace/runtime/associations.hpp>

#include "registry.hpp"

namespace refrace::objc {
namespace {

using Associations = rt::Associations<Variant>;

// Those of the superclass come first.
void construct_ivars(id object, Class cls) {
  const Details* details = Registry::the().details_of(cls);
  if (details == nullptr) return;
  construct_ivars(object, cls->superclass);
  if (details->construct != nullptr) {
    rt::detail::invoke(cast_function<rt::Method>(details->construct), object, nullptr);
  }
}

void require_argument(const void* argument, const char* what_is_missing) {
  if (argument == nullptr) rt::fatal(rt::Cause::NilArgument, what_is_missing);
}

// Returns what the class itself had, or null.
IMP put_method(Class cls, SEL selector, IMP function, const char* types, bool replace) {
  if (selector == nullptr || function == nullptr) {
    rt::fatal(rt::Cause::NilArgument, "a method needs a selector and a function");
  }
  Registry& registry = Registry::the();
  auto& methods = registry.details_to_change(cls).methods;
  selector = registry.interned(selector);
  const auto locked = registry.lock();
  if (const auto found = methods.find(selector->text); found != methods.end()) {
    return replace ? registry.set_function(found->second, function) : found->second.function;
  }
  registry.add_method(cls, {selector, types != nullptr ? types : "", function});
  return nullptr;
}

}  // namespace

extern "C" {

// Only a started registry has told blocks and constant strings their classes.
Class object_getClass(id object) {
  Registry::the();
  return Messages::class_of(object);
}

const char* object_getClassName(id object) { return class_getName(object_getClass(object)); }
BOOL object_isClass(id object) { return class_isMetaClass(object_getClass(object)); }

id class_createInstance(Class cls, size_t extra_bytes) {
  if (cls == nullptr) return nullptr;
  if (cls->is_metaclass() || cls->layout != Layout::Header) {
    fail_for_class(cls->name, "has no instances that can be allocated");
  }
  id object = Objects::alloc(cls, extra_bytes);
  construct_ivars(object, cls);
  return object;
}

id object_dispose(id object) {
  Objects::finish_dealloc(Ownership::counted_part(object));
  return nullptr;
}

id object_getIvar(id object, Ivar ivar) {
  if (!rt::has_header(object) || ivar == nullptr) return nullptr;
  id& variable = at_offset<id>(object, ivar->offset);
  return ivar->holds == objc_ivar::Holds::Weak ? objc_loadWeak(&variable) : variable;
}

void object_setIvar(id object, Ivar ivar, id value) {
  if (!rt::has_header(object) || ivar == nullptr) return;
  id& variable = at_offset<id>(object, ivar->offset);
  if (ivar->holds == objc_ivar::Holds::Strong) {
    objc_storeStrong(&variable, value);
  } else if (ivar->holds == objc_ivar::Holds::Weak) {
    objc_storeWeak(&variable, value);
  } else {
    variable = value;
  }
}

// `_cmd` and `@selector(name)` are favourite keys, and must be one key although they differ.
void objc_setAssociatedObject(id owner, const void* key, id value, objc_AssociationPolicy policy) {
  const auto narrowed = static_cast<std::uint32_t>(std::min<std::uintptr_t>(policy, UINT32_MAX));
  Associations::set_associated(Ownership::stand_in(owner),
                               Registry::the().interned_if_selector(key), value,
                               rt::Policy{narrowed});
}

id objc_getAssociatedObject(id owner, const void* key) {
  return Associations::get_associated(Ownership::stand_in(owner),
                                      Registry::the().interned_if_selector(key));
}

void objc_removeAssociatedObjects(id owner) {
  Associations::remove_all_associated(Ownership::stand_in(owner));
}

Class objc_allocateClassPair(Class superclass, const char* name, size_t extra_bytes) {
  require_argument(name, "a class needs a name");
  if (extra_bytes != 0) fail_for_class(name, "asks for extra bytes, which no class can have");
  // An unregistered class may yet grow, under its subclass's variables.
  if (superclass != nullptr && Registry::the().find(superclass->name) != superclass) return nullptr;
  return Registry::the().define({.name = name, .superclass = superclass});
}

void objc_registerClassPair(Class cls) {
  Registry::the().details_to_change(cls);
  Registry::the().publish(cls->non_meta);
}

BOOL class_addIvar(Class cls, const char* name, size_t size, uint8_t log2_alignment,
                   const char* types) {
  if (cls == nullptr || cls->is_metaclass()) return 0;
  require_argument(name, "an instance variable needs a name");
  Registry& registry = Registry::the();
  auto& ivars = registry.details_to_change(cls).ivars;
  const auto locked = registry.lock();
  if (registry.find(cls->name) != nullptr || size > UINT32_MAX ||
      log2_alignment > std::countr_zero(alignof(rt::Object)) ||
      std::ranges::count(ivars, name, &objc_ivar::name) != 0) {
    return 0;
  }
  const std::size_t alignment = std::size_t{1} << log2_alignment;
  const std::size_t start = (cls->fields_size + alignment - 1) / alignment * alignment;
  ivars.push_back({name, types != nullptr ? types : "",
                   static_cast<std::ptrdiff_t>(sizeof(rt::Object) + start)});
  cls->fields_size = start + size;
  return 1;
}

BOOL class_addMethod(Class cls, SEL selector, IMP function, const char* types) {
  return as_bool(cls != nullptr && put_method(cls, selector, function, types, false) == nullptr);
}

IMP class_replaceMethod(Class cls, SEL selector, IMP function, const char* types) {
  return cls != nullptr ? put_method(cls, selector, function, types, true) : nullptr;
}

BOOL class_addProtocol(Class cls, Protocol* protocol) {
  if (cls == nullptr || class_conformsToProtocol(cls, protocol) != 0) return 0;
  require_argument(protocol, "the protocol is nil");
  auto& protocols = Registry::the().details_to_change(cls).protocols;
  const auto locked = Registry::the().lock();
  protocols.push_back(protocol);
  return 1;
}

BOOL class_addProperty(Class cls, const char* name, const objc_property_attribute_t* attributes,
                       unsigned count) {
  if (cls == nullptr || name == nullptr) return 0;
  std::string text;
  for (const objc_property_attribute_t& each : std::span(attributes, count)) {
    if (each.value != nullptr)
      text.append(text.empty() ? "" : ",").append(each.name).append(each.value);
  }
  auto& properties = Registry::the().details_to_change(cls).properties;
  const auto locked = Registry::the().lock();
  if (std::ranges::count(properties, name, &objc_property::name) != 0) return 0;
  properties.push_back({name, text});
  return 1;
}

Class objc_lookUpClass(const char* name) {
  return name != nullptr ? Registry::the().find(name) : nullptr;
}
Class objc_getClass(const char* name) { return objc_lookUpClass(name); }
Class objc_getMetaClass(const char* name) { return object_getClass(objc_lookUpClass(name)); }

const char* class_getName(Class cls) { return cls != nullptr ? cls->name : "nil"; }
Class class_getSuperclass(Class cls) { return cls != nullptr ? cls->superclass : nullptr; }
BOOL class_isMetaClass(Class cls) { return as_bool(cls != nullptr && cls->is_metaclass()); }
size_t class_getInstanceSize(Class cls) {
  return cls != nullptr ? sizeof(rt::Object) + cls->fields_size : 0;
}

}  // extern "C"
}  // namespace refrace::objc
