// RAII over the raw calls.
//
// Destructors are noexcept, so that handles can live in containers: an exception from a release
// inside one ends the process. reset() and assignment let it through.
#pragma once

#include <cstddef>
#include <utility>

#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/pools.hpp>
#include <refrace/runtime/slots.hpp>
#include <refrace/runtime/weak_variables.hpp>

namespace refrace::rt {

template <class C>
class Slot;

// Owns nil or one strong reference.
template <class C>
class Strong {
 public:
  Strong() = default;
  // Takes over a +1 reference.
  static Strong adopt(Object* x) noexcept { return Strong(x); }
  static Strong retain(Object* x) { return Strong(Objects<C>::retain(x)); }
  // See Objects::emplace().
  template <class T, class... Args>
  static Strong make(Class* cls, Args&&... args) {
    return Strong(Objects<C>::template emplace<T>(cls, std::forward<Args>(args)...));
  }

  Strong(const Strong& other) : object_(Objects<C>::retain(other.object_)) {}
  Strong(Strong&& other) noexcept : object_(other.detach()) {}
  // The old value goes last, because it may own `other` or this handle.
  Strong& operator=(Strong other) {
    Objects<C>::release(std::exchange(object_, other.detach()));
    return *this;
  }
  ~Strong() { Objects<C>::release(object_); }

  void reset() { Objects<C>::release(detach()); }
  // Gives up the reference, at +1.
  [[nodiscard]] Object* detach() noexcept { return std::exchange(object_, nullptr); }

  Object* get() const noexcept { return object_; }
  template <class T>
  T& as() const noexcept {
    return fields<T>(object_);
  }
  explicit operator bool() const noexcept { return object_ != nullptr; }
  bool operator==(const Strong&) const = default;

  bool is_unique() const noexcept { return Objects<C>::is_unique(object_); }
  std::size_t retain_count() const noexcept { return Objects<C>::retain_count(object_); }

 private:
  friend class Slot<C>;

  explicit Strong(Object* x) noexcept : object_(x) {}

  Object* object_ = nullptr;
};

// A weak variable. Threads may share one: all but construction and destruction may race.
template <class C>
class Weak {
 public:
  Weak() = default;
  explicit Weak(Object* x) { Raw::weak_init(variable_, x); }
  explicit Weak(const Strong<C>& x) : Weak(x.get()) {}
  Weak(const Weak& other) { Raw::weak_copy(variable_, other.variable_); }
  Weak(Weak&& other) noexcept { Raw::weak_move(variable_, other.variable_); }
  Weak& operator=(Weak other) noexcept {
    Raw::weak_move_assign(variable_, other.variable_);
    return *this;
  }
  ~Weak() { Raw::weak_destroy(variable_); }

  // Empty unless the target is LIVE.
  Strong<C> load() const { return Strong<C>::adopt(Raw::weak_load_retained(variable_)); }
  void store(Object* x) { Raw::weak_store(variable_, x); }
  void store(const Strong<C>& x) { store(x.get()); }
  void reset() { store(nullptr); }
  State target_state() const noexcept { return Raw::weak_target_state(variable_); }

 private:
  using Raw = WeakVariables<C>;

  mutable WeakVariable variable_;  // a reader pins it
};

// Keeps an object's memory but not the object, so that using it too late is fatal, not undefined.
template <class C>
class Unowned {
 public:
  Unowned() = default;
  explicit Unowned(Object* x) : object_(Objects<C>::unowned_retain(x)) {}
  explicit Unowned(const Strong<C>& x) : Unowned(x.get()) {}
  Unowned(const Unowned& other) : Unowned(other.object_) {}
  Unowned(Unowned&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Unowned& operator=(Unowned other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Unowned() { Objects<C>::unowned_release(object_); }

  Strong<C> load() const { return Strong<C>::adopt(Objects<C>::unowned_load(object_)); }
  Strong<C> try_load() const { return Strong<C>::adopt(Objects<C>::try_retain(object_)); }
  void reset() { Objects<C>::unowned_release(std::exchange(object_, nullptr)); }
  Object* get() const noexcept { return object_; }

 private:
  Object* object_ = nullptr;
};

// An atomic slot. All but construction and destruction may race.
template <class C>
class Slot {
 public:
  Slot() = default;
  explicit Slot(Strong<C> x) noexcept : variable_{to_word(x.detach())} {}
  Slot(const Slot&) = delete;
  Slot& operator=(const Slot&) = delete;
  ~Slot() { Raw::slot_destroy(variable_); }

  Strong<C> load() const { return Strong<C>::adopt(Raw::slot_load(variable_)); }
  void store(Strong<C> x) { Raw::slot_store(variable_, x.detach()); }
  Strong<C> exchange(Strong<C> x) {
    return Strong<C>::adopt(Raw::slot_exchange(variable_, x.detach()));
  }

  // Success empties `desired`. Failure sets `expected` to the current value, and is never spurious.
  bool compare_exchange(Strong<C>& expected, Strong<C>& desired) {
    Object* current = nullptr;
    if (Raw::slot_compare_exchange(variable_, expected.get(), desired.object_, current))
      return true;
    expected = Strong<C>::adopt(current);
    return false;
  }

 private:
  using Raw = Slots<C>;

  mutable SlotVariable variable_;  // a reader pins it
};

// An autorelease pool that lasts for a scope.
template <class C>
class PoolScope {
 public:
  PoolScope() : token_(Pools<C>::pool_push()) {}
  PoolScope(const PoolScope&) = delete;
  PoolScope& operator=(const PoolScope&) = delete;
  ~PoolScope() { Pools<C>::pool_pop(token_); }

 private:
  PoolToken token_;
};

}  // namespace refrace::rt
