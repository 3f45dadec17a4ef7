// Autorelease pools, and the handoff that lets a returned object skip them. All of it is private to
// the calling thread. What is autoreleased outside any pool waits for the thread to exit.
#pragma once

#include <cstddef>
#include <utility>

#include <refrace/runtime/detail/pool_stack.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/ownership.hpp>

namespace refrace::rt {

template <class C>
class Pools {
  static_assert(C::kPoolPageEntries >= 1);

 public:
  static PoolToken pool_push() { return stack().push(); }

  // Releases everything added since the push, newest first, including what destructors add
  // meanwhile, and closes inner pools.
  static void pool_pop(PoolToken token) { stack().pop(token); }

  // Consumes `x` and returns it at +0. A DYING object is released at once.
  static Object* autorelease(Object* x) {
    if (can_wait(x)) {
      stack().add(x);
    } else {
      Ownership<C>::release(x);
      stack().flush();
    }
    return x;
  }

  // As autorelease(), but `x` waits in the handoff slot, where the caller can claim it.
  // `returns_to` is the address in that caller, for take_if_just_returned().
  static Object* autorelease_return_value(Object* x, const void* returns_to = nullptr) {
    if (!can_wait(x)) return autorelease(x);
    stack().park(x, returns_to);
    return x;
  }

  // +1: takes the reference in the handoff slot if that is `x`, and otherwise retains. Whoever was
  // given `x` at +0 can then no longer count on the pool, so call this only on a fresh result.
  static Object* retain_autoreleased_return_value(Object* x) {
    return stack().claim(x) ? x : Ownership<C>::retain(x);
  }

  // For a compiler, which claims after every call, whether or not that parked anything. Takes the
  // reference in the slot only if the claim, which returns to `returns_to`, directly follows the
  // return that parked `x`. Otherwise the slot goes to the pool.
  static bool take_if_just_returned(const Object* x, const void* returns_to) {
    return stack().claim_if_direct(x, returns_to);
  }

  // Runs `callback` in a pool of its own, which is popped even if it throws.
  template <class Callback>
  static void run_loop_turn(Callback&& callback) {
    const PoolToken token = pool_push();
    detail::FirstError error;
    error.attempt([&] { std::forward<Callback>(callback)(); });
    error.attempt([token] { pool_pop(token); });
    error.rethrow();
  }

  // Does now what thread exit would: closes every pool, releases everything and frees the pages.
  // For a thread that is reused.
  static void drain_thread() { stack().drain_all(); }

  // How many releases this thread's pools owe, not counting the handoff slot.
  static std::size_t pooled_count() noexcept { return stack().object_count(); }

 private:
  static bool can_wait(Object* x) noexcept {
    const Object* counted = Ownership<C>::counted_part(x);
    return counted != nullptr && !Objects<C>::is_immortal(counted) &&
           Objects<C>::state_of(counted) == State::Live;
  }

  REFRACE_PROCESS_WIDE static detail::PoolStack& stack() noexcept {
    static constinit thread_local detail::PoolStack stack(C::kPoolPageEntries,
                                                          Ownership<C>::release);
    return stack;
  }
};

}  // namespace refrace::rt
