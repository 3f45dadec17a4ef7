#pragma once

#include <cstddef>
#include <new>
#include <utility>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/fatal.hpp>

namespace refrace::rt {

// An immortal object in storage of the caller's, as Swift makes for a constant. It allocates
// nothing, works with every configuration, and is never destroyed, so it may be used during exit.
template <class T>
class StaticObject {
  static_assert(alignof(T) <= alignof(Object));

 public:
  // Initializes the class first. Its fields must fit in a T.
  template <class... Args>
  explicit StaticObject(Class* cls, Args&&... args) : header_{cls, detail::Header::kImmortal} {
    if (cls == nullptr) fatal(Cause::NilArgument, "a static object needs a class");
    if (cls->fields_size > sizeof(T)) fatal(Cause::BadClass, "its fields outgrow a static object");
    detail::ensure_initialized(cls->poses_as);
    ::new (fields_) T(std::forward<Args>(args)...);
  }

  Object* get() noexcept { return &header_; }

 private:
  Object header_;
  alignas(T) std::byte fields_[sizeof(T)];
};

}  // namespace refrace::rt
