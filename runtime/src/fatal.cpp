#include <refrace/runtime/fatal.hpp>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <type_traits>

#include <refrace/runtime/detail/outcome.hpp>

namespace refrace::rt {
namespace {

constexpr const char* kCauseNames[] = {
    "over-release", "escaped-reference",  "count-overflow", "unowned-after-death",
    "bad-policy",   "nil-argument",       "bad-pool-token", "unrecognized-selector",
    "bad-class",    "mutated-collection",
};
static_assert(std::extent_v<decltype(kCauseNames)> ==
              static_cast<int>(Cause::MutatedCollection) + 1);

constinit std::atomic<FatalHandler> installed_handler{nullptr};

}  // namespace

const char* name_of(Cause cause) noexcept { return kCauseNames[static_cast<int>(cause)]; }

FatalHandler set_fatal_handler(FatalHandler handler) noexcept {
  // Acquire and release: pairs with fatal() and with itself, to publish what a handler relies on.
  return installed_handler.exchange(handler, std::memory_order_acq_rel);
}

void fatal(Cause cause, const char* detail) {
  char message[256];
  std::snprintf(message, sizeof message, "%s: %s", name_of(cause), detail);
  // Acquire: pairs with set_fatal_handler().
  if (const FatalHandler handler = installed_handler.load(std::memory_order_acquire)) {
    handler(cause, message);
  }
  std::fprintf(stderr, "refrace runtime: %s\n", message);
  std::abort();
}

void detail::raise_misuse(Outcome outcome) {
  if (outcome == Outcome::Overflow) fatal(Cause::CountOverflow, "a count would pass its limit");
  if (outcome == Outcome::Escaped) {
    fatal(Cause::EscapedReference, "a strong reference outlasts its object's teardown");
  }
  fatal(Cause::OverRelease, "a count was released that nobody held");
}

}  // namespace refrace::rt
