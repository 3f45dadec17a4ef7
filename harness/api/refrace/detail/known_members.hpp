// Every name that means something in an adapter. harness/spelling refuses those that are close.
#pragma once

namespace refrace::detail {

// Types start with a capital, and functions and constants do not.
inline constexpr const char* kKnownMembers[] = {
    // Handles and cells
    "Strong", "make", "payload", "Weak", "downgrade", "upgrade", "empty_weak", "Slot", "load",
    "store", "exchange", "compare_exchange", "compare_exchange_weak", "alias", "wait", "notify",
    "WeakSlot", "load_weak", "store_weak", "set_associated", "get_associated",
    // Questions
    "unique", "sole_strong", "use_count",
    // `this` in a destructor, and other ways to drop and upgrade
    "retain_this", "weak_this", "store_weak_this", "drop_throwing", "upgrade_converted",
    // Guards
    "Guard", "protect", "guarded", "promote", "max_guards", "writes_under_guard",
    // Declared operations
    "Shared", "operations", "Reference", "Local", "speculative_reads",
    // The library's nature
    "Process", "Thread", "collect", "deferred", "weak_keeps_payload", "atomic_weak_load",
    "prebuilt", "lock_free", "keeps_on_self_move", "survives_bad_alloc",
    // Benchmarks and extensions
    "confined", "declare_benchmarks", "declare_extensions"};

constexpr bool is_known_member(const char* name) {
  for (const char* known : kKnownMembers) {
    if (__builtin_strcmp(known, name) == 0) return true;
  }
  return false;
}

}  // namespace refrace::detail
