// Shared ownership of a plain C++ value, as in Rust: Rc for one thread, Arc for many, a Weak for
// each, and an atomic slot for Arc. These are independent of the object runtime.
//
// Copying a handle is Rust's clone, and destroying it is drop. Unlike Rust's, a handle can be
// empty. Nothing may race a move or a mutation of the same handle.
#pragma once

#include <cstddef>
#include <optional>
#include <utility>

#include <refrace/runtime/config.hpp>
#include <refrace/runtime/detail/shared_block.hpp>
#include <refrace/runtime/detail/shared_counts.hpp>
#include <refrace/runtime/detail/shared_unsized.hpp>
#include <refrace/runtime/detail/slot_steps.hpp>

namespace refrace::rt {

template <class T, class C>
class ArcSlot;

template <class T, class Counts>
class Shared {
 public:
  using Weak = SharedWeak<T, Counts>;

  Shared() = default;

  template <class... Args>
  static Shared make(Args&&... args) {
    Weak room(new Block(1));  // frees the block if the constructor throws
    ::new (room.block_->storage) T(std::forward<Args>(args)...);
    return Shared(room.detach());
  }

  // The value is build(weak), where `weak` names the block but cannot upgrade until this returns.
  template <class Build>
  static Shared new_cyclic(Build&& build) {
    Weak room(new Block(0));
    ::new (room.block_->storage) T(std::forward<Build>(build)(std::as_const(room)));
    room.block_->counts.set_strong(1);
    return Shared(room.detach());
  }

  Shared(const Shared& other) : block_(other.block_) {
    detail::checked(Block::retain(to_word(block_)));
  }
  Shared(Shared&& other) noexcept : block_(other.detach()) {}
  // The old value goes last, because it may own `other` or this handle.
  Shared& operator=(Shared other) {
    Block::release(to_word(std::exchange(block_, other.detach())));
    return *this;
  }
  ~Shared() { Block::release(to_word(block_)); }

  void reset() { Block::release(to_word(detach())); }

  // Shared access. To write, use get_mut() or make_mut(), or give T its own synchronization.
  const T* get() const noexcept { return block_ != nullptr ? &block_->value() : nullptr; }
  const T& operator*() const noexcept { return block_->value(); }
  const T* operator->() const noexcept { return &block_->value(); }
  explicit operator bool() const noexcept { return block_ != nullptr; }
  bool ptr_eq(const Shared& other) const noexcept { return block_ == other.block_; }

  std::size_t strong_count() const noexcept {
    return block_ != nullptr ? block_->counts.strong_count() : 0;
  }
  std::size_t weak_count() const noexcept {
    return block_ != nullptr ? block_->counts.weak_count() : 0;
  }

  Weak downgrade() const {
    if (block_ != nullptr) detail::checked(block_->counts.downgrade());
    return Weak(block_);
  }

  // Null unless this is the only handle, strong or weak.
  T* get_mut() noexcept {
    return block_ != nullptr && block_->counts.is_unique() ? &block_->value() : nullptr;
  }

  // Makes this the only handle. With other owners, it copies the value to a new block. With only
  // Weaks, it moves the value and leaves them dead. If that throws, the handle keeps its block.
  // The handle must not be empty.
  T& make_mut() {
    switch (block_->counts.begin_mutation()) {
      case detail::Sharing::Strong:
        *this = make(std::as_const(block_->value()));
        break;
      case detail::Sharing::WeakOnly:
        move_to_new_block();
        break;
      case detail::Sharing::None:
        break;
    }
    return block_->value();
  }

  // The sole owner gets the value and becomes empty. Any other keeps its handle and gets nothing.
  std::optional<T> try_unwrap() {
    if (block_ == nullptr || !block_->counts.release_if_sole()) return std::nullopt;
    return take_value(detach());
  }

  // Drops the handle. Of all the owners that do this, exactly the last gets the value.
  std::optional<T> into_inner() && {
    Block* block = detach();
    if (block == nullptr || !block->counts.release()) return std::nullopt;
    return take_value(block);
  }

  // The value's address, or null. Each into_raw() is undone by exactly one from_raw().
  [[nodiscard]] const T* into_raw() && noexcept {
    return block_ != nullptr ? &detach()->value() : nullptr;
  }
  static Shared from_raw(const T* value) noexcept {
    return Shared(value != nullptr ? Block::around(value) : nullptr);
  }

 private:
  friend Weak;
  template <class, class>
  friend class ArcSlot;
  using Block = detail::SharedBlock<T, Counts>;

