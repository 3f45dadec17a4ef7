// NSObject, and the classes of protocols and blocks. In C++, so that any compiler can build them.
#include <refrace/runtime/bridge.hpp>

#include "blocks.hpp"
#include "registry.hpp"
#include "strings.hpp"

// Compiled code names these, so that a missing class is a link error.
extern "C" constinit const long __objc_class_name_NSObject = 0;
extern "C" constinit const long __objc_class_name_Protocol = 0;

namespace refrace::objc {
namespace {

id send_for_object(id receiver, SEL selector) {
  return rt::from_word(look_up(receiver, selector)());
}

// An instance may claim another class than its own. A class is an instance of its metaclass.
Class claimed_class(id self) {
  if (object_isClass(self) != 0) return Messages::class_of(self);
  return static_cast<Class>(send_for_object(self, Registry::the().class_selector));
}

BOOL descends_from(Class cls, SEL, Class ancestor) {
  while (cls != nullptr && cls != ancestor) cls = cls->superclass;
  return as_bool(cls != nullptr);
}

BOOL adopts(Class cls, SEL, Protocol* protocol) {
  while (cls != nullptr && class_conformsToProtocol(cls, protocol) == 0) cls = cls->superclass;
  return as_bool(cls != nullptr);
}

template <class... Arguments>
id perform(id self, SEL, SEL selector, Arguments... arguments) {
  const rt::Call call = look_up(self, selector);
  return call_helper(cast_function<id (*)(id, SEL, Arguments...)>(call.method), call.receiver,
                     call.selector, arguments...);
}

id describe_instance(id self, SEL) {
  std::string text;
  if (rt::Bridge<Variant>::is_native(self)) {
    Messages::send(self, &rt::selectors::kDescription, rt::to_word(&text));
  } else {
    rt::detail::describe_by_address(object_getClassName(self), self, rt::to_word(&text));
  }
  return autorelease(new_string(text));
}

// The C++ runtime's `description`, in terms of Objective-C's.
std::uintptr_t describe_for_cxx(id self, SEL, std::uintptr_t out) {
  Pools::run_loop_turn([=] {
    *rt::from_word<std::string>(out) = text_of(send_for_object(self, &Registry::the().description));
  });
  return 0;
}

std::size_t count_owners(id self, SEL) {
  id counted = Ownership::counted_part(self);
  return counted != nullptr ? Objects::retain_count(counted) : SIZE_MAX;
}

id return_self(id self, SEL) { return self; }
void do_nothing(id, SEL) {}
BOOL resolve_nothing(id, SEL, SEL) { return 0; }

Class define_root(Registry& registry) {
  using namespace rt::selectors;
  const auto by_default = Messages::default_method;
  return registry.define_built_in(
      "NSObject", nullptr,
      {
          {"init", "@@:", return_self},
          {"self", "@@:", return_self},
          {"dealloc", "v@:", by_default(&kDealloc)},
          {"retain", "@@:", by_default(&kRetain)},
          {"release", "Vv@:", by_default(&kRelease)},
          {"autorelease", "@@:", by_default(&kAutorelease)},
          {"retainCount", "Q@:", count_owners},
          {"hash", "Q@:", by_default(&kHash)},
          {"isEqual:", "c@:@", by_default(&kIsEqual)},
          {"description", "@@:", describe_instance},
          {"copy", "@@:",
           [](id self, SEL) { return send_for_object(self, Registry::the().copy_with_zone); }},
          {"mutableCopy", "@@:",
           [](id self, SEL) {
             return send_for_object(self, Registry::the().mutable_copy_with_zone);
           }},
          {"class", "#@:", [](id self, SEL) { return Messages::class_of(self); }},
          {"superclass", "#@:", [](id self, SEL) { return claimed_class(self)->superclass; }},
          {"isKindOfClass:", "c@:#",
           [](id self, SEL, Class cls) {
             return descends_from(claimed_class(self), nullptr, cls);
           }},
          {"isMemberOfClass:", "c@:#",
           [](id self, SEL, Class cls) { return as_bool(claimed_class(self) == cls); }},
          {"conformsToProtocol:", "c@:@",
           [](id self, SEL, Protocol* protocol) {
             return adopts(claimed_class(self), nullptr, protocol);
           }},
          {"respondsToSelector:", "c@::",
           [](id self, SEL, SEL asked) {
             return class_respondsToSelector(claimed_class(self), asked);
           }},
          {"methodForSelector:", "^?@::",
           [](id self, SEL, SEL asked) {
             return class_getMethodImplementation(Messages::class_of(self), asked);
           }},
          {"performSelector:", "@@::", perform<>},
          {"performSelector:withObject:", "@@::@", perform<id>},
          {"performSelector:withObject:withObject:", "@@::@@", perform<id, id>},
          {"forwardingTargetForSelector:", "@@::", [](id, SEL, SEL) { return id(); }},
          {"doesNotRecognizeSelector:", "v@::",
           [](id self, SEL, SEL missing) { rt::detail::reject_selector(self, missing, 0); }},
      },
      {
          {"load", "v@:", do_nothing},
          {"initialize", "v@:", do_nothing},
          {"alloc", "@@:",
           [](id self, SEL) { return send_for_object(self, Registry::the().alloc_with_zone); }},
          {"allocWithZone:", "@@:^v",
           [](Class self, SEL, void*) { return class_createInstance(self, 0); }},
          {"new", "@@:",
           [](id self, SEL) {
             return Messages::init(send_for_object(self, Registry::the().alloc));
           }},
          {"copyWithZone:", "@@:^v", return_self},
          {"mutableCopyWithZone:", "@@:^v", return_self},
          {"class", "#@:", return_self},
          {"superclass", "#@:", [](Class self, SEL) { return self->superclass; }},
          {"description",
           "@@:", [](Class self, SEL) { return autorelease(new_string(self->name)); }},
          {"isSubclassOfClass:", "c@:#", descends_from},
          {"conformsToProtocol:", "c@:@", adopts},
          {"instancesRespondToSelector:", "c@::",
           [](Class self, SEL, SEL asked) { return class_respondsToSelector(self, asked); }},
          {"instanceMethodForSelector:", "^?@::",
           [](Class self, SEL, SEL asked) { return class_getMethodImplementation(self, asked); }},
          {"resolveInstanceMethod:", "c@::", resolve_nothing},
          {"resolveClassMethod:", "c@::", resolve_nothing},
      });
}

}  // namespace

void define_root_classes(Registry& registry) {
  Class root = define_root(registry);
  registry.classes().add_method(root, &rt::selectors::kDescription, describe_for_cxx);

  registry.protocol_class = registry.define_built_in(
      "Protocol", root,
      {
          {"isEqual:", "c@:@",
           [](Protocol* self, SEL, id other) {
             return as_bool(Messages::class_of(other) == self->isa &&
                            protocol_isEqual(self, reinterpret_cast<Protocol*>(other)) != 0);
           }},
          {"hash",
           "Q@:", [](Protocol* self, SEL) { return std::hash<std::string_view>()(self->name); }},
      });
  registry.protocol_class->layout = Layout::Bare;
  static constinit Protocol of_root = {nullptr, "NSObject", nullptr, {}};
  registry.add_protocol(&of_root);
  registry.details_of(root)->protocols.push_back(&of_root);

  Class block = registry.define_built_in(
      "NSBlock", root,
      {{"copyWithZone:", "@@:^v", [](id self, SEL, void*) { return objc_retainBlock(self); }}});
  block->layout = Layout::Bare;
  for (Class kind : {&_NSConcreteStackBlock, &_NSConcreteGlobalBlock, &_NSConcreteMallocBlock}) {
    kind->poses_as = block;
  }
}

}  // namespace refrace::objc
