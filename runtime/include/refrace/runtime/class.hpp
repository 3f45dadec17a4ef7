// Classes, selectors and methods as data. ClassRegistry makes them and Messages uses them.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include <refrace/runtime/detail/count_word.hpp>
#include <refrace/runtime/detail/visibility.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt {

namespace detail {
// FNV-1a, and then Fibonacci hashing, so that the low bits depend on all the others.
constexpr std::uint64_t hash_of_text(const char* text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (; *text != '\0'; ++text) hash = (hash ^ static_cast<unsigned char>(*text)) * 0x100000001b3;
  return hash * 0x9E3779B97F4A7C15U >> 32;
}
}  // namespace detail

struct SelectorName {
  const char* text;
  // Objective-C passes pointers into a compiled file's own table, whose entries end after this.
  const SelectorName* interned = this;
  // Not of an address, so that a lookup takes the same steps in every run.
  std::uint64_t hash = detail::hash_of_text(text);
};
// Interned, so equal names are equal pointers.
using Selector = const SelectorName*;

// The messages that the runtime itself sends. Every registry interns their names to these.
namespace selectors {
// Consumes self, returns +1.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kInit{"init"};
// Returns +1.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kCopy{"copy"};
// Returns a TypeId.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kTypeId{"_cfTypeID"};
// Returns the hash.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kHash{"hash"};
// Takes an Object*, returns 0 or 1.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kIsEqual{"isEqual:"};
// Takes a std::string* to assign to.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kDescription{"description"};
// Sent before the destructors run.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kDealloc{"dealloc"};
// A class method, sent once to each class before its first use.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kInitialize{"initialize"};
// A class that defines any of these three overrides counting: see ownership.hpp.
REFRACE_PROCESS_WIDE inline constexpr SelectorName kRetain{"retain"};
REFRACE_PROCESS_WIDE inline constexpr SelectorName kRelease{"release"};
REFRACE_PROCESS_WIDE inline constexpr SelectorName kAutorelease{"autorelease"};
}  // namespace selectors

// One signature for all methods, so that calling one never needs a cast between function types.
// Anything larger than a word travels by pointer.
using Method = std::uintptr_t (*)(Object* self, Selector selector, std::uintptr_t argument);

struct MethodSpec {
  Selector selector;
  Method method;
  // It does just what the runtime would without it, so a root class can have `retain` or `dealloc`
  // and keep the fast paths.
  bool is_default = false;
};

using Destructor = void (*)(Object* self);
using ClassCallback = void (*)(Class* receiver);
// May add the missing method. Its answer is ignored: the search is repeated either way.
using Resolver = bool (*)(Class* receiver, Selector selector);
// Names another receiver, at +0, or nil.
using Forwarder = Object* (*)(Object* self, Selector selector);

struct ClassSpec {
  const char* name = "";
  Class* superclass = nullptr;
  // The bytes after the header, inherited ones included. Raised to the superclass's if lower.
  std::size_t fields_size = 0;
  Destructor destructor = nullptr;
  std::span<const MethodSpec> methods = {};
  std::span<const MethodSpec> class_methods = {};
  ClassCallback load = nullptr;
  // These five are inherited when null.
  ClassCallback initialize = nullptr;
  Resolver resolve_instance = nullptr;
  Resolver resolve_class = nullptr;
  Forwarder forward_instance = nullptr;
  Forwarder forward_class = nullptr;
  void* context = nullptr;  // the caller's own, for callbacks to find their state
};

struct CategorySpec {
  std::span<const MethodSpec> methods = {};
  std::span<const MethodSpec> class_methods = {};
  ClassCallback load = nullptr;
};

// The destructor of a class whose fields are one T.
template <class T>
void destroy_fields(Object* self) {
  fields<T>(self).~T();
}

namespace detail {
class ClassTable;
class MethodCache;

// What a class or an ancestor has, for the fast paths to test in one load. No bit is ever cleared.
enum Trait : std::uint8_t { kHasDealloc = 1, kInheritsDestructor = 2, kOverridesCounting = 4 };

// clang lays out some objects itself, with a class and no count word.
enum class Layout : std::uint8_t {
  Header,
  Bare,     // immortal: a constant string, a protocol, or a block that is not on the heap
  Carried,  // the fields of a Carrier, which has its counts: a block on the heap
  Carrier,  // an object of the runtime's own, which stands for another
};
}  // namespace detail

// An immortal object. Everything that is not atomic is fixed once the class is defined.
struct Class : Object {
  constexpr Class() : Object{nullptr, detail::Header::kImmortal} {}
  // A static class outside any registry. Its instances get no message unless it poses as another.
  constexpr explicit Class(detail::Layout instances, Destructor destroy = nullptr)
      : Object{nullptr, detail::Header::kImmortal},
        destructor(destroy),
        initialized(instances == detail::Layout::Carrier),
        layout(instances) {}

  const char* name = "";
  Class* superclass = nullptr;
  Class* non_meta = this;  // for a metaclass, the class that it describes
  std::size_t fields_size = 0;
  Destructor destructor = nullptr;
  Forwarder forwarder = nullptr;
  void* context = nullptr;

  // A native object's header points to a record of its type, which poses as the bridged class and
  // answers some selectors itself (bridge.hpp).
  Class* poses_as = this;
  Method (*native_method)(Selector) = nullptr;

  detail::ClassTable* table = nullptr;
  std::atomic<detail::MethodCache*> cache{nullptr};
  std::atomic<bool> initialized{false};  // this class and all its ancestors
  std::atomic<std::uint8_t> traits{0};
  detail::Layout layout = detail::Layout::Header;

  // Sequentially consistent, like a lookup: pairs with the class table's adding of a method.
  bool has(unsigned any_trait) const noexcept { return (traits.load() & any_trait) != 0; }
  bool is_metaclass() const noexcept { return non_meta != this; }
};

namespace detail {

// Takes any layout, and so an `x` that is less aligned than an Object.
inline Class* isa_of(const Object* x) noexcept { return *reinterpret_cast<Class* const*>(x); }

// A compiled method has a type of its own, which passes words just as Method does.
#ifdef __clang__
[[clang::no_sanitize("function")]]
#endif
inline std::uintptr_t invoke(Method method, Object* self, Selector selector,
                             std::uintptr_t argument = 0) {
  return method(self, selector, argument);
}

void run_initializers(Class* cls);
// The class must have the trait kHasDealloc.
void send_dealloc(Object* x);

inline void ensure_initialized(Class* cls) {
  // Acquire: pairs with the release in ClassTable::initialize(), to see what initialize wrote.
  if (!cls->initialized.load(std::memory_order_acquire)) [[unlikely]]
    run_initializers(cls);
}

}  // namespace detail
}  // namespace refrace::rt
