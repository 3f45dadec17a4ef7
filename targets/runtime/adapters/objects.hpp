// The object runtime's general capabilities.
#pragma once

#include <refrace/runtime/runtime.hpp>
#include <refrace/target.hpp>

#include "config.hpp"

namespace under_test {

using R = rt::Runtime<Config>;

struct Objects {
  using Strong = R::Strong;
  using Weak = R::Weak;
  using Slot = R::Slot;
  using WeakSlot = R::Weak;

  static constexpr bool atomic_weak_load = true;
  static constexpr const char* lock_free =
      Config::kLockFree ? "make clone move drop reset follow downgrade upgrade load store give "
                          "clear exchange take load_weak store_weak clear_weak unique use_count "
                          "set_associated remove_associated get_associated clone_many "
                          "upgrade_many downgrade_many drop_many"
                        : "";

  // The class is initialized here, so that every execution starts alike.
  struct Process {
    Process() {
      instance_class = classes.define_for<refrace::Payload>("Instance");
      R::lookup(instance_class, &rt::selectors::kHash);
    }
    R::ClassRegistry classes;
  };
  static inline rt::Class* instance_class = nullptr;

  static Strong make(refrace::Token token) {
    return Strong::make<refrace::Payload>(instance_class, token);
  }
  static refrace::Payload& payload(const Strong& strong) { return strong.as<refrace::Payload>(); }
  static bool unique(Strong& strong) { return strong.is_unique(); }
  static long use_count(const Strong& strong) { return static_cast<long>(strong.retain_count()); }

  static Weak downgrade(const Strong& strong) { return Weak(strong); }
  static Strong upgrade(const Weak& weak) { return weak.load(); }

  static Strong load(Slot& slot) { return slot.load(); }
  static void store(Slot& slot, Strong value) { slot.store(std::move(value)); }
  static Strong exchange(Slot& slot, Strong value) { return slot.exchange(std::move(value)); }

  static Strong load_weak(WeakSlot& slot) { return slot.load(); }
  static void store_weak(WeakSlot& slot, const Strong& value) { slot.store(value); }

  static void set_associated(const Strong& owner, const void* key, const Strong& value) {
    R::set_associated(owner.get(), key, value.get(), rt::Policy::Retain);
  }
  static Strong get_associated(const Strong& owner, const void* key) {
    return Strong::adopt(R::get_associated_retained(owner.get(), key));
  }
};

}  // namespace under_test
