// What all the runtime's tests share. Some of their cases are drawn from the test suites of objc4,
// libobjc2, Swift and Rust.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <new>
#include <string>

#include <refrace/runtime/runtime.hpp>

namespace refrace::rt::test {

// Blocks and bytes from operator new, in the whole process.
long live_blocks();
long live_bytes();

// Runs `action` with its first allocation failing, then its second, and so on until it succeeds.
// Calls `after_failure` each time, and returns how many times that was.
int fail_each_allocation(const std::function<void()>& action,
                         const std::function<void()>& after_failure);

// The name of the cause that `action` was fatal with, or "none".
std::string fatal_cause(const std::function<void()>& action);

// Calls body(0) to body(threads - 1) at once, each on its own thread, and waits for them.
void race(int threads, const std::function<void(int)>& body);

// Runs `action` on a thread with a stack of this size, and waits for it.
void run_on_stack(std::size_t bytes, std::function<void()> action);

// Makes fatal misuse throw, and fails any test that leaves a block behind.
class LeakCheck {
 public:
  LeakCheck();
  ~LeakCheck();

 private:
  FatalHandler previous_;
  long blocks_;
};

template <class Variant>
struct Tiny : Variant {
  static constexpr std::uint32_t kInlineStrongMax = 2;
  static constexpr std::uint32_t kStrongMax = 5;
  static constexpr std::uint32_t kUnownedMax = 3;
  static constexpr std::uint32_t kWeakMax = 3;
  static constexpr std::size_t kArcCountMax = 3;
  static constexpr std::size_t kPoolPageEntries = 2;
  static constexpr std::size_t kMethodCacheEntries = 1;
  static constexpr std::size_t kTypeIdMax = 3;
  static constexpr unsigned kTrieBits = 1;
  static constexpr std::size_t kLockStripes = 1;
};

using Variants = testing::Types<LockFree, Spinlock>;
using TinyVariants = testing::Types<Tiny<LockFree>, Tiny<Spinlock>>;

using Script = std::function<void(Object* self)>;

// The fields of a test object.
struct Probe {
  std::atomic<int>* deaths;
  Script on_death;
  int value = 0;

  static void destroy(Object* self);
};

inline int& value_of(Object* x) { return fields<Probe>(x).value; }
inline const void* key(std::uintptr_t n) { return from_word<void>(n); }

template <class C>
class RuntimeTest : public testing::Test {
 protected:
  ~RuntimeTest() override { Pools<C>::drain_thread(); }

  // +1.
  Object* make(Script on_death = nullptr) {
    return Objects<C>::template emplace<Probe>(probe_class, &deaths, std::move(on_death));
  }
  Strong<C> make_strong(Script on_death = nullptr) {
    return Strong<C>::adopt(make(std::move(on_death)));
  }

  LeakCheck leak_check;
  std::atomic<int> deaths{0};
  ClassRegistry<C> classes;
  Class* probe_class =
      classes.define({.name = "Probe", .fields_size = sizeof(Probe), .destructor = Probe::destroy});
};

}  // namespace refrace::rt::test

// The runtime under test, inside a typed test.
#define RT Runtime<TypeParam>
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names of types
#define RUNTIME_SUITE(Suite, Configs)     \
  template <class C>                      \
  class Suite : public RuntimeTest<C> {}; \
  TYPED_TEST_SUITE(Suite, Configs, )
// NOLINTEND(bugprone-macro-parentheses)
#define EXPECT_FATAL(cause, ...) EXPECT_EQ(fatal_cause([&] { __VA_ARGS__; }), cause)
