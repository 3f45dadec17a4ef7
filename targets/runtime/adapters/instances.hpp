// The classes of the objects that programs make, and where each kind of object has its payload.
#pragma once

#include <refrace/runtime/runtime.hpp>
#include <string>

#include "declare.hpp"

namespace under_test {

using R = rt::Runtime<Config>;
using rt::Object;
using Word = std::uintptr_t;

inline Object* object(calls::Ref ref) { return static_cast<Object*>(ref); }

inline constexpr unsigned kPayloadTag = 0;  // the class index of a tagged pointer to a Payload

// What the callbacks of this thread's running operation are to do.
inline constinit thread_local calls::Copy next_copy{};
inline constinit thread_local Object* dying = nullptr;
inline constinit thread_local Object* saboteur = nullptr;
inline constinit thread_local calls::Sabotage sabotage{};

inline rt::Class* instance_class = nullptr;
// With no payload, for objects that no program names.
inline rt::Class* bare_class = nullptr;
// Of instance_class and its metaclass, when a program takes them for objects.
alignas(Payload) inline std::byte class_payloads[2][sizeof(Payload)];

// Does not touch `x`.
inline Payload* payload_of(Object* x) {
  if (x == nullptr) return nullptr;
  if (rt::is_tagged(x)) return rt::from_word<Payload>(rt::tagged_payload(x));
  if (x == instance_class) return reinterpret_cast<Payload*>(class_payloads[0]);
  if (x == instance_class->isa) return reinterpret_cast<Payload*>(class_payloads[1]);
  return reinterpret_cast<Payload*>(x + 1);
}

inline Object* make_instance(std::uint64_t token) {
  return R::emplace<Payload>(instance_class, Token{token});
}

inline void destroy_instance(Object* self) {
  const bool sabotages = saboteur == self;
  {
    const Scoped in_destructor(dying, self);
    const Scoped in_script(catches_fatal, false);
    payload_of(self)->~Payload();
  }
  if (!sabotages) return;
  saboteur = nullptr;  // a later object may have this address
  if (sabotage == calls::Sabotage::Throw) throw calls::kThrew;
  R::retain(self);
}

inline Word copy_instance(Object* /*self*/, rt::Selector /*copy*/, Word /*unused*/) {
  if (next_copy.kind == calls::Copy::Throws) throw calls::kThrew;
  return next_copy.kind == calls::Copy::Fresh ? rt::to_word(make_instance(next_copy.token)) : 0;
}

inline constexpr rt::MethodSpec kCopyMethod[] = {{&rt::selectors::kCopy, copy_instance}};

inline constexpr const char* kMethodText = "from a method";

inline Word answer_by_method(Object* /*self*/, rt::Selector selector, Word argument) {
  if (selector == &rt::selectors::kDescription) *rt::from_word<std::string>(argument) = kMethodText;
  return static_cast<Word>(calls::kByMethod);
}

// What lasts for the whole process. Its classes are initialized and their caches filled here, so
// that every execution starts alike.
class Instances {
 public:
  Instances() {
    using namespace rt::selectors;
    static constexpr rt::MethodSpec kTaggedMethods[] = {{&kCopy, copy_instance},
                                                        {&kTypeId, answer_by_method},
                                                        {&kHash, answer_by_method},
                                                        {&kIsEqual, answer_by_method},
                                                        {&kDescription, answer_by_method}};
    install_fatal_handler();
    instance_class = classes_.define({.name = "Instance",
                                      .fields_size = sizeof(Payload),
                                      .destructor = destroy_instance,
                                      .methods = kCopyMethod,
                                      .class_methods = kCopyMethod});
    bare_class = classes_.define_for<int>("Bare");
    classes_.bind_tagged(kPayloadTag,
                         classes_.define({.name = "Tagged", .methods = kTaggedMethods}));
    const auto warm = [](Object* x) {
      for (const rt::Selector selector : {&kCopy, &kTypeId, &kHash, &kIsEqual, &kDescription}) {
        R::lookup(x, selector);
      }
    };
    Object instance{instance_class, {}};
    for (Object* x : {&instance, rt::make_tagged(kPayloadTag, 0)}) warm(x);
    warm(instance_class);
    warm(bare_class);
  }

 private:
  R::ClassRegistry classes_;
};

}  // namespace under_test
