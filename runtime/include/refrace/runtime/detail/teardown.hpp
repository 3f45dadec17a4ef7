// The four steps that take an object from DYING to DESTROYED (see object.hpp).
//
// Disposing of an association may kill its value, which may have associations of its own, to any
// depth. The order is that of plain recursion, but the stack is a list of the detached entries.
//
// A callback that throws does not stop teardown. The exception waits in a FirstError.
#pragma once

#include <refrace/runtime/class.hpp>
#include <refrace/runtime/detail/association_store.hpp>
#include <refrace/runtime/detail/counting.hpp>
#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/targets.hpp>

namespace refrace::rt::detail {

template <class C>
class Teardown {
 public:
  // Most objects have one destructor at most, and nothing else. They need no FirstError unless
  // it throws.
  [[gnu::noinline]] static void run(Object* x) {
    const Class* cls = x->isa;
    if (cls->has(kHasDealloc | kInheritsDestructor)) [[unlikely]]
      return run_every_step(x);
    if (cls->destructor != nullptr) {
#if __cpp_exceptions
      try {
        cls->destructor(x);
      } catch (...) {
        FirstError dropped;
        run_after_destructors(x, dropped);
        throw;
      }
#else
      cls->destructor(x);
#endif
    }
    if (!free_if_alone(x)) finish(x);
  }

  // Step 1.
  static void run_destructors(Object* x, FirstError& error) noexcept {
    if (x->isa->has(kHasDealloc)) error.attempt([x] { send_dealloc(x); });
    destroy_all_fields(x, error);
  }

  static void destroy_all_fields(Object* x, FirstError& error) noexcept {
    for (const Class* cls = x->isa; cls != nullptr; cls = cls->superclass) {
      if (cls->destructor != nullptr) error.attempt([&] { cls->destructor(x); });
    }
  }

  static void run_after_destructors(Object* x, FirstError& error) noexcept {
    if (!free_if_alone(x)) dispose_entries(resume(x, nullptr, error), error);
  }

  // One pass over an owner that stays alive. False if it had nothing.
  static bool remove_associations(Object* owner, FirstError& error) noexcept {
    Entry* entries = Store::detach_all(owner, error);
    const bool any = entries != nullptr;
    dispose_entries(entries, error);
    return any;
  }

  static void dispose(Held held, FirstError& error) noexcept {
    if (Object* dying = drop(held, error)) error.attempt([dying] { run(dying); });
  }

 private:
  using Store = AssociationStore<C>;

  [[gnu::noinline]] static void run_every_step(Object* x) {
    FirstError error;
    run_destructors(x, error);
    run_after_destructors(x, error);
    error.rethrow();
  }

  [[gnu::noinline]] static void finish(Object* x) {
    FirstError error;
    dispose_entries(resume(x, nullptr, error), error);
    error.rethrow();
  }

  // Steps 2 to 4 come to this, with no side table, association or other count.
  static bool free_if_alone(Object* x) noexcept {
    // Acquire: pairs with release_unowned(), in case an unowned reference has only just gone.
    if (x->word.load(std::memory_order_acquire) != Header::pack(kDyingAlone)) [[unlikely]]
      return false;
    ::operator delete(x);
    return true;
  }

  // Gives up the value's count. Returns the value if that leaves it to be torn down.
  static Object* drop(Held held, FirstError& error) noexcept {
    if (held.policy == Policy::Weak) WeakTarget<C>::release(held.word);
    Object* value = from_word(held.word);
    if (!held.is_strong() || !has_header(value)) return nullptr;
    const Outcome outcome = Counting<C>::release(value);
    error.attempt([outcome] { checked(outcome); });
    return outcome == Outcome::Last ? value : nullptr;
  }

  // Stacks the associations of a dying object on `work`, or finishes it if it has none.
  static Entry* resume(Object* x, Entry* work, FirstError& error) noexcept {
    Entry* first = Store::detach_all(x, error);
    if (first == nullptr) {
      if (Counting<C>::read(x).strong() != 0) error.attempt([] { checked(Outcome::Escaped); });
      Store::forget_owner(x);
      Counting<C>::finish_teardown(x);
      return work;
    }
    Entry* last = first;
    while (last->next != nullptr) last = last->next;
    last->next = work;
    last->then_resume = x;
    return first;
  }

  static void dispose_entries(Entry* work, FirstError& error) noexcept {
    while (work != nullptr) {
      if (Object* dying = drop(Store::take(*work, error), error)) {
        // The entry, now empty, stays on the stack until its value is finished.
        run_destructors(dying, error);
        work = resume(dying, work, error);
        continue;
      }
      Entry* done = work;
      Object* owner = done->then_resume;
      work = done->next;
      Store::discard(done);
      if (owner != nullptr) work = resume(owner, work, error);
    }
  }
};

}  // namespace refrace::rt::detail
