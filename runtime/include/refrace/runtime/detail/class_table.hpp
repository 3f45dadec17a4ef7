// The part of classes that no variant or limit changes: definitions, method search and initialize.
#pragma once

#include <cstddef>
#include <string_view>

#include <refrace/runtime/class.hpp>

namespace refrace::rt::detail {

// Owns a set of classes and selectors. One mutex covers every change and every search that the
// cache cannot answer; it is never held across a callback.
class ClassTable {
 public:
  explicit ClassTable(std::size_t cache_entries);
  ClassTable(const ClassTable&) = delete;
  ClassTable& operator=(const ClassTable&) = delete;
  ~ClassTable();

  Selector intern(std::string_view name);
  Class* define(const ClassSpec& spec);
  // In order of definition, each class followed by its metaclass. Null past the end.
  Class* class_at(std::size_t index) const;

  void add_category(Class* cls, const CategorySpec& spec);
  // Returns the class's winning definition, after replacing it if `replace`. If there is none, adds
  // one and returns null.
  Method put_method(Class* cls, MethodSpec spec, bool replace);

  // Null unless an earlier lookup has found a method.
  static Method cached_method(const Class* cls, Selector selector) noexcept;
  // Null if neither `cls` nor an ancestor defines `selector`.
  static Method find_method(Class* cls, Selector selector, bool ask_resolver);
  void initialize(Class* cls);

  Method forward_handler() const noexcept;
  Method set_forward_handler(Method handler) noexcept;

 private:
  struct Contents;

  Method search(Class* cls, Selector selector, bool remember_miss);

  Contents* contents_;
};

// What lookups return when there is no method to return.
std::uintptr_t return_zero(Object* self, Selector selector, std::uintptr_t argument);
[[noreturn]] std::uintptr_t reject_selector(Object* self, Selector selector,
                                            std::uintptr_t argument);

// Assigns "<name 0xaddress>" to the std::string at `out`.
void describe_by_address(const char* name, const Object* x, std::uintptr_t out);

}  // namespace refrace::rt::detail
