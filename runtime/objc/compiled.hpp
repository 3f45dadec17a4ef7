// What clang emits for -fobjc-runtime=gnustep-1.9 (clang/lib/CodeGen/CGObjCGNU.cpp).
#pragma once

#include <span>

#include "types.hpp"

namespace refrace::objc::compiled {

// A list is a head with a count, and then its items. An empty one may be null.
template <class Head>
auto items_of(Head* list) {
  using Item = typename Head::Item;
  return list != nullptr ? std::span(reinterpret_cast<Item*>(list + 1), list->count)
                         : std::span<Item>();
}

struct MethodList {
  struct Item {
    const char* name;
    const char* types;
    IMP function;
  };
  void* unused;
  std::uint32_t count;
};

struct alignas(void*) DeclarationList {
  struct Item {
    const char* name;
    char* types;
  };
  std::uint32_t count;
};

struct alignas(void*) IvarList {
  struct Item {
    const char* name;
    const char* types;
    std::int32_t offset;  // from the end of the superclass, as far as the compiler saw that
  };
  std::uint32_t count;
};

struct PropertyList {
  struct Item {
    // The name. Or a zero, one byte more, the attributes with their zero, and then the name.
    const char* text;
    std::uint8_t flags[4];
    const char* accessors[4];
  };
  std::uint32_t count;
  void* unused;
};

struct ProtocolList {
  using Item = Protocol*;
  void* unused;
  std::size_t count;
};

// A message to `super` reads the second word of this, or of what objc_get_class() returns.
struct ClassHead {
  void* metaclass;
  const void* superclass;  // its name, until the class is loaded
};

struct ClassData {
  ClassHead head;
  const char* name;
  long version;
  long flags;
  long negated_size;  // of its own instance variables
  IvarList* ivars;
  MethodList* methods;
  void* unused[3];
  ProtocolList* protocols;
  void* collector_type;
  long abi_version;
  std::int32_t** ivar_offsets;  // the variables that compiled code reads
  PropertyList* properties;
  // A bit for each instance variable: those above a set low bit, or else a pointer to a count of
  // 32-bit words, and the words.
  std::uintptr_t strong_ivars;
  std::uintptr_t weak_ivars;
};

struct Category {
  const char* name;
  const char* class_name;
  MethodList* methods;
  MethodList* class_methods;
  ProtocolList* protocols;
};

struct ConstantString {
  Class isa;
  const char* text;
  std::uint32_t size;
};

// Its strings follow, up to a null.
struct StringList {
  const char* class_name;
};

// The start of a SelectorName.
struct Selector {
  const char* text;
  SEL interned;  // its types, until it is loaded
};

// Its classes follow, then its categories, and then a null-ended array of StringLists, or null.
struct Symbols {
  std::size_t selector_count;
  Selector* selectors;
  std::uint16_t class_count;
  std::uint16_t category_count;
};

struct Module {
  long version;
  long size;
  const char* file;
  Symbols* symbols;
};

}  // namespace refrace::objc::compiled

// Each file has its own copy of every protocol that it uses, so they are compared by name.
struct objc_protocol {
  Class isa;  // a version number, until it is loaded
  const char* name;
  refrace::objc::compiled::ProtocolList* inherited;
  // Required and then optional; in each, for instances and then for the class.
  refrace::objc::compiled::DeclarationList* methods[2][2];
};
