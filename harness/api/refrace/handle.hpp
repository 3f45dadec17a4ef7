// A ready `Strong` for a C library: Handle<GObject, g_object_ref, g_object_unref>.
#pragma once

namespace refrace {

template <class T, auto Ref, auto Unref>
class Handle {
 public:
  Handle() = default;
  // Takes over a reference that the caller owns. Null gives an empty handle.
  explicit Handle(T* owned) : pointer_(owned) {}
  static Handle adopt(T* owned) { return Handle(owned); }
  // Takes a reference of its own.
  static Handle retain(T* borrowed) {
    if (borrowed != nullptr) Ref(borrowed);
    return Handle(borrowed);
  }

  Handle(const Handle& other) : Handle(retain(other.pointer_)) {}
  Handle(Handle&& other) noexcept : pointer_(other.release()) {}
  // By value: the source is retained before the old object, which may own it, is released.
  Handle& operator=(Handle other) noexcept {
    T* old = pointer_;
    pointer_ = other.pointer_;
    other.pointer_ = old;
    return *this;
  }
  ~Handle() {
    if (pointer_ != nullptr) Unref(pointer_);
  }

  T* get() const { return pointer_; }
  // Hands the reference to the caller.
  T* release() {
    T* owned = pointer_;
    pointer_ = nullptr;
    return owned;
  }
  auto& operator*() const { return *pointer_; }
  T* operator->() const { return pointer_; }
  explicit operator bool() const { return pointer_ != nullptr; }

 private:
  T* pointer_ = nullptr;
};

}  // namespace refrace
