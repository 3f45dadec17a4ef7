// Values attached to an object from outside, by key. Keys compare by address, and null is one. The
// owner is not retained, and may be any object, class or tagged pointer. All of these may race on a
// LIVE owner. When it dies, its values are disposed of after its destructors.
#pragma once

#include <cstdint>
#include <new>

#include <refrace/runtime/association_policy.hpp>
#include <refrace/runtime/detail/association_store.hpp>
#include <refrace/runtime/detail/teardown.hpp>
#include <refrace/runtime/messages.hpp>
#include <refrace/runtime/objects.hpp>
#include <refrace/runtime/ownership.hpp>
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
    detail::Held held = acquire(value, policy);
    detail::FirstError error;
    error.attempt([&] { held = Store::swap(owner, to_word(key), held, error); });
    detail::Teardown<C>::dispose(held, error);  // the old value, or the new one if the swap threw
    error.rethrow();
  }

  // +0, or nil. Under Retain, Copy and Weak the current pool keeps the value alive. Under the other
  // policies nothing does, so a result that raced a writer may only be compared.
  static Object* get_associated(Object* owner, const void* key) {
    if (owner == nullptr) return nullptr;
    Object* value = Store::fetch_quickly(owner, to_word(key), false);
    if (value == nullptr) {
      const detail::Fetched fetched = Store::fetch(owner, to_word(key), false);
      value = fetched.value.claim();
      if (!fetched.retained || value == nullptr) return value;
    }
    if (is_keeper(value) && !fields<Kept>(value).atomic) return from_keeper(value, false);
    return Pools<C>::autorelease(adopt(value));
  }

  // +1 under every policy, with no pool. An Assign value must be a live object, with a header.
  static Object* get_associated_retained(Object* owner, const void* key) {
    if (owner == nullptr) return nullptr;
    Object* value = Store::fetch_quickly(owner, to_word(key), true);
    return adopt(value != nullptr ? value : Store::fetch(owner, to_word(key), true).value.claim());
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

  // The store counts in headers, under a lock or a pin, where no override may run. So a value that
  // counts in another way is owned by a keeper, and the store counts that.
  struct Kept {
    Object* value;
    bool atomic;
  };
  static void release_kept(Object* keeper) { Ownership<C>::release(fields<Kept>(keeper).value); }
  REFRACE_PROCESS_WIDE static constinit inline Class keeper_class_{detail::Layout::Carrier,
                                                                   release_kept};

  static bool is_keeper(const Object* x) noexcept {
    return has_header(x) && detail::isa_of(x) == &keeper_class_;
  }

  static detail::Held acquire(Object* value, Policy policy) {
    if (policy == Policy::Assign) return {policy, to_word(value)};
    if (policy == Policy::Weak) {
      return {policy, detail::WeakTarget<C>::make(Ownership<C>::stand_in(value))};
    }
    const bool copies = policy == Policy::Copy || policy == Policy::CopyNonatomic;
    Object* owned = copies ? Messages<C>::copy(value) : Ownership<C>::retain(value);
    if (Ownership<C>::is_plain(owned)) [[likely]]
      return {policy, to_word(owned)};
    return {Policy::Retain, to_word(new_keeper({owned, detail::is_atomic(policy)}))};
  }

  // Consumes the value, even if it throws.
  [[gnu::noinline]] static Object* new_keeper(Kept kept) {
    Object* keeper = nullptr;
    detail::FirstError error;
    error.attempt([&] { keeper = Objects<C>::alloc(&keeper_class_, sizeof kept); });
    if (error.any()) Ownership<C>::release(kept.value);
    error.rethrow();
    ::new (keeper + 1) Kept(kept);
    return keeper;
  }

  // Consumes the keeper.
  [[gnu::noinline]] static Object* from_keeper(Object* keeper, bool retained) {
    Object* value = fields<Kept>(keeper).value;
    detail::FirstError error;
    if (retained) error.attempt([value] { Ownership<C>::retain(value); });
    error.attempt([keeper] { Objects<C>::release(keeper); });
    error.rethrow();
    return value;
  }

  // From the count that the store took, to a reference to the value.
  static Object* adopt(Object* counted) {
    if (Ownership<C>::is_plain(counted)) [[likely]]
      return counted;
    return is_keeper(counted) ? from_keeper(counted, true) : Ownership<C>::adopt_count(counted);
  }
};

}  // namespace refrace::rt