  explicit Shared(Block* block) noexcept : block_(block) {}
  Block* detach() noexcept { return std::exchange(block_, nullptr); }

  static std::optional<T> take_value(Block* block) {
    std::optional<T> taken;
    block->retire([&taken](T& value) { taken.emplace(std::move(value)); });
    return taken;
  }

  void move_to_new_block() {
    Block* old = block_;
    detail::FirstError error;
    error.attempt([&] { block_ = make(std::move_if_noexcept(old->value())).detach(); });
    if (error.any()) old->counts.set_strong(1);
    error.rethrow();
    old->retire([](T&) {});
  }

  Block* block_ = nullptr;
};

// Keeps the block but not the value. A default-constructed one has no block and never upgrades.
template <class T, class Counts>
class SharedWeak {
 public:
  SharedWeak() = default;
  SharedWeak(const SharedWeak& other) : block_(other.block_) {
    if (block_ != nullptr) detail::checked(block_->counts.retain_weak());
  }
  SharedWeak(SharedWeak&& other) noexcept : block_(other.detach()) {}
  SharedWeak& operator=(SharedWeak other) noexcept {
    std::swap(block_, other.block_);
    return *this;
  }
  ~SharedWeak() { reset(); }

  void reset() noexcept {
    if (block_ != nullptr) detach()->release_weak();
  }

  Shared<T, Counts> upgrade() const {
    const bool live =
        block_ != nullptr && detail::checked(block_->counts.upgrade()) == detail::Outcome::Done;
    return Shared<T, Counts>(live ? block_ : nullptr);
  }

  bool ptr_eq(const SharedWeak& other) const noexcept { return block_ == other.block_; }
  std::size_t strong_count() const noexcept {
    return block_ != nullptr ? block_->counts.strong_count() : 0;
  }
  // 0 once the value is gone. May be off by one in a race.
  std::size_t weak_count() const noexcept {
    return block_ != nullptr ? block_->counts.weak_count() : 0;
  }

  // Where the value is or was, or null. Each into_raw() is undone by exactly one from_raw().
  [[nodiscard]] const T* into_raw() && noexcept {
    return block_ != nullptr ? detach()->address() : nullptr;
  }
  static SharedWeak from_raw(const T* value) noexcept {
    return SharedWeak(value != nullptr ? Block::around(value) : nullptr);
  }

 private:
  friend Shared<T, Counts>;
  using Block = detail::SharedBlock<T, Counts>;

  explicit SharedWeak(Block* block) noexcept : block_(block) {}
  Block* detach() noexcept { return std::exchange(block_, nullptr); }

  Block* block_ = nullptr;
};

template <class T, class C = LockFree>
using Rc = Shared<T, detail::RcCounts<C>>;
template <class T, class C = LockFree>
using RcWeak = SharedWeak<T, detail::RcCounts<C>>;
template <class T, class C = LockFree>
using Arc = Shared<T, detail::ArcCounts<C>>;
template <class T, class C = LockFree>
using ArcWeak = SharedWeak<T, detail::ArcCounts<C>>;

// A shared variable that owns nothing or one Arc. Its operations are sequentially consistent, and
// all but construction and destruction may race.
template <class T, class C = LockFree>
class ArcSlot {
  static_assert(!detail::Unsized<T>, "a slot is one word, and such a handle is wider");

 public:
  using Value = Arc<T, C>;

  ArcSlot() = default;
  explicit ArcSlot(Value x) noexcept : word_(to_word(x.detach())) {}
  ArcSlot(const ArcSlot&) = delete;
  ArcSlot& operator=(const ArcSlot&) = delete;
  ~ArcSlot() { Steps::destroy(word_); }

  Value load() const { return Value(from_word<Block>(Steps::load(word_))); }
  void store(Value x) { exchange(std::move(x)).reset(); }
  Value exchange(Value x) {
    return Value(from_word<Block>(Steps::exchange(word_, to_word(x.detach()))));
  }

  // Success empties `desired`. Failure sets `expected` to the current value, and is never spurious.
  bool compare_exchange(Value& expected, Value& desired) {
    Block* current = nullptr;
    if (Steps::compare_exchange(word_, expected.block_, desired.block_, current)) return true;
    expected = Value(current);
    return false;
  }

 private:
  using Block = detail::SharedBlock<T, detail::ArcCounts<C>>;
  using Steps = detail::SlotSteps<C, Block>;

  mutable detail::CellWord word_{0};  // a reader pins it
};

}  // namespace refrace::rt
