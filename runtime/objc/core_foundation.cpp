// Core Foundation's C names, over Bridge and NSString.
#include <CoreFoundation/CoreFoundation.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <refrace/runtime/c_types.hpp>

#include "registry.hpp"
#include "strings.hpp"

struct __CFAllocator {
  Class isa;
};

template <class Variant>
refrace::rt::TypeRegistry<Variant>& refrace::rt::c_types() {
  static auto* const types = new TypeRegistry<Variant>(objc::Registry::the().classes());
  return *types;
}
template refrace::rt::TypeRegistry<refrace::objc::Variant>& refrace::rt::c_types();

namespace refrace::objc {
namespace {

using Bridge = rt::Bridge<Variant>;

constinit rt::Class allocator_class{Layout::Bare};
constinit const __CFAllocator the_allocator{&allocator_class};

// A C program may have loaded no Objective-C, and its constants still need their classes.
id object_or_nil(CFTypeRef reference) {
  [[maybe_unused]] static const Class kPosed = allocator_class.poses_as =
      Registry::the().root_class;
  return static_cast<id>(const_cast<void*>(reference));
}

id object_of(CFTypeRef reference) {
  if (reference == nullptr) rt::fatal(rt::Cause::NilArgument, "a CF function was given null");
  return object_or_nil(reference);
}

CFStringRef new_cf_string(std::string_view text) {
  return reinterpret_cast<CFStringRef>(new_string(text));
}

bool fits(std::string_view text, CFStringEncoding encoding) {
  if (encoding == kCFStringEncodingUTF8) return utf16_length(text).has_value();
  return encoding == kCFStringEncodingASCII &&
         std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; });
}

}  // namespace

extern "C" {

extern constinit const CFAllocatorRef kCFAllocatorDefault = nullptr;
extern constinit const CFAllocatorRef kCFAllocatorSystemDefault = &the_allocator;

CFTypeRef CFRetain(CFTypeRef object) { return Ownership::retain(object_of(object)); }
void CFRelease(CFTypeRef object) { Ownership::release(object_of(object)); }

CFIndex CFGetRetainCount(CFTypeRef reference) {
  id object = object_of(reference);
  const bool answers = Registry::the().details_of(Messages::class_of(object)) != nullptr &&
                       Messages::is_kind_of(object, Registry::the().root_class);
  const std::size_t count = answers ? Messages::send(object, Registry::the().retain_count)
                                    : Objects::retain_count(object);
  return static_cast<CFIndex>(std::min<std::size_t>(count, LONG_MAX));
}

Boolean CFEqual(CFTypeRef a, CFTypeRef b) {
  return Bridge::cf_equal(object_of(a), object_of(b)) ? 1 : 0;
}
CFHashCode CFHash(CFTypeRef object) { return Bridge::cf_hash(object_of(object)); }
CFTypeID CFGetTypeID(CFTypeRef object) { return Bridge::cf_type_id(object_of(object)); }

CFAllocatorRef CFGetAllocator(CFTypeRef object) {
  object_of(object);
  return kCFAllocatorSystemDefault;
}

CFStringRef CFCopyDescription(CFTypeRef object) {
  const auto text = Bridge::cf_describe(object_or_nil(object));
  return text ? new_cf_string(*text) : nullptr;
}

CFStringRef CFCopyTypeIDDescription(CFTypeID type) {
  const char* name = type == rt::kBaseTypeId ? "CFType"
                     : type == kStringTypeId ? "CFString"
                                             : rt::c_types<Variant>().name_of(type);
  return name != nullptr ? new_cf_string(name) : nullptr;
}

void CFShow(CFTypeRef object) {
  const std::string line = Bridge::cf_describe(object_or_nil(object)).value_or("(null)") + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

CFTypeID CFStringGetTypeID() { return kStringTypeId; }

// Every allocator that a caller can name is the one that there is.
CFStringRef CFStringCreateWithCString(CFAllocatorRef, const char* text, CFStringEncoding encoding) {
  if (text == nullptr) rt::fatal(rt::Cause::NilArgument, "a string needs its text");
  return fits(text, encoding) ? new_cf_string(text) : nullptr;
}

CFIndex CFStringGetLength(CFStringRef string) {
  return static_cast<CFIndex>(utf16_length(text_of(object_of(string))).value_or(0));
}

Boolean CFStringGetCString(CFStringRef string, char* buffer, CFIndex size,
                           CFStringEncoding encoding) {
  const std::string text = text_of(object_of(string));
  if (!fits(text, encoding) || size <= static_cast<CFIndex>(text.size())) return 0;
  buffer[text.copy(buffer, text.size())] = '\0';
  return 1;
}

}  // extern "C"
}  // namespace refrace::objc
