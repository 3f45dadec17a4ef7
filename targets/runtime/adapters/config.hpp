// The configuration under test. REFRACE_VARIANT is LockFree or Spinlock, and REFRACE_SHIPPED keeps
// the library's own thresholds.
#pragma once

#include <refrace/runtime/config.hpp>

namespace under_test {

namespace rt = refrace::rt;
using Variant = rt::REFRACE_VARIANT;

// Every threshold is a few operations away. The limits whose passing is fatal stay as they are,
// because bulk operations make many thousands of handles.
struct Small : Variant {
  static constexpr std::uint32_t kInlineStrongMax = 3;
  static constexpr std::size_t kPoolPageEntries = 3;
  static constexpr std::size_t kMethodCacheEntries = 1;
  static constexpr std::size_t kTypeIdMax = 5;
  static constexpr unsigned kTrieBits = 2;
  static constexpr std::uint8_t kAssociationShortcuts = 1;
};

#ifdef REFRACE_SHIPPED
using Config = Variant;
inline constexpr const char* kRuntimeName =
    Config::kLockFree ? "runtime-lockfree-shipped" : "runtime-spinlock-shipped";
#else
using Config = Small;
inline constexpr const char* kRuntimeName =
    Config::kLockFree ? "runtime-lockfree" : "runtime-spinlock";
#endif

// REFRACE_CLAIM_LOCK_FREE has the spinlock variant make the claim too, for refrace to refute.
#ifdef REFRACE_CLAIM_LOCK_FREE
inline constexpr bool kClaimsLockFree = true;
#else
inline constexpr bool kClaimsLockFree = Config::kLockFree;
#endif

}  // namespace under_test

namespace refrace::rt {
using UnderTest = under_test::Config;
}
#define REFRACE_OBJC_VARIANT UnderTest
