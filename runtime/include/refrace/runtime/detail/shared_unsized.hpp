// Rc, Arc and their Weaks of the types in unsized.hpp. arc.hpp includes this, and says what each
// member does. What moves a value by its type, and ArcSlot, are only for sized types.
#pragma once

#include <cstddef>
#include <iterator>
#include <new>
#include <span>
#include <type_traits>
#include <utility>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/shared_block.hpp>
#include <refrace/runtime/detail/slice_block.hpp>
#include <refrace/runtime/unsized.hpp>

namespace refrace::rt {

template <class T, class Counts>
class Shared;
template <class T, class Counts>
class SharedWeak;

namespace detail {

// How to end a block whose type is forgotten. The counts are the first thing in every block.
template <class Counts>
struct Disposal {
  void (*destroy_value)(Counts* block, std::size_t size);
  void (*free_block)(Counts* block) noexcept;
};

template <class T, class Counts>
inline constexpr Disposal<Counts> kDisposalOfValue = {
    [](Counts* block, std::size_t) {
      reinterpret_cast<SharedBlock<T, Counts>*>(block)->value().~T();
    },
    [](Counts* block) noexcept { delete reinterpret_cast<SharedBlock<T, Counts>*>(block); }};

template <class T, class Counts>
inline constexpr Disposal<Counts> kDisposalOfSlice = {
    [](Counts* block, std::size_t size) { SliceBlock<T, sizeof(Counts)>::destroy(block, size); },
    [](Counts* block) noexcept { SliceBlock<T, sizeof(Counts)>::free(block); }};

// The whole of a handle, and what into_raw() gives.
template <class Element, class Counts>
struct WidePointer {
  Counts* counts = nullptr;
  Element* value = nullptr;
  std::size_t size = 0;
  const Disposal<Counts>* disposal = nullptr;

  void release_weak() const noexcept {
    if (counts != nullptr && counts->release_weak()) disposal->free_block(counts);
  }

  void release() const {
    if (counts == nullptr || !counts->release()) return;
    FirstError error;
    error.attempt([this] { disposal->destroy_value(counts, size); });
    release_weak();
    error.rethrow();
  }
};

}  // namespace detail

template <detail::Unsized T, class Counts>
class Shared<T, Counts> {
  using Element = typename detail::ElementOf<T>::type;
  static constexpr bool kIsSlice = std::is_array_v<T>;

 public:
  using Weak = SharedWeak<T, Counts>;
  using Raw = detail::WidePointer<Element, Counts>;

  Shared() = default;

  // Shares the block, and its counts, with the handles of the derived type.
  template <detail::Widens<T> Derived>
  Shared(Shared<Derived, Counts> other) noexcept {
    const auto raw = std::move(other).into_raw();
    if constexpr (detail::Unsized<Derived>) {
      raw_ = {raw.counts, raw.value, raw.size, raw.disposal};
    } else if (raw != nullptr) {
      auto* block = detail::SharedBlock<Derived, Counts>::around(raw);
      raw_ = {&block->counts, &block->value(), 1, &detail::kDisposalOfValue<Derived, Counts>};
    }
  }

  // One allocation, in which element i is make_element(i).
  template <class Make>
    requires kIsSlice
  static Shared from_fn(std::size_t size, Make make_element) {
    using Block = detail::SliceBlock<Element, sizeof(Counts)>;
    void* block = Block::create(size, make_element);
    return Shared(Raw{::new (block) Counts(1), Block::elements(block), size,
                      &detail::kDisposalOfSlice<Element, Counts>});
  }
  template <class Range>
    requires kIsSlice
  static Shared from(Range&& range) {
    auto next = std::begin(range);
    return from_fn(std::size(range), [&](std::size_t) -> Element { return *next++; });
  }

  Shared(const Shared& other) : raw_(other.raw_) {
    if (*this) detail::checked(raw_.counts->retain());
  }
  Shared(Shared&& other) noexcept : raw_(std::move(other).into_raw()) {}
  Shared& operator=(Shared other) {
    std::exchange(raw_, std::move(other).into_raw()).release();
    return *this;
  }
  ~Shared() { raw_.release(); }

  void reset() { std::exchange(raw_, {}).release(); }

  // For a slice, get() and get_mut() give its first element.
  const Element* get() const noexcept { return raw_.value; }
  const Element& operator*() const noexcept
    requires(!kIsSlice)
  {
    return *raw_.value;
  }
  const Element* operator->() const noexcept
    requires(!kIsSlice)
  {
    return raw_.value;
  }
  std::span<const Element> operator*() const noexcept
    requires kIsSlice
  {
    return {raw_.value, raw_.size};
  }
  const Element& operator[](std::size_t index) const noexcept
    requires kIsSlice
  {
    return raw_.value[index];
  }
  std::size_t size() const noexcept
    requires kIsSlice
  {
    return raw_.size;
  }
  explicit operator bool() const noexcept { return raw_.counts != nullptr; }
  bool ptr_eq(const Shared& other) const noexcept { return raw_.counts == other.raw_.counts; }

  std::size_t strong_count() const noexcept { return *this ? raw_.counts->strong_count() : 0; }
  std::size_t weak_count() const noexcept { return *this ? raw_.counts->weak_count() : 0; }

  Weak downgrade() const {
    if (*this) detail::checked(raw_.counts->downgrade());
    return Weak::from_raw(raw_);
  }

  Element* get_mut() noexcept { return *this && raw_.counts->is_unique() ? raw_.value : nullptr; }

  [[nodiscard]] Raw into_raw() && noexcept { return std::exchange(raw_, {}); }
  static Shared from_raw(Raw raw) noexcept { return Shared(raw); }

 private:
  explicit Shared(Raw raw) noexcept : raw_(raw) {}

  Raw raw_;
};

template <detail::Unsized T, class Counts>
class SharedWeak<T, Counts> {
 public:
  using Raw = detail::WidePointer<typename detail::ElementOf<T>::type, Counts>;

  SharedWeak() = default;
  SharedWeak(const SharedWeak& other) : raw_(other.raw_) {
    if (raw_.counts != nullptr) detail::checked(raw_.counts->retain_weak());
  }
  SharedWeak(SharedWeak&& other) noexcept : raw_(std::move(other).into_raw()) {}
  SharedWeak& operator=(SharedWeak other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~SharedWeak() { raw_.release_weak(); }

  void reset() noexcept { std::exchange(raw_, {}).release_weak(); }

  Shared<T, Counts> upgrade() const {
    const bool live =
        raw_.counts != nullptr && detail::checked(raw_.counts->upgrade()) == detail::Outcome::Done;
    return Shared<T, Counts>::from_raw(live ? raw_ : Raw{});
  }

  bool ptr_eq(const SharedWeak& other) const noexcept { return raw_.counts == other.raw_.counts; }
  std::size_t strong_count() const noexcept {
    return raw_.counts != nullptr ? raw_.counts->strong_count() : 0;
  }
  std::size_t weak_count() const noexcept {
    return raw_.counts != nullptr ? raw_.counts->weak_count() : 0;
  }

  [[nodiscard]] Raw into_raw() && noexcept { return std::exchange(raw_, {}); }
  static SharedWeak from_raw(Raw raw) noexcept { return SharedWeak(raw); }

 private:
  explicit SharedWeak(Raw raw) noexcept : raw_(raw) {}

  Raw raw_;
};

}  // namespace refrace::rt
