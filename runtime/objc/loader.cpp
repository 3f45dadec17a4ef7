// Takes in the classes and categories of each compiled file, as its initialiser runs.
#include <algorithm>
#include <cstring>

#include "registry.hpp"

namespace refrace::objc {
namespace {

using compiled::items_of;

// Without ARC, and with it. Earlier versions have fixed offsets for their instance variables.
constexpr long kFirstModuleVersion = 9;
constexpr long kLastModuleVersion = 10;
// A category of this class, which does not exist, lists the file's protocols.
constexpr std::string_view kProtocolHolder = "__ObjC_Protocol_Holder_Ugly_Hack";

std::ptrdiff_t round_up(std::ptrdiff_t size, std::ptrdiff_t unit) {
  return (size + unit - 1) / unit * unit;
}

bool has_bit(std::uintptr_t bitmap, std::size_t index) {
  if (bitmap % 2 != 0) return index < 63 && (bitmap >> (index + 1)) % 2 != 0;
  const auto* words = rt::from_word<const std::uint32_t>(bitmap);
  return words != nullptr && index / 32 < words[0] &&
         (words[1 + index / 32] >> index % 32) % 2 != 0;
}

// Where the offsets of a class's own instance variables count from. Its superclass may be larger
// than the compiler saw, and a root class may have left no room for the count word.
std::ptrdiff_t origin_of_ivars(const compiled::ClassData& data, Class superclass) {
  constexpr std::ptrdiff_t kHeader = sizeof(rt::Object);
  if (superclass == nullptr) return kHeader;
  const auto inherited = kHeader + static_cast<std::ptrdiff_t>(superclass->fields_size);
  // An offset is negative where the compiler used the padding at the superclass's end.
  std::ptrdiff_t lowest = 0;
  for (const auto& ivar : items_of(data.ivars))
    lowest = std::min<std::ptrdiff_t>(lowest, ivar.offset);
  // Alignments are not recorded. But the size of a class is a multiple of all of them, so the
  // variables keep theirs if they end on the greatest.
  const std::ptrdiff_t own = -data.negated_size;
  return round_up(inherited - lowest + own, alignof(rt::Object)) - own;
}

void place_ivars(const compiled::ClassData& data, std::ptrdiff_t origin, Details& details) {
  using Holds = objc_ivar::Holds;
  std::size_t index = 0;
  for (auto& ivar : items_of(data.ivars)) {
    const bool is_isa = data.head.superclass == nullptr && ivar.offset == 0 && ivar.types[0] == '#';
    if (!is_isa) ivar.offset += static_cast<std::int32_t>(origin);
    *data.ivar_offsets[index] = ivar.offset;
    const Holds holds = has_bit(data.strong_ivars, index) ? Holds::Strong
                        : has_bit(data.weak_ivars, index) ? Holds::Weak
                                                          : Holds::Bits;
    details.ivars.push_back({ivar.name, ivar.types, ivar.offset, holds});
    ++index;
  }
}

void note_properties(compiled::PropertyList* list, Details& details) {
  for (const auto& property : items_of(list)) {
    const char* attributes = property.text[0] == '\0' ? property.text + 2 : "";
    const char* name = property.text[0] == '\0' ? std::strchr(attributes, '\0') + 1 : property.text;
    details.properties.push_back({name, attributes});
  }
}

IMP function_named(compiled::MethodList* list, std::string_view name) {
  for (const auto& method : items_of(list)) {
    if (method.name == name) return method.function;
  }
  return nullptr;
}

class Loader {
 public:
  struct Load {
    Class cls;
    IMP function;
  };

  // Returns the +load methods that are now due, in their order.
  std::vector<Load> add(const compiled::Symbols& symbols) {
    const std::lock_guard lock(mutex_);
    registry_.add_selectors({symbols.selectors, symbols.selector_count});
    auto* const* next = reinterpret_cast<void* const*>(&symbols + 1);
    for (unsigned i = 0; i < symbols.class_count; ++i) {
      classes_.push_back(static_cast<compiled::ClassData*>(*next++));
    }
    for (unsigned i = 0; i < symbols.category_count; ++i) {
      auto* category = static_cast<compiled::Category*>(*next++);
      for (Protocol* protocol : items_of(category->protocols)) registry_.add_protocol(protocol);
      if (category->class_name != kProtocolHolder) categories_.push_back(category);
    }
    for (auto* list = static_cast<compiled::StringList**>(*next);
         list != nullptr && *list != nullptr; ++list) {
      adopt_strings(**list);
    }
    while (std::erase_if(classes_, [this](auto* data) { return try_define(*data); }) != 0) {
    }
    std::erase_if(categories_, [this](auto* category) { return try_attach(*category); });
    return std::exchange(due_, {});
  }

