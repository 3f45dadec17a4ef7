// Zeroing weak references.
//
// On one variable, store, load, copy-from and move-from may all race. Init, destroy and being the
// destination of a copy or a move need exclusive access. Anything may race the target's death,
// which rewrites no variable: they read nil because the side table says that the object is dying.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/detail/targets.hpp>
#include <refrace/runtime/objects.hpp>

namespace refrace::rt {

// One opaque word. All-zero bits are a valid nil that needs no init.
struct WeakVariable {
  detail::CellWord word{0};
};
static_assert(sizeof(WeakVariable) == sizeof(void*));

template <class C>
class WeakVariables {
 public:
  // `v` is raw memory. Otherwise as weak_store().
  static Object* weak_init(WeakVariable& v, Object* x) {
    fill(v, 0);  // valid even if the next line throws
    const std::uintptr_t word = Target::make(x);
    fill(v, word);
    return word != 0 ? x : nullptr;
  }

  // Stores `x` if it is LIVE, else nil, and returns what it stored, at +0.
  static Object* weak_store(WeakVariable& v, Object* x) {
    const std::uintptr_t word = Target::make(x);
    Target::release(exchange(v, word));
    return word != 0 ? x : nullptr;
  }

  // The target at +1 if it is LIVE, else nil.
  static Object* weak_load_retained(WeakVariable& v) { return Target::load(v.word).claim(); }

  // `to` is raw memory, and gets the target of `from` whatever its state.
  static void weak_copy(WeakVariable& to, WeakVariable& from) {
    detail::Outcome outcome{};
    {
      const Reader reader(from.word);
      outcome = Target::retain(reader.value());
      fill(to, outcome == detail::Outcome::Done ? reader.value() : 0);
    }
    detail::checked(outcome);
  }

  // `to` is raw memory, and `from` becomes nil.
  static void weak_move(WeakVariable& to, WeakVariable& from) noexcept {
    fill(to, exchange(from, 0));
  }

  // As weak_move(), onto a variable that is in use: one step on `from`, then one on `to`.
  static void weak_move_assign(WeakVariable& to, WeakVariable& from) noexcept {
    Target::release(exchange(to, exchange(from, 0)));
  }

  // `v` becomes raw memory. Relaxed: the caller has exclusive access.
  static void weak_destroy(WeakVariable& v) noexcept {
    Target::release(v.word.load(std::memory_order_relaxed));
  }

  // How far the target has got. Nil counts as FREED.
  static State weak_target_state(WeakVariable& v) noexcept {
    const Reader reader(v.word);
    const std::uintptr_t word = reader.value();
    if (!Target::counted(word)) return word != 0 ? State::Live : State::Freed;
    return detail::Counting<C>::read(Target::table(word)).state();
  }

 private:
  using Target = detail::WeakTarget<C>;
  using Reader = typename detail::Cell<C, Target>::Reader;

  // Relaxed: the caller has exclusive access, and publishes the variable by its own means.
  static void fill(WeakVariable& v, std::uintptr_t word) noexcept {
    v.word.store(word, std::memory_order_relaxed);
  }

  static std::uintptr_t exchange(WeakVariable& v, std::uintptr_t word) noexcept {
    detail::FirstError unused;  // releasing a weak count runs no callback
    return detail::exchange_cell<C, Target>(v.word, word, unused);
  }
};

}  // namespace refrace::rt
