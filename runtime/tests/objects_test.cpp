// Counts, the life cycle, weak variables and slots, on one thread.
#include <stdexcept>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

RUNTIME_SUITE(ObjectsTest, Variants);
RUNTIME_SUITE(LimitsTest, TinyVariants);

TYPED_TEST(ObjectsTest, AllocIsOneZeroedAlignedBlock) {
  Class* cls = this->classes.define({.fields_size = 8});
  RT::release(RT::new_object(cls));  // fills the method cache
  const long before = live_blocks();
  Object* x = RT::new_object(cls);
  EXPECT_EQ(live_blocks(), before + 1);
  EXPECT_TRUE(to_word(x) % 16 == 0 && fields<long>(x) == 0 && RT::is_unique(x));
  RT::release(x);
  EXPECT_FATAL("nil-argument", RT::alloc(nullptr));
}

TYPED_TEST(ObjectsTest, RetainAndRelease) {
  Object* x = this->make();
  for (int i = 0; i < 33; ++i) RT::retain(x);
  EXPECT_EQ(RT::retain_count(x), 34U);
  for (int i = 0; i < 31; ++i) RT::release(x);
  EXPECT_EQ(RT::retain_count(x), 3U);
  for (int i = 0; i < 3; ++i) RT::release(x);
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(ObjectsTest, TheCountSpillsPast255ForGood) {
  Object* x = RT::unowned_retain(this->make());
  for (int i = 1; i < 255; ++i) RT::retain(x);
  EXPECT_FALSE(RT::has_side_table(x));
  const auto unchanged = [&] { EXPECT_EQ(RT::retain_count(x), 255U); };
  EXPECT_EQ(fail_each_allocation([&] { RT::retain(x); }, unchanged), 1);
  EXPECT_EQ(RT::retain_count(x), 256U);
  for (int i = 0; i < 256; ++i) RT::release(x);
  EXPECT_TRUE(RT::has_side_table(x) && RT::state_of(x) == State::Destroyed);
  RT::unowned_release(x);
}

TYPED_TEST(ObjectsTest, DestructorRetainsAndReleasesSelf) {
  RT::release(this->make([](Object* self) {
    for (int i = 0; i < 300; ++i) ASSERT_EQ(RT::retain_count(RT::retain(self)), 0U);
    EXPECT_TRUE(RT::try_retain(self) == nullptr && RT::state_of(self) == State::Dying);
    for (int i = 0; i < 299; ++i) RT::release(self);
    RT::autorelease(self);
    EXPECT_FATAL("over-release", RT::release(self));
  }));
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(ObjectsTest, AnEscapedReferenceIsFatalAndTeardownStillEnds) {
  EXPECT_FATAL("escaped-reference", RT::release(this->make(RT::retain)));
}

TYPED_TEST(ObjectsTest, AThrowingDestructorOrConstructorLeaksNothing) {
  Object* x = this->make([](Object*) { throw std::runtime_error("destructor"); });
  RT::set_associated(x, nullptr, this->make_strong().get(), Policy::Retain);
  EXPECT_THROW(RT::release(x), std::runtime_error);
  EXPECT_THROW(RT::alloc_with(this->probe_class, [](Object*) { throw std::runtime_error("fill"); }),
               std::runtime_error);
  EXPECT_EQ(this->deaths, 2);
}

TYPED_TEST(ObjectsTest, UnownedAfterDeath) {
  auto x = this->make_strong();
  const typename RT::Unowned unowned(x);
  EXPECT_TRUE(unowned.load() == x && !x.is_unique() && !RT::has_side_table(x.get()));
  x.reset();
  EXPECT_EQ(RT::state_of(unowned.get()), State::Destroyed);
  EXPECT_FALSE(unowned.try_load());
  EXPECT_FATAL("unowned-after-death", unowned.load());
  EXPECT_FATAL("over-release", RT::release(unowned.get()));
  EXPECT_FATAL("escaped-reference", RT::retain(unowned.get()));
}

TYPED_TEST(ObjectsTest, TakingTheImplicitUnownedCountIsFatal) {
  const auto x = this->make_strong();
  EXPECT_FATAL("over-release", RT::unowned_release(x.get()));
  EXPECT_TRUE(x.is_unique());
}

TYPED_TEST(ObjectsTest, DestroyedFreedGone) {
  const long before = live_blocks();
  auto x = this->make_strong();
  typename RT::Weak weak(x);
  typename RT::Unowned unowned(x);
  x.reset();
  EXPECT_TRUE(weak.target_state() == State::Destroyed && live_blocks() == before + 2);
  unowned.reset();
  EXPECT_TRUE(weak.target_state() == State::Freed && live_blocks() == before + 1);
  weak.reset();
  EXPECT_EQ(live_blocks(), before);
}

TYPED_TEST(ObjectsTest, WeakSelfInDestructor) {
  typename RT::Weak weak;
  auto x = this->make_strong([&](Object* self) {
    EXPECT_FALSE(weak.load());
    WeakVariable late;
    EXPECT_EQ(RT::weak_store(late, self), nullptr);
    EXPECT_EQ(RT::weak_init(late, self), nullptr);
  });
  weak.store(x);
  x.reset();
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(ObjectsTest, CopyAndMoveWeak) {
  const auto x = this->make_strong();
  WeakVariable a, b, c;
  EXPECT_EQ(RT::weak_init(a, x.get()), x.get());
  RT::weak_copy(b, a);
  RT::weak_move(c, a);
  EXPECT_EQ(RT::weak_load_retained(a), nullptr);
  for (WeakVariable* v : {&b, &c}) {
    EXPECT_TRUE(RT::Strong::adopt(RT::weak_load_retained(*v)) == x);
    EXPECT_FALSE(x.is_unique());
    RT::weak_destroy(*v);
  }
  EXPECT_TRUE(x.is_unique());
}

TYPED_TEST(ObjectsTest, AFailedWeakStoreKeepsTheOldTarget) {
  const auto old = this->make_strong();
  const auto fresh = this->make_strong();
  typename RT::Weak weak(old);
  const auto unchanged = [&] { EXPECT_TRUE(weak.load() == old); };
  EXPECT_EQ(fail_each_allocation([&] { weak.store(fresh); }, unchanged), 1);
  EXPECT_TRUE(weak.load() == fresh && old.is_unique());
}

TYPED_TEST(ObjectsTest, TaggedPointersAndOtherImmortals) {
  Object* tagged = make_tagged(5, UINT64_MAX >> 4);
  EXPECT_TRUE(tagged_class_index(tagged) == 5 && tagged_payload(tagged) == UINT64_MAX >> 4);
  Object* made = RT::alloc_immortal(this->classes.define({}));
  for (Object* x : {tagged, made, static_cast<Object*>(this->probe_class)}) {
    const typename RT::Weak weak(x);
    const typename RT::Slot slot(RT::Strong::retain(x));
    RT::release(x);
    RT::unowned_release(RT::autorelease(x));
    EXPECT_TRUE(weak.load().get() == x && slot.load().get() == x && RT::unowned_load(x) == x);
    EXPECT_TRUE(RT::retain_count(x) == SIZE_MAX && !RT::is_unique(x) && RT::pooled_count() == 0);
  }
  RT::set_associated(made, nullptr, this->make_strong().get(), Policy::Retain);
  RT::dispose_immortal(made);
  EXPECT_EQ(this->deaths, 1);
  EXPECT_EQ(RT::retain_count(nullptr), 0U);
}

TYPED_TEST(ObjectsTest, AssignmentReleasesTheOldValueLast) {
  typename RT::Strong inner = this->make_strong();
  Object* kept = inner.get();
  auto outer = this->make_strong([&](Object*) { inner.reset(); });
  const auto& same = outer;
  outer = same;
  outer = inner;
  EXPECT_TRUE(outer.get() == kept && outer.is_unique() && this->deaths == 1);
}

TYPED_TEST(ObjectsTest, SlotOperations) {
  const auto a = this->make_strong();
  auto b = this->make_strong();
  typename RT::Slot slot;
  EXPECT_FALSE(slot.exchange(a));
  typename RT::Strong expected;
  EXPECT_FALSE(slot.compare_exchange(expected, b));
  EXPECT_TRUE(expected == a && a.retain_count() == 3 && b.is_unique());
  EXPECT_TRUE(slot.compare_exchange(expected, b));
  EXPECT_TRUE(!b && a.retain_count() == 2 && slot.load().retain_count() == 2);
  slot.store(this->make_strong([&](Object*) { EXPECT_FALSE(slot.exchange(a)); }));
  slot.store({});  // the destructor uses the slot, so no lock can be held
  EXPECT_TRUE(slot.load() == a && this->deaths == 2);
}

TYPED_TEST(LimitsTest, RetainAtTheLimit) {
  const auto x = this->make_strong();
  const typename RT::Weak weak(x);
  const typename RT::Slot slot(x);
  typename RT::Strong more[] = {x, x, x};
  EXPECT_FATAL("count-overflow", RT::retain(x.get()));
  EXPECT_FATAL("count-overflow", weak.load());
  EXPECT_FATAL("count-overflow", slot.load());
  more[0].reset();
  EXPECT_EQ(slot.load().retain_count(), 5U);  // nothing changed, and nothing stayed locked
}

TYPED_TEST(LimitsTest, UnownedAndWeakAtTheLimit) {
  const auto x = this->make_strong();
  const typename RT::Unowned unowned(x), second_unowned(x);
  EXPECT_FATAL("count-overflow", RT::unowned_retain(x.get()));
  const typename RT::Weak weak(x), second_weak(x);
  typename RT::Weak third;
  EXPECT_FATAL("count-overflow", third.store(x));
  EXPECT_FATAL("count-overflow", third = weak);
  EXPECT_TRUE(!third.load() && weak.load() == x);
}

// A Reader that is kept open stands for a thread suspended in the middle of a load.
class PinnedCellTest : public RuntimeTest<LockFree> {
 protected:
  using R = Runtime<LockFree>;
  using Reader = detail::PinnedCell<detail::StrongTarget<LockFree>>::Reader;

  SlotVariable slot;
};

TEST_F(PinnedCellTest, AWriterCountsEveryReaderBeforeItSwaps) {
  R::slot_store(slot, make());
  {
    const Reader first(slot.word), second(slot.word);
    const auto taken = R::Strong::adopt(R::slot_exchange(slot, nullptr));
    EXPECT_EQ(taken.retain_count(), 3U);
  }
  EXPECT_EQ(deaths, 1);
}

TEST_F(PinnedCellTest, StoringTheSameTargetAgainKeepsCountsExact) {
  const auto x = make_strong();
  R::slot_store(slot, R::retain(x.get()));
  auto* older = new Reader(slot.word);
  R::slot_store(slot, R::slot_exchange(slot, nullptr));
  auto* newer = new Reader(slot.word);
  delete older;  // takes off the newer reader's pin, and leaves it a count
  EXPECT_EQ(x.retain_count(), 3U);
  delete newer;
  EXPECT_TRUE(x.retain_count() == 2 && slot.word == to_word(x.get()));
  R::slot_destroy(slot);
}

TEST_F(PinnedCellTest, AReaderOfAnOldTrieDelaysNoRelease) {
  const auto owner = make_strong();
  for (int k : {1, 2}) R::set_associated(owner.get(), key(k), make_strong().get(), Policy::Retain);
  const detail::PinnedCell<detail::Trie<LockFree::kTrieBits>>::Reader reader(
      detail::Counting<LockFree>::side_table(owner.get())->associations);
  R::set_associated(owner.get(), key(1), nullptr, Policy::Retain);
  EXPECT_EQ(deaths, 1);
  R::remove_all_associated(owner.get());
  EXPECT_EQ(deaths, 2);
}

RUNTIME_SUITE(InspectionTest, Variants);

TYPED_TEST(InspectionTest, AStaticObjectIsImmortalAndOffTheHeap) {
  Class* number = this->classes.template define_for<int>("Number");
  const long blocks = live_blocks();
  StaticObject<int> seven(number, 7);
  const typename RT::Weak weak(seven.get());
  RT::release(seven.get());
  RT::release(seven.get());
  EXPECT_EQ(fields<int>(weak.load().get()), 7);
  EXPECT_TRUE(RT::is_immortal(seven.get()) && RT::is_member_of(seven.get(), number));
  EXPECT_EQ(live_blocks(), blocks);
  EXPECT_FATAL("bad-class", StaticObject<char>{number});
}

TYPED_TEST(InspectionTest, ADumpHasTheCountsAndWhereTheyAre) {
  const auto counts = [](Object* x) { return RT::dump(x).substr(RT::dump(x).find('>') + 2); };
  auto x = this->make_strong();
  const typename RT::Unowned unowned(x);
  EXPECT_TRUE(RT::dump(x.get()).starts_with("<Probe 0x"));
  EXPECT_EQ(counts(x.get()), "live, strong 1, unowned 2, inline");
  const typename RT::Weak weak(x);
  RT::set_associated(x.get(), key(1), this->probe_class, Policy::Assign);
  EXPECT_EQ(counts(x.get()), "live, strong 1, unowned 2, weak 2, in a side table, associations");
  x.reset();
  EXPECT_TRUE(counts(unowned.get()).starts_with("destroyed, strong 0, unowned 1, weak 2"));
  EXPECT_EQ(counts(this->probe_class), "immortal");
  EXPECT_EQ(RT::dump(nullptr), "nil");
}

}  // namespace
}  // namespace refrace::rt::test
