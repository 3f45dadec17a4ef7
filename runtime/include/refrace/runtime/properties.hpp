// What the accessors of an Objective-C property do.
#pragma once

#include <utility>

#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/pools.hpp>
#include <refrace/runtime/slots.hpp>

namespace refrace::rt {

enum class Setter { Retain, Copy };

template <class C>
class Properties {
 public:
  // An atomic property is a slot. The result is +0, through the handoff.
  static Object* get_property(SlotVariable& property) {
    return Pools<C>::autorelease_return_value(Slots<C>::slot_load(property));
  }

  static void set_property(SlotVariable& property, Object* x, Setter setter = Setter::Retain) {
    Slots<C>::slot_store(property,
                         setter == Setter::Copy ? Messages<C>::copy(x) : Objects<C>::retain(x));
  }

  // A non-atomic property is a strong variable, and must not race a writer. The result is +0.
  static Object* get_property(Object* const& property) noexcept { return property; }

  static void set_property(Object*& property, Object* x, Setter setter = Setter::Retain) {
    if (setter == Setter::Copy) {
      Objects<C>::release(std::exchange(property, Messages<C>::copy(x)));
    } else {
      Objects<C>::store_strong(&property, x);
    }
  }
};

}  // namespace refrace::rt
