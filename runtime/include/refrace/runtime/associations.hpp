// Values attached to an object from outside, by key. Keys compare by address, and null is one. The
// owner is not retained, and may be any object, class or tagged pointer. All of these may race on a
// LIVE owner. When it dies, its values are disposed of after its destructors.
#pragma once

#include <cstdint>

#include <refrace/runtime/association_policy.hpp>
#include <refrace/runtime/detail/association_store.hpp>
#include <refrace/runtime/detail/teardown.hpp>
#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/pools.hpp>

namespace refrace::rt {

template <class C>
class Associations {
 public:
  // Acquires `value` by `policy`, swaps it in, and disposes of the old value by its own policy. A
  // nil result removes the entry. If `copy` or an allocation throws, the old value stays.
  static void set_associated(Object* owner, const void* key, Object* value, Policy policy) {
    if (!is_known(policy)) fatal(Cause::BadPolicy, "unknown association policy");
    if (owner == nullptr) {
      if (value != nullptr) fatal(Cause::NilArgument, "nil cannot own an association");
      return;
    }
    detail::Held held{policy, acquire(value, policy)};
    detail::FirstError error;
    error.attempt([&] { held = Store::swap(owner, to_word(key), held, error); });
    detail::Teardown<C>::dispose(held, error);  // the old value, or the new one if the swap threw
    error.rethrow();
  }

  // +0, or nil. Under Retain, Copy and Weak the current pool keeps the value alive. Under the other
  // policies nothing does, so a result that raced a writer may only be compared.
  static Object* get_associated(Object* owner, const void* key) {
    if (owner == nullptr) return nullptr;
    const detail::Fetched fetched = Store::fetch(owner, to_word(key), false);
    Object* value = fetched.value.claim();
    return fetched.retained && value != nullptr ? Pools<C>::autorelease(value) : value;
  }

  // +1 under every policy, with no pool. An Assign value must be a live object.
  static Object* get_associated_retained(Object* owner, const void* key) {
    return owner != nullptr ? Store::fetch(owner, to_word(key), true).value.claim() : nullptr;
  }

  // Detaches every entry in one step, then disposes of them. Entries set meanwhile stay.
  static void remove_all_associated(Object* owner) {
    if (owner == nullptr) return;
    detail::FirstError error;
    detail::Teardown<C>::remove_associations(owner, error);
    error.rethrow();
  }

 private:
  using Store = detail::AssociationStore<C>;

  static bool is_known(Policy policy) noexcept {
    return policy == Policy::Assign || policy == Policy::RetainNonatomic ||
           policy == Policy::CopyNonatomic || policy == Policy::Retain || policy == Policy::Copy ||
           policy == Policy::Weak;
  }

  static std::uintptr_t acquire(Object* value, Policy policy) {
    switch (policy) {
      case Policy::Assign:
        return to_word(value);
      case Policy::Weak:
        return detail::WeakTarget<C>::make(value);
      case Policy::Copy:
      case Policy::CopyNonatomic:
        return to_word(Messages<C>::copy(value));
      default:
        return to_word(Objects<C>::retain(value));
    }
  }
};

}  // namespace refrace::rt
