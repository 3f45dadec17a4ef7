// Pools, the handoff, strong variables and properties.
#include <stdexcept>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

RUNTIME_SUITE(PoolsTest, Variants);
RUNTIME_SUITE(SmallPagesTest, TinyVariants);

TYPED_TEST(PoolsTest, PopClosesInnerPools) {
  const PoolToken a = RT::pool_push();
  const PoolToken b = RT::pool_push();
  RT::autorelease(this->make());
  RT::pool_pop(a);
  EXPECT_EQ(this->deaths, 1);
  const typename RT::PoolScope first, second;  // in the same places, with new tokens
  EXPECT_FATAL("bad-pool-token", RT::pool_pop(b));
  EXPECT_FATAL("bad-pool-token", RT::pool_pop(PoolToken{}));
}

TYPED_TEST(PoolsTest, ADestructorAddsMoreThanAPage) {
  const PoolToken token = RT::pool_push();
  RT::autorelease(this->make([&](Object*) { EXPECT_EQ(this->deaths, 514); }));
  RT::autorelease(this->make([&](Object*) {
    RT::pool_push();
    for (int i = 0; i < 512; ++i) RT::autorelease(this->make());
  }));
  RT::pool_pop(token);
  EXPECT_EQ(this->deaths, 514);
}

TYPED_TEST(PoolsTest, WithNoPoolEntriesWaitForThreadExit) {
  race(1, [&](int) {
    // Constructed first, so destroyed after the pools have been drained once.
    thread_local const auto late =
        this->make_strong([&](Object*) { RT::autorelease(this->make()); });
    RT::autorelease(this->make([&](Object*) { RT::autorelease(this->make()); }));
    RT::autorelease_return_value(this->make());
    EXPECT_EQ(this->deaths, 0);
  });
  EXPECT_EQ(this->deaths, 5);
}

TYPED_TEST(PoolsTest, AClaimedHandoffSkipsThePool) {
  const typename RT::PoolScope pool;
  Object* x = RT::retain_autoreleased_return_value(RT::autorelease_return_value(this->make()));
  EXPECT_TRUE(RT::retain_count(x) == 1 && RT::pooled_count() == 0);
  RT::release(x);
}

TYPED_TEST(PoolsTest, AnUnclaimedHandoffIsAutoreleased) {
  const PoolToken token = RT::pool_push();
  const auto x = RT::Strong::retain(RT::autorelease_return_value(this->make()));
  EXPECT_EQ(x.retain_count(), 2U);
  RT::pool_pop(token);
  EXPECT_EQ(x.retain_count(), 1U);
}

TYPED_TEST(PoolsTest, APushOrAnotherClaimFlushesTheHandoff) {
  const typename RT::PoolScope outer;
  Object* x = RT::autorelease_return_value(this->make());
  RT::pool_pop(RT::pool_push());
  RT::autorelease_return_value(this->make());
  const auto claimed = RT::Strong::adopt(RT::retain_autoreleased_return_value(x));
  EXPECT_TRUE(claimed.retain_count() == 2 && RT::pooled_count() == 2 && this->deaths == 0);
}

TYPED_TEST(PoolsTest, TokensOfRunningDrainsAndOtherThreadsAreFatal) {
  const PoolToken outer = RT::pool_push();
  const PoolToken inner = RT::pool_push();
  race(1, [&](int) {
    const typename RT::PoolScope own;
    EXPECT_FATAL("bad-pool-token", RT::pool_pop(outer));
  });
  RT::autorelease(this->make([&](Object*) {
    EXPECT_FATAL("bad-pool-token", RT::pool_pop(inner));
    EXPECT_FATAL("bad-pool-token", RT::pool_pop(outer));
    EXPECT_FATAL("bad-pool-token", RT::drain_thread());
    RT::run_loop_turn([&] { RT::autorelease(this->make()); });
  }));
  RT::pool_pop(inner);
  RT::pool_pop(outer);
  EXPECT_EQ(this->deaths, 2);
}

TYPED_TEST(PoolsTest, AThrowDoesNotStopADrain) {
  const auto turn = [&] {
    RT::autorelease(this->make());
    RT::autorelease(this->make([](Object*) { throw std::runtime_error("destructor"); }));
    throw std::logic_error("callback");
  };
  EXPECT_THROW(RT::run_loop_turn(turn), std::logic_error);
  EXPECT_EQ(this->deaths, 2);
}

TYPED_TEST(PoolsTest, PagesAre4096BytesAndOneIsKept) {
  const auto x = this->make_strong();
  const long blocks = live_blocks();
  const long bytes = live_bytes();
  RT::run_loop_turn([&] {
    for (int i = 1; i < 505 * 10; ++i) RT::autorelease(RT::retain(x.get()));
    EXPECT_EQ(live_blocks() - blocks, 10 + 1);  // and x's side table
    EXPECT_EQ((live_bytes() - bytes) / 4096, 10);
  });
  EXPECT_EQ(live_blocks() - blocks, 1 + 1);
}

TYPED_TEST(SmallPagesTest, AutoreleaseConsumesEvenWithoutAPage) {
  const auto x = this->make_strong();
  const typename RT::Weak forms_the_side_table(x);
  const typename RT::PoolScope pool;
  RT::autorelease(this->make());
  const auto unchanged = [&] { EXPECT_EQ(x.retain_count(), 1U); };
  EXPECT_EQ(fail_each_allocation([&] { RT::autorelease(RT::retain(x.get())); }, unchanged), 1);
  EXPECT_EQ(RT::pooled_count(), 2U);
}

TYPED_TEST(PoolsTest, Properties) {
  this->classes.add_method(
      this->probe_class, &selectors::kCopy,
      [](Object*, Selector, std::uintptr_t) { return to_word(make_tagged(0, 1)); });
  const auto x = this->make_strong();
  SlotVariable atomic;
  Object* plain = nullptr;
  RT::set_property(atomic, x.get());
  RT::set_property(plain, x.get());
  RT::store_strong(&plain, plain);
  EXPECT_TRUE(RT::get_property(plain) == x.get() && x.retain_count() == 3);
  RT::release(RT::retain_autoreleased_return_value(RT::get_property(atomic)));
  RT::set_property(atomic, x.get(), Setter::Copy);
  RT::set_property(plain, x.get(), Setter::Copy);
  EXPECT_TRUE(RT::get_property(atomic) == make_tagged(0, 1) && plain == make_tagged(0, 1));
  EXPECT_TRUE(x.is_unique());
}

}  // namespace
}  // namespace refrace::rt::test