 private:
  void adopt_strings(compiled::StringList& list) const {
    // The first is what clang writes here when no class was named.
    const std::string_view name = list.class_name;
    if (name != "NXConstantString" && name != "NSConstantString") {
      fail_for_class(name, "cannot be the class of constant strings");
    }
    for (auto** each = reinterpret_cast<compiled::ConstantString**>(&list + 1); *each != nullptr;
         ++each) {
      (*each)->isa = registry_.constant_string_class;
    }
  }

  bool try_define(compiled::ClassData& data) {
    const auto* parent_name = static_cast<const char*>(data.head.superclass);
    Class parent = parent_name != nullptr ? registry_.find(parent_name) : nullptr;
    if (parent_name != nullptr && parent == nullptr) return false;
    const std::ptrdiff_t origin = origin_of_ivars(data, parent);
    const std::size_t size =
        data.ivars != nullptr ? origin - data.negated_size : sizeof(rt::Object);
    Class cls = registry_.define({.name = data.name,
                                  .superclass = parent,
                                  .fields_size = size - sizeof(rt::Object),
                                  .destructor = cast_function<rt::Destructor>(
                                      function_named(data.methods, ".cxx_destruct"))});
    if (cls == nullptr) fail_for_class(data.name, "is defined twice");

    auto& meta = *static_cast<compiled::ClassData*>(data.head.metaclass);
    Details& details = *registry_.details_of(cls);
    place_ivars(data, origin, details);
    details.construct = function_named(data.methods, ".cxx_construct");
    note_properties(data.properties, details);
    note_properties(meta.properties, *registry_.details_of(cls->isa));
    data.head.superclass = cls->superclass;
    meta.head.superclass = cls->isa->superclass;
    attach(cls, {nullptr, data.name, data.methods, meta.methods, data.protocols});
    registry_.publish(cls);
    return true;
  }

  bool try_attach(const compiled::Category& category) {
    Class cls = registry_.find(category.class_name);
    if (cls != nullptr) attach(cls, category);
    return cls != nullptr;
  }

  void attach(Class cls, const compiled::Category& parts) {
    registry_.add_methods(cls, methods_in(parts.methods), methods_in(parts.class_methods));
    for (Protocol* protocol : items_of(parts.protocols)) {
      registry_.add_protocol(protocol);
      const auto locked = registry_.lock();
      registry_.details_of(cls)->protocols.push_back(protocol);
    }
    if (const IMP load = function_named(parts.class_methods, "load")) due_.push_back({cls, load});
  }

  std::vector<objc_method> methods_in(compiled::MethodList* list) const {
    std::vector<objc_method> methods;
    for (const auto& method : items_of(list)) {
      methods.push_back({registry_.selector(method.name), method.types, method.function});
    }
    return methods;
  }

  Registry& registry_ = Registry::the();
  std::mutex mutex_;
  // These wait for a class that is in a later file.
  std::vector<compiled::ClassData*> classes_;
  std::vector<compiled::Category*> categories_;
  std::vector<Load> due_;
};

// The linker has seen the class, so it can only be early. Nil would swallow the message.
Class linked_class(const char* name) {
  Class cls = Registry::the().find(name);
  if (cls == nullptr)
    fail_for_class(name, "is used before its file is loaded; link that one first");
  return cls;
}

}  // namespace

extern "C" {

void __objc_exec_class(const compiled::Module* module) {
  if (module->version < kFirstModuleVersion || module->version > kLastModuleVersion) {
    fail_for_class(module->file, "was not compiled with -fobjc-runtime=gnustep-1.9");
  }
  static auto* const loader = new Loader;
  for (const Loader::Load& load : loader->add(*module->symbols)) {
    Pools::run_loop_turn([&load] {
      rt::detail::invoke(cast_function<rt::Method>(load.function), load.cls,
                         sel_registerName("load"));
    });
  }
}

Class objc_lookup_class(const char* name) { return linked_class(name); }

// A category's message to `super` calls these, and reads only the superclass.
const compiled::ClassHead* objc_get_class(const char* name) {
  return &Registry::the().details_of(linked_class(name))->head;
}
const compiled::ClassHead* objc_get_meta_class(const char* name) {
  return &Registry::the().details_of(linked_class(name)->isa)->head;
}

}  // extern "C"
}  // namespace refrace::objc
