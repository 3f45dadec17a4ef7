// The process's Objective-C classes: a ClassRegistry, their names, and what reflection asks of
// them.
#pragma once

#include <deque>
#include <initializer_list>
#include <map>
#include <mutex>
#include <refrace/runtime/class_registry.hpp>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiled.hpp"
#include "growing_set.hpp"

struct objc_method {
  SEL selector;
  std::string types;
  IMP function;  // under the registry's lock
  Class owner = nullptr;
};

struct objc_ivar {
  enum class Holds : std::uint8_t { Bits, Strong, Weak };

  std::string name;
  std::string types;
  std::ptrdiff_t offset;
  Holds holds = Holds::Bits;
};

struct objc_property {
  std::string name;
  std::string attributes;
};

namespace refrace::objc {

// Of a class or a metaclass, and not inherited. Nothing is removed, so pointers to its parts last.
struct Details {
  compiled::ClassHead head{};
  IMP construct = nullptr;  // for instance variables of C++ types
  // These are under the registry's lock.
  std::map<std::string_view, objc_method> methods;  // by name
  std::deque<objc_ivar> ivars;
  std::deque<objc_property> properties;
  std::vector<Protocol*> protocols;
};

// A method of one of the runtime's own classes.
struct BuiltIn {
  template <class Function>
  BuiltIn(const char* selector, const char* encoding, Function body)
      : name(selector), types(encoding), function(cast_function<IMP>(+body)) {}

  const char* name;
  const char* types;
  IMP function;
};

class Registry {
 public:
  // With the runtime's own classes in it. It is never destroyed, since destructors send messages.
  static Registry& the();

  SEL selector(std::string_view name);
  // The one pointer that stands for every selector of that name. Null for null.
  SEL interned(SEL selector);
  // The same for a selector of a loaded file. Any other pointer stays as it is, and is not read.
  const void* interned_if_selector(const void* pointer) const;
  void add_selectors(std::span<compiled::Selector> of_a_file);

  // Not yet found by its name, which it takes at once. Null if that is taken.
  Class define(rt::ClassSpec spec);
  void publish(Class cls);
  Class find(std::string_view name) const;
  Class define_built_in(const char* name, Class superclass, std::initializer_list<BuiltIn> methods,
                        std::initializer_list<BuiltIn> class_methods = {}, rt::ClassSpec spec = {});

  // Null for nil, and for a class that some other registry made.
  Details* details_of(Class cls) const;
  // The same, but such a class is fatal.
  Details& details_to_change(Class cls) const;

  // In one step. These win over what the class had.
  void add_methods(Class cls, std::span<const objc_method> methods,
                   std::span<const objc_method> class_methods);
  // These two need the lock. The second returns what the method had.
  void add_method(Class cls, objc_method method);
  IMP set_function(objc_method& method, IMP function);

  // Makes it an object, and findable by its name.
  void add_protocol(Protocol* protocol);
  Protocol* find_protocol(std::string_view name);

  // It is never held across a method.
  [[nodiscard]] std::unique_lock<std::mutex> lock() { return std::unique_lock(mutex_); }
  rt::ClassRegistry<Variant>& classes() { return classes_; }

 private:
  Registry();

  static std::size_t hash_of_name(const rt::Class* cls);
  static std::size_t hash_of_address(const compiled::Selector* selector);
  std::vector<rt::MethodSpec> note_methods(Class cls, std::span<const objc_method> methods);

  rt::ClassRegistry<Variant> classes_;
  std::mutex mutex_;
  std::map<std::string_view, Class> names_;  // published or not
  GrowingSet<rt::Class, hash_of_name> published_;
  GrowingSet<const compiled::Selector, hash_of_address> selectors_of_files_;
  std::map<std::string_view, Protocol*> protocols_;
  struct Pair {
    Details cls, meta;
  };
  std::deque<Pair> details_;

 public:
  // Objective-C's `description` returns a string, and so is not the C++ runtime's of that name.
  const rt::SelectorName description{"description"};
  const SEL class_selector = selector("class");
  const SEL alloc = selector("alloc");
  const SEL alloc_with_zone = selector("allocWithZone:");
  const SEL copy_with_zone = selector("copyWithZone:");
  const SEL mutable_copy_with_zone = selector("mutableCopyWithZone:");
  const SEL retain_count = selector("retainCount");
  const SEL utf8_string = selector("UTF8String");
  const SEL resolve_instance_method = selector("resolveInstanceMethod:");
  const SEL resolve_class_method = selector("resolveClassMethod:");
  const SEL forwarding_target = selector("forwardingTargetForSelector:");
  const SEL does_not_recognize = selector("doesNotRecognizeSelector:");

  Class root_class = nullptr;
  Class protocol_class = nullptr;
  Class string_class = nullptr;
  Class constant_string_class = nullptr;
};

// For the constructor, so these must not call Registry::the().
void define_root_classes(Registry& registry);
void define_string_classes(Registry& registry);

// Sends an interned selector if the receiver's class has a method for it, and else gives 0.
std::uintptr_t send_if_defined(id receiver, SEL selector, std::uintptr_t argument = 0);
// Messages::lookup() for any selector. It does not return if nothing answers.
rt::Call look_up(id receiver, SEL selector);
[[noreturn]] void fail_for_class(std::string_view name, const char* reason);

}  // namespace refrace::objc
