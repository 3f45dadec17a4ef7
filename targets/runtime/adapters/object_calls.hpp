// The calls on objects, their variables and the pools. Wherever Objective-C's compiler has an entry
// point for the job, they go through it.
#pragma once

#include <algorithm>
#include <new>

#include "instances.hpp"

// After config.hpp, which names the variant.
#include <refrace/runtime/objc_arc.h>

namespace under_test {

// Each of these handles is its one raw member, with which it shares an address.
static_assert(std::is_standard_layout_v<R::Strong> && std::is_standard_layout_v<R::Weak> &&
              std::is_standard_layout_v<R::Slot>);
inline Object*& strong_variable(void* strong) { return as<Object*>(strong); }
inline Object** weak_variable(void* weak) { return static_cast<Object**>(weak); }
inline rt::SlotVariable& slot_variable(void* slot) { return as<rt::SlotVariable>(slot); }

inline constexpr calls::Objects kObjectCalls = {
    .get = [](const void* strong) -> calls::Ref { return as<R::Strong>(strong).get(); },
    .detach = [](void* strong) -> calls::Ref { return as<R::Strong>(strong).detach(); },
    .adopt = [](Destination to, calls::Ref owned) { put(to, R::Strong::adopt(object(owned))); },
    .retain = [](calls::Ref x) -> calls::Ref { return objc_retain(object(x)); },
    .payload = [](calls::Ref x) -> const void* { return payload_of(object(x)); },
    .make = [](std::uint64_t token) -> calls::Ref { return make_instance(token); },
};

inline constexpr calls::Pools kPoolCalls = {
    .push = [] { return rt::to_word(objc_autoreleasePoolPush()); },
    .pop =
        [](Word token) {
          return outcome_of([token] { objc_autoreleasePoolPop(rt::from_word<void>(token)); });
        },
    .drain_thread = [] { return outcome_of(R::drain_thread); },
    .turn = [](void (*callback)(void*),
               void* context) { R::run_loop_turn([=] { callback(context); }); },
    .autorelease = [](calls::Ref x) { objc_autorelease(object(x)); },
    .retain_autorelease = [](calls::Ref x) { objc_retainAutorelease(object(x)); },
    .return_value = [](calls::Ref x) { objc_autoreleaseReturnValue(object(x)); },
    .retain_return_value = [](calls::Ref x) { objc_retainAutoreleaseReturnValue(object(x)); },
    .claim = [](calls::Ref x) -> calls::Ref {
      return R::retain_autoreleased_return_value(object(x));
    },
    .count = [] { return R::pooled_count(); },
};

inline constexpr calls::CompiledClaims kCompiledClaimCalls = {
    .claim = [](calls::Ref x) -> calls::Ref {
      return objc_retainAutoreleasedReturnValue(object(x));
    },
    .return_and_claim = [](calls::Ref x) -> calls::Ref {
      return objc_retainAutoreleasedReturnValue(objc_retainAutoreleaseReturnValue(object(x)));
    },
};

inline Object* target_of(const void* unowned) { return as<R::Unowned>(unowned).get(); }

inline constexpr calls::Unowned kUnownedCalls = {
    .unown = [](Destination to, const void* strong) { put(to, R::Unowned(as<R::Strong>(strong))); },
    .load =
        [](calls::Ref& owned, const void* unowned) {
          return outcome_of([&] { owned = as<R::Unowned>(unowned).load().detach(); });
        },
    .try_retain = [](const void* unowned) -> calls::Ref {
      return as<R::Unowned>(unowned).try_load().detach();
    },
    .life =
        [](const void* unowned) {
          return static_cast<calls::Life>(R::state_of(target_of(unowned)));
        },
    .life_of_weak =
        [](const void* weak) { return static_cast<calls::Life>(as<R::Weak>(weak).target_state()); },
    .retain_target =
        [](const void* unowned) {
          return outcome_of([unowned] { R::retain(target_of(unowned)); });
        },
    .release_target =
        [](const void* unowned) {
          return outcome_of([unowned] { R::release(target_of(unowned)); });
        },
};

inline calls::Ref make_immortal(calls::Form form, std::uint64_t token) {
  if (form == calls::Form::Tagged)
    return rt::make_tagged(kPayloadTag, rt::to_word(new Payload(Token{token})));
  Object* x = form == calls::Form::Instance ? R::alloc_immortal(instance_class)
              : form == calls::Form::Class  ? instance_class
                                            : instance_class->isa;
  ::new (payload_of(x)) Payload(Token{token});
  return x;
}

inline void dispose_immortal(calls::Ref ref) {
  Object* x = object(ref);
  if (rt::is_tagged(x)) {
    delete payload_of(x);
  } else if (x->isa == instance_class) {
    R::dispose_immortal(x);
  } else {
    payload_of(x)->~Payload();
  }
}

inline constexpr calls::Immortals kImmortalCalls = {
    .make = make_immortal,
    .dispose = dispose_immortal,
    .is_immortal =
        [](calls::Ref x) { return R::is_immortal(object(x)) && !R::has_side_table(object(x)); },
};

inline std::size_t retain_self(std::uint32_t times) {
  std::size_t largest = 0;
  for (std::uint32_t i = 0; i < times; ++i)
    largest = std::max(largest, R::retain_count(R::retain(dying)));
  if (R::is_unique(dying)) largest = 1;
  for (std::uint32_t i = 0; i < times; ++i) objc_release(dying);
  return largest;
}

inline bool use_self(calls::SelfUse use) {
  switch (use) {
    case calls::SelfUse::Autorelease:
      return R::autorelease(R::retain(dying)) != dying;
    case calls::SelfUse::ReturnValue:
      return R::autorelease_return_value(R::retain(dying)) != dying;
    case calls::SelfUse::TryRetain:
      return R::try_retain(dying) != nullptr;
    case calls::SelfUse::Weak: {
      Object* weak = nullptr;
      const bool stored = objc_initWeak(&weak, dying) != nullptr;
      objc_destroyWeak(&weak);
      return stored;
    }
    case calls::SelfUse::Unowned:
      return static_cast<bool>(R::Unowned(dying).load());
    case calls::SelfUse::Release:
      break;
  }
  R::release(dying);
  return false;
}

inline constexpr calls::Destructors kDestructorCalls = {
    .self = []() -> calls::Ref { return dying; },
    .retain_self = retain_self,
    .use_self = [](calls::SelfUse use) { return result_of([use] { return use_self(use); }); },
    .is_unique = [](calls::Ref x) { return R::is_unique(object(x)); },
    .release =
        [](calls::Ref x, calls::Sabotage how) {
          const Scoped who(saboteur, how != calls::Sabotage::None ? object(x) : nullptr);
          const Scoped what(sabotage, how);
          return outcome_of([x] { R::release(object(x)); });
        },
};

inline calls::Ref load_by_way_of(void (*fill)(Object**, Object**), void* weak_slot) {
  Object* temporary = nullptr;
  fill(&temporary, weak_variable(weak_slot));
  Object* loaded = objc_loadWeakRetained(&temporary);
  objc_destroyWeak(&temporary);
  return loaded;
}

inline rt::Setter setter_for(const calls::Copy* copy) {
  if (copy == nullptr) return rt::Setter::Retain;
  next_copy = *copy;
  return rt::Setter::Copy;
}

inline constexpr calls::Variables kVariableCalls = {
    .store_weak = [](void* slot, calls::Ref x) -> calls::Ref {
      return objc_storeWeak(weak_variable(slot), object(x));
    },
    .load_copied = [](void* slot) { return load_by_way_of(objc_copyWeak, slot); },
    .load_moved = [](void* slot) { return load_by_way_of(objc_moveWeak, slot); },
    .load_autoreleased = [](void* slot) -> calls::Ref {
      return objc_loadWeak(weak_variable(slot));
    },
    .get_property = [](void* slot) -> calls::Ref { return R::get_property(slot_variable(slot)); },
    .set_property =
        [](void* slot, calls::Ref x, const calls::Copy* copy) {
          R::set_property(slot_variable(slot), object(x), setter_for(copy));
        },
    .store_strong =
        [](void* strong, calls::Ref x, const calls::Copy* copy) {
          Object*& variable = strong_variable(strong);
          // Assigning an object to itself is left to the entry point, and any other to the setter.
          if (copy == nullptr && R::get_property(variable) == x)
            return objc_storeStrong(&variable, object(x));
          R::set_property(variable, object(x), setter_for(copy));
        },
};

// Most races are on an owner's first key, and would never go through the trie. So the likeliest
// keys come second, unless the owner has a side table by now.
inline void use_up_first_shortcut(Object* owner) {
  static const char key = 0;
  if (!Config::kLockFree || R::is_immortal(owner) || R::has_side_table(owner)) return;
  R::set_associated(owner, &key, bare_class, rt::Policy::Assign);
  R::set_associated(owner, &key, nullptr, rt::Policy::Assign);
}

inline constexpr calls::Policies kPolicyCalls = {
    .set =
        [](calls::Ref owner, const void* key, calls::Ref value, std::uint32_t policy,
           calls::Copy copy) {
          if (key == nullptr && value != nullptr) use_up_first_shortcut(object(owner));
          next_copy = copy;
          return outcome_of(
              [=] { R::set_associated(object(owner), key, object(value), rt::Policy{policy}); });
        },
    .get = [](calls::Ref owner, const void* key) -> calls::Ref {
      return R::get_associated(object(owner), key);
    },
    .remove_all = [](calls::Ref owner) { R::remove_all_associated(object(owner)); },
};

}  // namespace under_test
