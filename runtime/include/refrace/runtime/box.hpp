#pragma once

#include <utility>

namespace refrace::rt {

// The sole owner of a T on the heap. Empty only when default-constructed or moved from.
template <class T>
class Box {
 public:
  Box() = default;
  template <class... Args>
  static Box make(Args&&... args) {
    return Box(new T(std::forward<Args>(args)...));
  }

  Box(Box&& other) noexcept : value_(std::move(other).into_raw()) {}
  // The old value goes last, because it may own `other`.
  Box& operator=(Box&& other) noexcept {
    delete std::exchange(value_, std::move(other).into_raw());
    return *this;
  }
  ~Box() { delete value_; }

  // A new box with a copy of the value.
  Box clone() const { return value_ != nullptr ? make(std::as_const(*value_)) : Box(); }
  void reset() { delete std::exchange(value_, nullptr); }

  // Each into_raw() is undone by exactly one from_raw().
  [[nodiscard]] T* into_raw() && noexcept { return std::exchange(value_, nullptr); }
  static Box from_raw(T* value) noexcept { return Box(value); }

  T* get() const noexcept { return value_; }
  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }
  explicit operator bool() const noexcept { return value_ != nullptr; }

 private:
  explicit Box(T* value) noexcept : value_(value) {}

  T* value_ = nullptr;
};

}  // namespace refrace::rt
