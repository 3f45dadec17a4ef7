// The C calls that ask about methods, instance variables, properties and protocols.
#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

#include "registry.hpp"

// What stands for a missing method: called, it takes the receiver through forwarding.
#ifdef __x86_64__
extern "C" void objc_msgSend();
constexpr IMP kForwarding = objc_msgSend;
#else
constexpr IMP kForwarding = nullptr;
#endif

namespace refrace::objc {
namespace {

// The first pointer that find(details) gives for the class or an ancestor, under the lock.
template <class Find>
auto find_inherited(Class cls, Find find) -> decltype(find(std::declval<Details&>())) {
  const auto locked = Registry::the().lock();
  for (; Details* details = Registry::the().details_of(cls); cls = cls->superclass) {
    if (auto* found = find(*details)) return found;
  }
  return nullptr;
}

template <class Part>
Part* find_named(Class cls, std::deque<Part> Details::* parts, const char* name) {
  if (name == nullptr) return nullptr;
  return find_inherited(cls, [=](Details& details) {
    const auto found = std::ranges::find(details.*parts, name, &Part::name);
    return found != (details.*parts).end() ? &*found : nullptr;
  });
}

// Of the pointers that point_to() gives for the class's own parts.
template <class Pointer, class Parts, class PointTo>
Pointer* copy_list(Class cls, Parts Details::* parts, unsigned* count, PointTo point_to) {
  const auto locked = Registry::the().lock();
  Details* details = Registry::the().details_of(cls);
  const std::size_t size = details != nullptr ? (details->*parts).size() : 0;
  if (count != nullptr) *count = static_cast<unsigned>(size);
  if (size == 0) return nullptr;
  auto* list = static_cast<Pointer*>(std::calloc(size + 1, sizeof(void*)));
  if (list == nullptr) throw std::bad_alloc();
  std::ranges::transform(details->*parts, list, point_to);
  return list;
}

constexpr auto kAddressOf = [](auto& part) { return &part; };

// With the resolver asked, as for a message.
rt::Method resolved_method(Class cls, SEL selector) {
  if (cls == nullptr || selector == nullptr) return nullptr;
  rt::detail::ensure_initialized(cls->non_meta);
  return rt::detail::ClassTable::find_method(cls, Registry::the().interned(selector), true);
}

// A file's copy may be a placeholder for another's.
Protocol* definition_of(Protocol* protocol) {
  Protocol* known = objc_getProtocol(protocol->name);
  return known != nullptr ? known : protocol;
}

}  // namespace

extern "C" {

BOOL class_respondsToSelector(Class cls, SEL selector) {
  return as_bool(resolved_method(cls, selector) != nullptr);
}

IMP class_getMethodImplementation(Class cls, SEL selector) {
  if (cls == nullptr || selector == nullptr) return nullptr;
  const rt::Method method = resolved_method(cls, selector);
  return method != nullptr ? cast_function<IMP>(method) : kForwarding;
}

Method class_getInstanceMethod(Class cls, SEL given) {
  if (cls == nullptr || given == nullptr) return nullptr;
  const auto find = [name = sel_getName(given)](Details& details) {
    const auto found = details.methods.find(name);
    return found != details.methods.end() ? &found->second : nullptr;
  };
  // A +load that swaps methods must not set off +initialize.
  if (Method method = find_inherited(cls, find)) return method;
  return resolved_method(cls, given) != nullptr ? find_inherited(cls, find) : nullptr;
}

Method class_getClassMethod(Class cls, SEL selector) {
  return cls != nullptr ? class_getInstanceMethod(cls->non_meta->isa, selector) : nullptr;
}

Method* class_copyMethodList(Class cls, unsigned* count) {
  return copy_list<Method>(cls, &Details::methods, count,
                           [](auto& entry) { return &entry.second; });
}

SEL method_getName(Method method) { return method != nullptr ? method->selector : nullptr; }

const char* method_getTypeEncoding(Method method) {
  return method != nullptr ? method->types.c_str() : nullptr;
}

IMP method_getImplementation(Method method) {
  const auto locked = Registry::the().lock();
  return method != nullptr ? method->function : nullptr;
}

IMP method_setImplementation(Method method, IMP function) {
  if (method == nullptr) return nullptr;
  return class_replaceMethod(method->owner, method->selector, function, nullptr);
}

void method_exchangeImplementations(Method a, Method b) {
  if (a == nullptr || b == nullptr) return;
  Registry& registry = Registry::the();
  const auto locked = registry.lock();
  registry.set_function(*b, registry.set_function(*a, b->function));
}

Ivar class_getInstanceVariable(Class cls, const char* name) {
  return find_named(cls, &Details::ivars, name);
}
Ivar* class_copyIvarList(Class cls, unsigned* count) {
  return copy_list<Ivar>(cls, &Details::ivars, count, kAddressOf);
}
const char* ivar_getName(Ivar ivar) { return ivar != nullptr ? ivar->name.c_str() : nullptr; }
const char* ivar_getTypeEncoding(Ivar ivar) {
  return ivar != nullptr ? ivar->types.c_str() : nullptr;
}
ptrdiff_t ivar_getOffset(Ivar ivar) { return ivar != nullptr ? ivar->offset : 0; }

objc_property_t class_getProperty(Class cls, const char* name) {
  return find_named(cls, &Details::properties, name);
}
objc_property_t* class_copyPropertyList(Class cls, unsigned* count) {
  return copy_list<objc_property_t>(cls, &Details::properties, count, kAddressOf);
}
const char* property_getName(objc_property_t property) {
  return property != nullptr ? property->name.c_str() : nullptr;
}
const char* property_getAttributes(objc_property_t property) {
  return property != nullptr ? property->attributes.c_str() : nullptr;
}

char* property_copyAttributeValue(objc_property_t property, const char* name) {
  if (property == nullptr || name == nullptr || std::strlen(name) != 1) return nullptr;
  for (std::string_view rest = property->attributes; !rest.empty();) {
    const std::string_view attribute = rest.substr(0, rest.find(','));
    if (attribute.starts_with(name[0])) return strdup(std::string(attribute.substr(1)).c_str());
    rest.remove_prefix(std::min(attribute.size() + 1, rest.size()));
  }
  return nullptr;
}

Protocol* objc_getProtocol(const char* name) {
  return name != nullptr ? Registry::the().find_protocol(name) : nullptr;
}

const char* protocol_getName(Protocol* protocol) {
  return protocol != nullptr ? protocol->name : "nil";
}

BOOL protocol_isEqual(Protocol* a, Protocol* b) {
  return as_bool(a == b || (a != nullptr && b != nullptr && std::strcmp(a->name, b->name) == 0));
}

BOOL protocol_conformsToProtocol(Protocol* protocol, Protocol* other) {
  if (protocol == nullptr || other == nullptr) return 0;
  if (protocol_isEqual(protocol, other) != 0) return 1;
  return as_bool(std::ranges::any_of(
      compiled::items_of(definition_of(protocol)->inherited),
      [other](Protocol* inherited) { return protocol_conformsToProtocol(inherited, other) != 0; }));
}

objc_method_description protocol_getMethodDescription(Protocol* protocol, SEL selector,
                                                      BOOL required, BOOL of_instances) {
  if (protocol == nullptr || selector == nullptr) return {};
  protocol = definition_of(protocol);
  for (const auto& method :
       compiled::items_of(protocol->methods[required != 0 ? 0 : 1][of_instances != 0 ? 0 : 1])) {
    if (std::strcmp(method.name, sel_getName(selector)) == 0) return {selector, method.types};
  }
  for (Protocol* inherited : compiled::items_of(protocol->inherited)) {
    const auto found = protocol_getMethodDescription(inherited, selector, required, of_instances);
    if (found.name != nullptr) return found;
  }
  return {};
}

Protocol** class_copyProtocolList(Class cls, unsigned* count) {
  return copy_list<Protocol*>(cls, &Details::protocols, count, std::identity());
}

BOOL class_conformsToProtocol(Class cls, Protocol* protocol) {
  std::vector<Protocol*> adopted;
  if (const Details* details = Registry::the().details_of(cls)) {
    const auto locked = Registry::the().lock();
    adopted = details->protocols;
  }
  return as_bool(std::ranges::any_of(adopted, [protocol](Protocol* each) {
    return protocol_conformsToProtocol(each, protocol) != 0;
  }));
}

}  // extern "C"
}  // namespace refrace::objc
