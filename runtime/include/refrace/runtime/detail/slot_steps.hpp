// An atomic slot in terms of a cell, for any strongly counted Target: objects and Arc blocks.
#pragma once

#include <atomic>
#include <cstdint>

#include <refrace/runtime/detail/outcome.hpp>
#include <refrace/runtime/detail/sync.hpp>
#include <refrace/runtime/object.hpp>

namespace refrace::rt::detail {

template <class C, class Target>
struct SlotSteps {
  static std::uintptr_t load(CellWord& cell) {
    std::uintptr_t word = 0;
    Outcome outcome{};
    {
      const typename Cell<C, Target>::Reader reader(cell);
      word = reader.value();
      outcome = Target::retain(word);
    }
    checked(outcome);
    return word;
  }

  static std::uintptr_t exchange(CellWord& cell, std::uintptr_t desired) {
    FirstError error;
    const std::uintptr_t old = exchange_cell<C, Target>(cell, desired, error);
    if (error.any()) [[unlikely]]
      release_then_rethrow(old, error);
    return old;
  }

  // On success `desired` is cleared, before anything can throw. On failure `current` is +1.
  template <class T>
  static bool compare_exchange(CellWord& cell, const T* expected, T*& desired, T*& current) {
    const auto matches = [expected](std::uintptr_t word) { return word == to_word(expected); };
    for (;;) {
      FirstError error;
      std::uintptr_t old = 0;
      if (Cell<C, Target>::replace_if(cell, matches, to_word(desired), old, error)) {
        desired = nullptr;
        release_then_rethrow(old, error);
        return true;
      }
      error.rethrow();
      // The load is the step at which a failure takes effect, so it must still differ.
      const std::uintptr_t loaded = load(cell);
      if (!matches(loaded)) {
        current = from_word<T>(loaded);
        return false;
      }
      Target::release(loaded);
    }
  }

  // Relaxed: nothing may race a slot's destruction.
  static void destroy(CellWord& cell) {
    const std::uintptr_t old = cell.load(std::memory_order_relaxed);
    cell.store(0, std::memory_order_relaxed);
    Target::release(old);
  }

 private:
  static void release_then_rethrow(std::uintptr_t word, FirstError& error) {
    error.attempt([word] { Target::release(word); });
    error.rethrow();
  }
};

}  // namespace refrace::rt::detail
