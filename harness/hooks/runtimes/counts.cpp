// Reference counts that libstdc++ and libc++ keep inside their binaries. Each drop happens before
// the destruction that the last one brings about, and that would otherwise look like a race.
#include <sched.h>

#include <atomic>

#include "hooks/edges.hpp"
#include "hooks/named_hook.hpp"

namespace refrace {
namespace {

// On free threads, no other drop may come between our look at a count and the library's change.
class Exclusion {
 public:
  Exclusion() : needed_(sanitizer::detects_races() && this_thread.kernel_id == 0) {
    if (!needed_ || depth_++ != 0) return;
    // Acquire: pairs with the release below. TSan sees neither.
    while (held_.test_and_set(std::memory_order_acquire)) sched_yield();
  }
  Exclusion(const Exclusion&) = delete;
  Exclusion& operator=(const Exclusion&) = delete;
  ~Exclusion() {
    // Release: pairs with the acquire above.
    if (needed_ && --depth_ == 0) held_.clear(std::memory_order_release);
  }

 private:
  static inline constinit std::atomic_flag held_;
  static inline constinit thread_local int depth_ = 0;
  bool needed_;
};

template <class T>
T field_at(const void* base, std::ptrdiff_t offset) {
  // Relaxed: it is compared, and orders nothing.
  return __atomic_load_n(reinterpret_cast<const T*>(static_cast<const char*>(base) + offset),
                         __ATOMIC_RELAXED);
}

// Only the last acquires, since the standard promises the others no order.
void before_drop(const void* key, bool is_last) {
  is_last ? announce_acquire(key) : announce_release(key);
}

// The layouts below are those of the libraries' binary interfaces, which do not change.

void before_dropping_gnu_exception(const void* object) {
  if (object != nullptr) before_drop(object, field_at<int>(object, -128) == 1);
}

void before_dropping_llvm_exception(const void* object) {
  if (object != nullptr) before_drop(object, field_at<long>(object, -120) == 1);
}

// The object of the header, if the library that `name` stands for threw it. A rethrown
// exception_ptr has a header of its own, which points to the object.
const void* caught_object(const char* header, const char* name, std::ptrdiff_t size,
                          std::ptrdiff_t offset_of_pointer) {
  constexpr std::ptrdiff_t kSizeOfUnwindHeader = 32;
  std::uint64_t expected = 0;
  for (const char* letter = name; *letter != '\0'; ++letter) expected = (expected | *letter) << 8;
  const auto exception_class = field_at<std::uint64_t>(header, size - kSizeOfUnwindHeader);
  return exception_class == expected       ? header + size
         : exception_class == expected + 1 ? field_at<const void*>(header, offset_of_pointer)
                                           : nullptr;
}

void before_ending_catch() {
  static constinit void* found = nullptr;
  const auto globals =
      reinterpret_cast<const char* const* (*)()>(find_next(found, nullptr, "__cxa_get_globals"));
  const char* header = *globals();
  if (header == nullptr) return;
  if (const void* object = caught_object(header, "GNUCC++", 112, 0)) {
    before_dropping_gnu_exception(object);
  } else {
    before_dropping_llvm_exception(caught_object(header, "CLNGC++", 128, 8));
  }
}

// Copies of a std::logic_error or std::runtime_error share their text, alike in both libraries.
void before_dropping_message(const void* error) {
  const auto* text = field_at<const char*>(error, sizeof(void*));
  before_drop(text, field_at<int>(text, -8) <= 0);
}

// Those of libc++'s filesystem_error share a shared_ptr, whose block the target's own code frees.
void before_dropping_llvm_paths(const void* error) {
  const void* block = field_at<const void*>(error, 40);
  if (block != nullptr) before_drop(block, field_at<long>(block, sizeof(void*)) == 0);
}

// One key serves all, since locales share facets.
constinit char locales = 0;

void before_dropping_gnu_locale(const void* locale) {
  before_drop(&locales, field_at<int>(field_at<const void*>(locale, 0), 0) == 1);
}

void before_dropping_llvm_locale(const void* locale) {
  before_drop(&locales, field_at<long>(field_at<const void*>(locale, 0), sizeof(void*)) == 0);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names
#define REFRACE_DESTRUCTOR_HOOK(name, before)      \
  REFRACE_RUNTIME_HOOK(void, name, (void* self)) { \
    const Exclusion exclusion;                     \
    before(self);                                  \
    REFRACE_REAL(name)(self);                      \
  }
#define REFRACE_ASSIGNMENT_HOOK(name, before)                          \
  REFRACE_RUNTIME_HOOK(void*, name, (void* self, const void* other)) { \
    const Exclusion exclusion;                                         \
    before(self);                                                      \
    return REFRACE_REAL(name)(self, other);                            \
  }
#define REFRACE_ERROR_HOOKS(type)                                     \
  REFRACE_DESTRUCTOR_HOOK(_ZNSt##type##D0Ev, before_dropping_message) \
  REFRACE_DESTRUCTOR_HOOK(_ZNSt##type##D1Ev, before_dropping_message) \
  REFRACE_DESTRUCTOR_HOOK(_ZNSt##type##D2Ev, before_dropping_message)
// NOLINTEND(bugprone-macro-parentheses)

REFRACE_RUNTIME_HOOK(void, __cxa_end_catch, ()) {
  const Exclusion exclusion;
  before_ending_catch();
  REFRACE_REAL(__cxa_end_catch)();
}

// Of std::exception_ptr.
REFRACE_DESTRUCTOR_HOOK(_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv, [](void* pointer) {
  before_dropping_gnu_exception(field_at<void*>(pointer, 0));
})
REFRACE_DESTRUCTOR_HOOK(__cxa_decrement_exception_refcount, before_dropping_llvm_exception)

REFRACE_ERROR_HOOKS(11logic_error)
REFRACE_ERROR_HOOKS(12domain_error)
REFRACE_ERROR_HOOKS(16invalid_argument)
REFRACE_ERROR_HOOKS(12length_error)
REFRACE_ERROR_HOOKS(12out_of_range)
REFRACE_ERROR_HOOKS(13runtime_error)
REFRACE_ERROR_HOOKS(11range_error)
REFRACE_ERROR_HOOKS(14overflow_error)
REFRACE_ERROR_HOOKS(15underflow_error)
REFRACE_ASSIGNMENT_HOOK(_ZNSt11logic_erroraSERKS_, before_dropping_message)
REFRACE_ASSIGNMENT_HOOK(_ZNSt13runtime_erroraSERKS_, before_dropping_message)

REFRACE_DESTRUCTOR_HOOK(_ZNSt3__14__fs10filesystem16filesystem_errorD0Ev,
                        before_dropping_llvm_paths)
REFRACE_DESTRUCTOR_HOOK(_ZNSt3__14__fs10filesystem16filesystem_errorD1Ev,
                        before_dropping_llvm_paths)
REFRACE_DESTRUCTOR_HOOK(_ZNSt3__14__fs10filesystem16filesystem_errorD2Ev,
                        before_dropping_llvm_paths)

REFRACE_DESTRUCTOR_HOOK(_ZNSt6localeD1Ev, before_dropping_gnu_locale)
REFRACE_DESTRUCTOR_HOOK(_ZNSt6localeD2Ev, before_dropping_gnu_locale)
REFRACE_ASSIGNMENT_HOOK(_ZNSt6localeaSERKS_, before_dropping_gnu_locale)
REFRACE_DESTRUCTOR_HOOK(_ZNSt3__16localeD1Ev, before_dropping_llvm_locale)
REFRACE_DESTRUCTOR_HOOK(_ZNSt3__16localeD2Ev, before_dropping_llvm_locale)
REFRACE_ASSIGNMENT_HOOK(_ZNSt3__16localeaSERKS0_, before_dropping_llvm_locale)

}  // namespace refrace
