// A string has one of three layouts: clang's for @"", clang's for CFSTR(), and ours on the heap.
#include "strings.hpp"

#include <bit>
#include <utility>

#include "registry.hpp"

constinit refrace::rt::Class __CFConstantStringClassReference{refrace::objc::Layout::Bare};
// Compiled code names this, so that a missing class is a link error.
extern "C" constinit const long __objc_class_name_NSString = 0;

namespace refrace::objc {
namespace {

// clang stores text that is not all ASCII as UTF-16.
struct CfConstantString {
  static constexpr std::int32_t kIsUtf16 = 0x10;

  Class isa;
  std::int32_t flags;
  const void* units;
  long length;
};

// All-zero bits are the empty string.
struct HeapString {
  char* text;
  std::size_t size;

  void assign(std::string_view utf8) {
    char* copy = new char[utf8.size() + 1]();
    utf8.copy(copy, utf8.size());
    delete[] std::exchange(text, copy);
    size = utf8.size();
  }
};

std::string utf8_of(std::u16string_view units) {
  std::string text;
  for (std::size_t i = 0; i < units.size(); ++i) {
    char32_t code = units[i];
    // clang wrote them, so a high surrogate has its low one.
    if (code >= 0xD800 && code < 0xDC00)
      code = 0x10000 + ((code - 0xD800) << 10) + units[++i] - 0xDC00;
    const int trailing = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    constexpr unsigned kLeads[] = {0, 0xC0, 0xE0, 0xF0};
    text += static_cast<char>(kLeads[trailing] | code >> 6 * trailing);
    for (int left = trailing; left-- > 0;)
      text += static_cast<char>(0x80 | (code >> 6 * left & 0x3F));
  }
  return text;
}

// It ends with a zero, and lasts as long as the string. None for one that is stored as UTF-16.
std::optional<std::string_view> stored_text(id string) {
  if (rt::detail::isa_of(string) == &__CFConstantStringClassReference) {
    const auto& constant = *reinterpret_cast<const CfConstantString*>(string);
    if ((constant.flags & CfConstantString::kIsUtf16) != 0) return std::nullopt;
    return std::string_view(static_cast<const char*>(constant.units), constant.length);
  }
  if (rt::detail::isa_of(string)->layout == Layout::Bare) {
    const auto& constant = *reinterpret_cast<const compiled::ConstantString*>(string);
    return std::string_view(constant.text, constant.size);
  }
  const auto& own = rt::fields<HeapString>(string);
  return std::string_view(own.text != nullptr ? own.text : "", own.size);
}

std::string own_text(id string) {
  if (const auto text = stored_text(string)) return std::string(*text);
  const auto& constant = *reinterpret_cast<const CfConstantString*>(string);
  return utf8_of(
      {static_cast<const char16_t*>(constant.units), static_cast<std::size_t>(constant.length)});
}

const char* utf8_string(id self, SEL) {
  if (const auto text = stored_text(self)) return text->data();
  return rt::fields<HeapString>(autorelease(new_string(own_text(self)))).text;
}

BOOL is_equal_string(id self, SEL, id other) {
  return as_bool(Messages::is_kind_of(other, Registry::the().string_class) &&
                 text_of(self) == text_of(other));
}

id init_with_utf8(id self, SEL, const char* text) {
  if (text == nullptr) rt::fatal(rt::Cause::NilArgument, "a string needs its text");
  if (rt::detail::isa_of(self)->layout != Layout::Header || !utf16_length(text)) {
    Ownership::release(self);
    return nullptr;
  }
  rt::fields<HeapString>(self).assign(text);
  return self;
}

}  // namespace

id new_string(std::string_view utf8) {
  return Objects::alloc_with(Registry::the().string_class,
                             [utf8](id string) { rt::fields<HeapString>(string).assign(utf8); });
}

std::string text_of(id string) {
  if (string == nullptr) return {};
  // A subclass may keep its text elsewhere, and anything else is refused by the message.
  const rt::Call call = look_up(string, Registry::the().utf8_string);
  if (call.method == cast_function<rt::Method>(utf8_string)) return own_text(call.receiver);
  const char* text = rt::from_word<const char>(call());
  return text != nullptr ? text : "";
}

std::optional<std::size_t> utf16_length(std::string_view utf8) {
  std::size_t length = 0;
  for (std::size_t i = 0; i < utf8.size();) {
    const auto lead = static_cast<unsigned char>(utf8[i++]);
    const int ones = std::countl_one(lead);
    if (ones == 1 || ones > 4) return std::nullopt;
    char32_t code = lead & 0x7F >> ones;
    for (int read = 1; read < ones; ++read, ++i) {
      if (i == utf8.size() || (utf8[i] & 0xC0) != 0x80) return std::nullopt;
      code = code << 6 | (utf8[i] & 0x3F);
    }
    constexpr char32_t kLeast[] = {0, 0, 0x80, 0x800, 0x10000};  // below it, a shorter form exists
    if (code < kLeast[ones] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000))
      return std::nullopt;
    length += ones == 4 ? 2 : 1;
  }
  return length;
}

void define_string_classes(Registry& registry) {
  static constinit Protocol copying = {nullptr, "NSCopying", nullptr, {}};
  Class string = registry.string_class = registry.define_built_in(
      "NSString", registry.root_class,
      {
          {"initWithUTF8String:", "@@:r*", init_with_utf8},
          {"UTF8String", "r*@:", utf8_string},
          {"length", "Q@:", [](id self, SEL) { return utf16_length(text_of(self)).value_or(0); }},
          {"isEqual:", "c@:@", is_equal_string},
          {"isEqualToString:", "c@:@", is_equal_string},
          {"hash", "Q@:", [](id self, SEL) { return std::hash<std::string>()(text_of(self)); }},
          {"_cfTypeID", "Q@:", [](id, SEL) { return kStringTypeId; }},
          {"description", "@@:", [](id self, SEL) { return self; }},
          {"copyWithZone:", "@@:^v", [](id self, SEL, void*) { return Ownership::retain(self); }},
      },
      {
          {"stringWithUTF8String:", "@@:r*",
           [](Class self, SEL, const char* text) {
             id made = rt::from_word(Messages::send(self, Registry::the().alloc));
             const SEL init = sel_registerName("initWithUTF8String:");
             return autorelease(rt::from_word(Messages::send(made, init, rt::to_word(text))));
           }},
      },
      {.fields_size = sizeof(HeapString),
       .destructor = [](id self) { delete[] rt::fields<HeapString>(self).text; }});
  registry.add_protocol(&copying);
  registry.details_of(string)->protocols.push_back(&copying);

  Class constant = registry.constant_string_class =
      registry.define_built_in("NSConstantString", string, {});
  constant->layout = Layout::Bare;
  __CFConstantStringClassReference.poses_as = constant;
}

}  // namespace refrace::objc
