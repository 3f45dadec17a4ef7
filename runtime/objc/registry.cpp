#include "registry.hpp"

#include <utility>

namespace refrace::objc {
namespace {

// With no resolver, so that looking for a hook never asks a hook.
rt::Method defined_method(id receiver, SEL selector) {
  Class cls = Messages::class_of(receiver);
  return cls != nullptr ? rt::detail::ClassTable::find_method(cls, selector, false) : nullptr;
}

template <const SEL Registry::* Hook>
bool resolve(Class cls, SEL selector) {
  send_if_defined(cls, Registry::the().*Hook, rt::to_word(selector));
  return true;
}

id forward(id receiver, SEL selector) {
  return rt::from_word(
      send_if_defined(receiver, Registry::the().forwarding_target, rt::to_word(selector)));
}

// A file that sees only `@protocol P;` has a copy with nothing in it.
bool is_placeholder(const Protocol* protocol) {
  for (const auto& both_sides : protocol->methods) {
    for (compiled::DeclarationList* list : both_sides) {
      if (!compiled::items_of(list).empty()) return false;
    }
  }
  return compiled::items_of(protocol->inherited).empty();
}

}  // namespace

std::uintptr_t send_if_defined(id receiver, SEL selector, std::uintptr_t argument) {
  const rt::Method method = defined_method(receiver, selector);
  return method != nullptr ? rt::detail::invoke(method, receiver, selector, argument) : 0;
}

void fail_for_class(std::string_view name, const char* reason) {
  rt::fatal(rt::Cause::BadClass, std::string(name).append(" ").append(reason).c_str());
}

Registry& Registry::the() {
  static auto* const registry = new Registry;
  return *registry;
}

Registry::Registry() {
  define_root_classes(*this);
  define_string_classes(*this);
}

std::size_t Registry::hash_of_name(const rt::Class* cls) {
  return std::hash<std::string_view>()(cls->name);
}

// A file's selectors are adjacent, and so fill adjacent buckets unless they are scattered.
std::size_t Registry::hash_of_address(const compiled::Selector* selector) {
  return rt::to_word(selector) * 0x9E3779B97F4A7C15U >> 32;
}

SEL Registry::selector(std::string_view name) {
  return name == description.text ? &description : classes_.selector(name);
}

const void* Registry::interned_if_selector(const void* pointer) const {
  const auto* wanted = static_cast<const compiled::Selector*>(pointer);
  const auto* found = selectors_of_files_.find(hash_of_address(wanted),
                                               [wanted](auto* each) { return each == wanted; });
  return found != nullptr ? found->interned : pointer;
}

SEL Registry::interned(SEL given) {
  const auto* start = reinterpret_cast<const compiled::Selector*>(given);
  if (given == nullptr || start->interned == given) return given;
  // A +load may call into a file that has not been loaded yet.
  const void* known = interned_if_selector(given);
  return known != given ? static_cast<SEL>(known) : selector(start->text);
}

void Registry::add_selectors(std::span<compiled::Selector> of_a_file) {
  const auto locked = lock();
  for (compiled::Selector& each : of_a_file) {
    each.interned = selector(each.text);
    selectors_of_files_.add(&each);
  }
}

Class Registry::define(rt::ClassSpec spec) {
  if (spec.superclass != nullptr) details_to_change(spec.superclass);
  const auto locked = lock();
  if (names_.contains(spec.name)) return nullptr;
  Pair& details = details_.emplace_back();
  spec.context = &details;
  spec.resolve_instance = resolve<&Registry::resolve_instance_method>;
  spec.resolve_class = resolve<&Registry::resolve_class_method>;
  spec.forward_instance = spec.forward_class = forward;
  Class cls = classes_.define(spec);
  details.cls.head = {cls->isa, cls->superclass};
  details.meta.head = {cls->isa->isa, cls->isa->superclass};
  names_.emplace(cls->name, cls);
  return cls;
}

void Registry::publish(Class cls) {
  const auto locked = lock();
  if (find(cls->name) == nullptr) published_.add(cls);
}

Class Registry::find(std::string_view name) const {
  return published_.find(std::hash<std::string_view>()(name),
                         [name](Class cls) { return cls->name == name; });
}

Class Registry::define_built_in(const char* name, Class superclass,
                                std::initializer_list<BuiltIn> methods,
                                std::initializer_list<BuiltIn> class_methods, rt::ClassSpec spec) {
  spec.name = name;
  spec.superclass = superclass;
  Class cls = define(spec);
  if (superclass == nullptr) root_class = cls;
  const auto note = [this](Class side, std::initializer_list<BuiltIn> list) {
    std::vector<objc_method> noted;
    for (const BuiltIn& each : list)
      noted.push_back({selector(each.name), each.types, each.function});
    std::vector<rt::MethodSpec> specs = note_methods(side, noted);
    for (rt::MethodSpec& each : specs) each.is_default = true;
    return specs;
  };
  classes_.add_category(
      cls, {.methods = note(cls, methods), .class_methods = note(cls->isa, class_methods)});
  publish(cls);
  return cls;
}

Details* Registry::details_of(Class cls) const {
  if (cls == nullptr || cls->table != root_class->table || cls->context == nullptr) return nullptr;
  auto* pair = static_cast<Pair*>(cls->context);
  return cls->is_metaclass() ? &pair->meta : &pair->cls;
}

Details& Registry::details_to_change(Class cls) const {
  if (cls == nullptr) rt::fatal(rt::Cause::NilArgument, "the class is nil");
  Details* details = details_of(cls);
  if (details == nullptr) fail_for_class(cls->name, "was defined in C++, and is changed there");
  return *details;
}

std::vector<rt::MethodSpec> Registry::note_methods(Class cls,
                                                   std::span<const objc_method> methods) {
  std::vector<rt::MethodSpec> specs;
  for (const objc_method& method : methods) {
    // One that is there keeps its types, which a caller may be reading.
    objc_method& noted =
        details_of(cls)->methods.try_emplace(method.selector->text, method).first->second;
    noted.function = method.function;
    if (noted.owner == nullptr) noted.owner = cls;
    specs.push_back({method.selector, cast_function<rt::Method>(method.function)});
  }
  return specs;
}

void Registry::add_methods(Class cls, std::span<const objc_method> methods,
                           std::span<const objc_method> class_methods) {
  const auto locked = lock();
  classes_.add_category(cls, {.methods = note_methods(cls, methods),
                              .class_methods = note_methods(cls->isa, class_methods)});
}

void Registry::add_method(Class cls, objc_method method) {
  const rt::MethodSpec spec = note_methods(cls, {&method, 1})[0];
  classes_.add_method(cls, spec.selector, spec.method);
}

IMP Registry::set_function(objc_method& method, IMP function) {
  classes_.replace_method(method.owner, method.selector, cast_function<rt::Method>(function));
  return std::exchange(method.function, function);
}

void Registry::add_protocol(Protocol* protocol) {
  if (protocol->isa == protocol_class) return;
  protocol->isa = protocol_class;
  for (Protocol* inherited : compiled::items_of(protocol->inherited)) add_protocol(inherited);
  const auto locked = lock();
  Protocol*& known = protocols_[protocol->name];
  if (known == nullptr || (is_placeholder(known) && !is_placeholder(protocol))) known = protocol;
}

Protocol* Registry::find_protocol(std::string_view name) {
  const auto locked = lock();
  const auto found = protocols_.find(name);
  return found != protocols_.end() ? found->second : nullptr;
}

extern "C" {

SEL sel_registerName(const char* name) {
  return name != nullptr ? Registry::the().selector(name) : nullptr;
}
SEL sel_getUid(const char* name) { return sel_registerName(name); }
const char* sel_getName(SEL selector) {
  return selector != nullptr ? reinterpret_cast<const compiled::Selector*>(selector)->text
                             : "<null selector>";
}
BOOL sel_isEqual(SEL a, SEL b) {
  return as_bool(Registry::the().interned(a) == Registry::the().interned(b));
}

}  // extern "C"
}  // namespace refrace::objc
