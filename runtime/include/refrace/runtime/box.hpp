#pragma once

#include <cstddef>
#include <iterator>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/slice_block.hpp>
#include <refrace/runtime/unsized.hpp>

namespace refrace::rt {

// The sole owner of a T on the heap. Empty only when default-constructed or moved from. A T with
// no data takes no memory, and all of them have one address.
template <class T>
class Box {
 public:
  Box() = default;
  template <class... Args>
  static Box make(Args&&... args) {
    if constexpr (std::is_empty_v<T>) {
      alignas(T) static std::byte nowhere[sizeof(T)];
      return Box(::new (nowhere) T(std::forward<Args>(args)...));
    } else {
      return Box(new T(std::forward<Args>(args)...));
    }
  }

  Box(Box&& other) noexcept : value_(std::move(other).into_raw()) {}
  // The old value goes last, because it may own `other`.
  Box& operator=(Box&& other) noexcept {
    drop(std::exchange(value_, std::move(other).into_raw()));
    return *this;
  }
  ~Box() { drop(value_); }

  // A new box with a copy of the value.
  Box clone() const { return value_ != nullptr ? make(std::as_const(*value_)) : Box(); }
  void reset() { drop(std::exchange(value_, nullptr)); }

  // Each into_raw() is undone by exactly one from_raw().
  [[nodiscard]] T* into_raw() && noexcept { return std::exchange(value_, nullptr); }
  static Box from_raw(T* value) noexcept { return Box(value); }

  T* get() const noexcept { return value_; }
  T& operator*() const noexcept { return *value_; }
  T* operator->() const noexcept { return value_; }
  explicit operator bool() const noexcept { return value_ != nullptr; }

 private:
  explicit Box(T* value) noexcept : value_(value) {}

  static void drop(T* value) {
    if constexpr (!std::is_empty_v<T>) {
      delete value;
    } else if (value != nullptr) {
      value->~T();
    }
  }

  T* value_ = nullptr;
};

// Made from a Box of a derived type, whose value it destroys as that type.
template <class Base>
class Box<Dyn<Base>> {
 public:
  struct Raw {
    Base* value = nullptr;
    void* whole = nullptr;
    void (*drop)(void* whole) = nullptr;
  };

  Box() = default;
  template <detail::Widens<Dyn<Base>> Derived>
  Box(Box<Derived>&& other) noexcept {
    const auto raw = std::move(other).into_raw();
    if constexpr (detail::Unsized<Derived>) {
      raw_ = {raw.value, raw.whole, raw.drop};
    } else {
      raw_ = {raw, const_cast<std::remove_cv_t<Derived>*>(raw),
              [](void* whole) { Box<Derived>::from_raw(static_cast<Derived*>(whole)).reset(); }};
    }
  }

  Box(Box&& other) noexcept : raw_(std::move(other).into_raw()) {}
  Box& operator=(Box&& other) noexcept {
    drop(std::exchange(raw_, std::move(other).into_raw()));
    return *this;
  }
  ~Box() { drop(raw_); }

  void reset() { drop(std::exchange(raw_, {})); }

  [[nodiscard]] Raw into_raw() && noexcept { return std::exchange(raw_, {}); }
  static Box from_raw(Raw raw) noexcept { return Box(raw); }

  Base* get() const noexcept { return raw_.value; }
  Base& operator*() const noexcept { return *raw_.value; }
  Base* operator->() const noexcept { return raw_.value; }
  explicit operator bool() const noexcept { return raw_.value != nullptr; }

 private:
  explicit Box(Raw raw) noexcept : raw_(raw) {}
  static void drop(Raw raw) {
    if (raw.value != nullptr) raw.drop(raw.whole);
  }

  Raw raw_;
};

// With no elements it has no memory, and is the same as a default-constructed one.
template <class T>
class Box<T[]> {
 public:
  Box() = default;
  // Element i is make_element(i).
  template <class Make>
  static Box from_fn(std::size_t size, Make make_element) {
    return size != 0 ? Box({Block::elements(Block::create(size, make_element)), size}) : Box();
  }
  template <class Range>
  static Box from(Range&& range) {
    auto next = std::begin(range);
    return from_fn(std::size(range), [&](std::size_t) -> T { return *next++; });
  }

  Box(Box&& other) noexcept : slice_(std::move(other).into_raw()) {}
  Box& operator=(Box&& other) noexcept {
    drop(std::exchange(slice_, std::move(other).into_raw()));
    return *this;
  }
  ~Box() { drop(slice_); }

  Box clone() const { return from(std::span<const T>(slice_)); }
  void reset() { drop(std::exchange(slice_, {})); }

  [[nodiscard]] std::span<T> into_raw() && noexcept { return std::exchange(slice_, {}); }
  static Box from_raw(std::span<T> slice) noexcept { return Box(slice); }

  std::span<T> operator*() const noexcept { return slice_; }
  T& operator[](std::size_t index) const noexcept { return slice_[index]; }
  std::size_t size() const noexcept { return slice_.size(); }

 private:
  using Block = detail::SliceBlock<T, 0>;

  explicit Box(std::span<T> slice) noexcept : slice_(slice) {}
  static void drop(std::span<T> slice) {
    if (slice.empty()) return;
    detail::FirstError error;
    error.attempt([slice] { Block::destroy(slice.data(), slice.size()); });
    Block::free(slice.data());
    error.rethrow();
  }

  std::span<T> slice_;
};

}  // namespace refrace::rt
