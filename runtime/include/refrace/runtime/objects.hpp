// Making objects, and their strong and unowned counts. object.hpp gives the life cycle.
//
// "+1" is an owned reference and "+0" a borrowed one. Arguments are +0 unless they are said to be
// consumed, and the caller keeps them alive. Counting ignores nil and immortals.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <new>
#include <type_traits>
#include <utility>

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/config.hpp>
#include <refrace/runtime/detail/counting.hpp>
#include <refrace/runtime/detail/teardown.hpp>
#include <refrace/runtime/fatal.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt {

template <class C>
class Objects {
 public:
  // +1, with zeroed fields. Initializes the class first.
  static Object* alloc(Class* cls) { return allocate(cls, kNewHeader); }

  // The same, with room for more bytes after the class's fields.
  static Object* alloc(Class* cls, std::size_t extra) {
    // A size that no allocator has must not wrap round to one that it has.
    return allocate(cls, kNewHeader, 0, extra < PTRDIFF_MAX ? extra : PTRDIFF_MAX);
  }

  // +1, with a T built at the start of the fields, which must have room for it. If the constructor
  // throws, the object goes away without its destructors.
  template <class T, class... Args>
  static Object* emplace(Class* cls, Args&&... args) {
    static_assert(alignof(T) <= alignof(Object));
    return fill_new(allocate(cls, kNewHeader, sizeof(T)),
                    [&](Object* x) { ::new (x + 1) T(std::forward<Args>(args)...); });
  }

  // As alloc(), and then fill(x) in the place of a constructor.
  template <class Fill>
  static Object* alloc_with(Class* cls, Fill fill) {
    return fill_new(alloc(cls), fill);
  }

  static Object* alloc_immortal(Class* cls) { return allocate(cls, Header::kImmortal); }

  // For unloading: destroys and frees the result of alloc_immortal(), which nothing may name any
  // longer, not even a weak variable.
  static void dispose_immortal(Object* x) {
    detail::FirstError error;
    Teardown::run_destructors(x, error);
    while (Teardown::remove_associations(x, error)) {
    }
    ::operator delete(x);
    error.rethrow();
  }

  static Object* retain(Object* x) {
    if (has_header(x)) detail::checked(Counting::retain(x));
    return x;
  }

  // Consumes `x`. The last release tears it down before returning.
  static void release(Object* x) {
    if (has_header(x) && detail::checked(Counting::release(x)) == Outcome::Last) Teardown::run(x);
  }

  // What `dealloc` does at the root of every class. After a last release, that is nothing: teardown
  // goes on when the method returns. But a class with a count of its own sends `dealloc` itself, to
  // a LIVE object, which then is torn down here, and must have no other owner.
  static void finish_dealloc(Object* x) {
    if (x == nullptr || is_immortal(x) || state_of(x) != State::Live) return;
    if (Counting::release(x) != Outcome::Last) {
      retain(x);
      fatal(Cause::EscapedReference, "dealloc was sent to an object that has other owners");
    }
    detail::FirstError error;
    Teardown::destroy_all_fields(x, error);
    Teardown::run_after_destructors(x, error);
    error.rethrow();
  }

  // +1 if LIVE, else nil. To race the last release, the caller needs an unowned reference.
  static Object* try_retain(Object* x) {
    return has_header(x) ? detail::Loaded{x, Counting::try_retain(x)}.claim() : x;
  }

  // 0 for nil and from DYING on, SIZE_MAX for an immortal. Exact only when nothing races it.
  static std::size_t retain_count(const Object* x) noexcept {
    if (x == nullptr) return 0;
    if (is_immortal(x)) return SIZE_MAX;
    const detail::Counts counts = Counting::read(x);
    return counts.state() == State::Live ? counts.strong() : 0;
  }

  // LIVE, with one owner and no weak or unowned reference. True is exact even in a race, and
  // acquires, so the caller may then write to the object.
  static bool is_unique(const Object* x) noexcept {
    return has_header(x) && Counting::is_unique(x);
  }

  static bool is_immortal(const Object* x) noexcept {
    return is_tagged(x) || (x != nullptr && Header::immortal(Counting::header(x)));
  }

  // `x` must not be nil, and its memory must still be held.
  static State state_of(const Object* x) noexcept {
    return is_tagged(x) ? State::Live : Counting::read(x).state();
  }

  static bool has_side_table(const Object* x) noexcept {
    return has_header(x) && Counting::side_table(x) != nullptr;
  }

  static Object* unowned_retain(Object* x) {
    if (has_header(x)) detail::checked(Counting::retain_unowned(x));
    return x;
  }

  static void unowned_release(Object* x) {
    if (has_header(x)) detail::checked(Counting::release_unowned(x));
  }

  // +1. The caller holds an unowned reference, and it is fatal if the object is not LIVE.
  static Object* unowned_load(Object* x) {
    if (try_retain(x) != x) fatal(Cause::UnownedAfterDeath, "the object is no longer live");
    return x;
  }

  // Assigns to a strong variable, on which nothing may race.
  static void store_strong(Object** variable, Object* x) {
    if (*variable != x) release(std::exchange(*variable, retain(x)));
  }

 private:
  using Counting = detail::Counting<C>;
  using Header = detail::Header;
  using Outcome = detail::Outcome;
  using Teardown = detail::Teardown<C>;

  static constexpr std::uint64_t kNewHeader = Header::pack(detail::kSoleOwner);

  // Zeroes the fields after the first `constructed` bytes.
  static Object* allocate(Class* cls, std::uint64_t word, std::size_t constructed = 0,
                          std::size_t extra = 0) {
    static_assert(std::is_void_v<decltype(note_objects_of(detail::MakesObjects<C>{}))>);
    if (cls == nullptr) fatal(Cause::NilArgument, "alloc needs a class");
    detail::ensure_initialized(cls->poses_as);
    const std::size_t size = cls->fields_size + extra;
    // The usual case of emplace(). With a constant size, the allocator need not wait for the class.
    if (size == constructed)
      return ::new (::operator new(sizeof(Object) + constructed)) Object{cls, word};
    auto* x = ::new (::operator new(sizeof(Object) + size)) Object{cls, word};
    if (size > constructed) {
      std::memset(reinterpret_cast<char*>(x + 1) + constructed, 0, size - constructed);
    }
    return x;
  }

  template <class Fill>
  static Object* fill_new(Object* x, Fill fill) {
    detail::FirstError error;
    error.attempt([&] { fill(x); });
    if (error.any() && Counting::release(x) == Outcome::Last) {
      Teardown::run_after_destructors(x, error);
    }
    error.rethrow();
    return x;
  }
};

}  // namespace refrace::rt
