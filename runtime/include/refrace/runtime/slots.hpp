// Atomic slots: shared variables that own nil or one strong reference. All operations are
// sequentially consistent and may race each other, but not slot_destroy().
#pragma once

#include <cstdint>

#include <refrace/runtime/detail/slot_steps.hpp>
#include <refrace/runtime/detail/targets.hpp>
#include <refrace/runtime/objects.hpp>

namespace refrace::rt {

// One opaque word. All-zero bits are an empty slot.
struct SlotVariable {
  detail::CellWord word{0};
};

template <class C>
class Slots {
 public:
  // +1.
  static Object* slot_load(SlotVariable& slot) { return from_word(Steps::load(slot.word)); }

  // Consumes `x` and returns the old value at +1.
  static Object* slot_exchange(SlotVariable& slot, Object* x) {
    return from_word(Steps::exchange(slot.word, to_word(x)));
  }

  // Consumes `x`.
  static void slot_store(SlotVariable& slot, Object* x) {
    Objects<C>::release(slot_exchange(slot, x));
  }

  // Compares addresses, and never fails spuriously. Success consumes `desired`, sets it to nil and
  // releases the old value. Failure leaves `desired` alone and sets `current`, at +1.
  static bool slot_compare_exchange(SlotVariable& slot, const Object* expected, Object*& desired,
                                    Object*& current) {
    return Steps::compare_exchange(slot.word, expected, desired, current);
  }

  // Releases the value and leaves the slot empty.
  static void slot_destroy(SlotVariable& slot) { Steps::destroy(slot.word); }

 private:
  using Steps = detail::SlotSteps<C, detail::StrongTarget<C>>;
};

}  // namespace refrace::rt
