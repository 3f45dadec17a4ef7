#include <stdexcept>

#include <refrace/runtime/arc.hpp>
#include <refrace/runtime/box.hpp>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

// Owns a block, so that the leak check sees a missed destructor. Copying a negative one throws.
struct Value {
  explicit Value(int number) : box(Box<int>::make(number)) {}
  Value(const Value& other) : box(other.box.clone()), copies(other.copies + 1) {
    if (*box < 0) throw std::runtime_error("copy");
  }
  Value(Value&&) noexcept = default;

  Box<int> box;
  int copies = 0;
};

template <class>
class SharedTest : public testing::Test {
  LeakCheck leak_check_;
};
using Pointers = testing::Types<Rc<Value, Tiny<LockFree>>, Arc<Value, Tiny<LockFree>>,
                                Arc<Value, Tiny<Spinlock>>>;
TYPED_TEST_SUITE(SharedTest, Pointers, );

template <class C>
class ArcTest : public SharedTest<C> {};
TYPED_TEST_SUITE(ArcTest, Variants, );

TEST(BoxTest, OwnsClonesAndRoundTrips) {
  const LeakCheck leak_check;
  auto a = Box<int>::make(1);
  auto b = a.clone();
  *b = 2;
  EXPECT_EQ(*a, 1);
  a = Box<int>::from_raw(std::move(b).into_raw());
  EXPECT_EQ(*a, 2);
}

struct Nothing {
  static inline int live = 0;
  Nothing() { ++live; }
  Nothing(const Nothing&) { ++live; }
  ~Nothing() { --live; }
};

TEST(BoxTest, OfAnEmptyTypeOrSliceAllocatesNothing) {
  const long blocks = live_blocks();
  auto a = Box<Nothing>::make();
  Box<Dyn<Nothing>> b = a.clone();
  const auto none = Box<int[]>::from_fn(0, [](std::size_t) { return 1; });
  EXPECT_TRUE(a && b && Nothing::live == 2 && none.size() == 0);
  EXPECT_EQ(live_blocks(), blocks);
  a.reset();
  b.reset();
  EXPECT_EQ(Nothing::live, 0);
}

// The base is not at the start, and has no virtual destructor.
struct Base {
  int side = 3;
};
struct Middle : Value, Base {
  Middle() : Value(1) {}
};
struct alignas(64) Derived : Nothing, Middle {};

TEST(BoxTest, OfABaseOrASlice) {
  const LeakCheck leak_check;
  Box<Dyn<Base>> base = Box<Dyn<Middle>>(Box<Derived>::make());
  base = Box<Dyn<Base>>::from_raw(std::move(base).into_raw());
  EXPECT_TRUE(base->side == 3 && Nothing::live == 1);
  base.reset();
  EXPECT_EQ(Nothing::live, 0);

  auto slice = Box<Value[]>::from_fn(3, [](std::size_t i) { return Value(static_cast<int>(i)); });
  EXPECT_TRUE(slice.clone()[2].copies == 1 && *slice[2].box == 2 && (*slice).size() == 3);
  *slice[1].box = -1;
  EXPECT_THROW(slice.clone(), std::runtime_error);
}

template <template <class, class> class Pointer, class C>
void check_unsized() {
  auto derived = Pointer<Derived, C>::make();
  Pointer<Dyn<Base>, C> base = Pointer<Dyn<Middle>, C>(derived);
  EXPECT_TRUE(base.get() == derived.get() && base.strong_count() == 2 && !base.get_mut());
  derived.reset();
  base.get_mut()->side = 4;
  const auto weak = base.downgrade();
  EXPECT_TRUE(weak.upgrade()->side == 4 && weak.weak_count() == 1);
  base.reset();
  EXPECT_TRUE(!weak.upgrade() && Nothing::live == 0);

  const Value values[] = {Value(1), Value(2)};
  auto slice = Pointer<Value[], C>::from(values);
  const auto copy = slice;
  const auto weak_slice = slice.downgrade();
  slice.reset();
  EXPECT_TRUE(*copy[1].box == 2 && (*copy).size() == 2 && weak_slice.upgrade().ptr_eq(copy));
  const Value failing[] = {Value(1), Value(-1)};
  EXPECT_THROW(decltype(slice)::from(failing), std::runtime_error);
}

TYPED_TEST(ArcTest, OfABaseOrASlice) {
  check_unsized<Rc, TypeParam>();
  check_unsized<Arc, TypeParam>();
}

TYPED_TEST(SharedTest, CountsAndLimits) {
  auto a = TypeParam::make(1);
  const auto weak = a.downgrade();
  {
    const TypeParam more[] = {a, weak.upgrade()};
    const auto second_weak = a.downgrade();
    EXPECT_FATAL("count-overflow", TypeParam{a});
    EXPECT_FATAL("count-overflow", weak.upgrade());
    EXPECT_FATAL("count-overflow", a.downgrade());
    EXPECT_FATAL("count-overflow", typename TypeParam::Weak{weak});
    EXPECT_TRUE(more[1].ptr_eq(a) && second_weak.ptr_eq(weak));
    EXPECT_TRUE(a.strong_count() == 3 && a.weak_count() == 2 && weak.weak_count() == 2);
  }
  a.reset();
  EXPECT_TRUE(!weak.upgrade() && weak.strong_count() == 0 && weak.weak_count() == 0);
  const typename TypeParam::Weak none;
  EXPECT_TRUE(!none.upgrade() && none.ptr_eq({}) && none.weak_count() == 0);
}

TYPED_TEST(SharedTest, AWeakStopsGetMutAndMakeMutMoves) {
  auto a = TypeParam::make(1);
  const auto weak = a.downgrade();
  EXPECT_EQ(a.get_mut(), nullptr);
  const auto unchanged = [&] { EXPECT_TRUE(weak.upgrade().ptr_eq(a) && *a->box == 1); };
  EXPECT_EQ(fail_each_allocation([&] { a.make_mut(); }, unchanged), 1);
  EXPECT_TRUE(a->copies == 0 && *a->box == 1 && !weak.upgrade());
  const Value* before = a.get();
  EXPECT_TRUE(&a.make_mut() == before && a.get_mut() == before);
}

TYPED_TEST(SharedTest, MakeMutCopiesASharedValue) {
  auto a = TypeParam::make(-1);
  const auto b = a;
  EXPECT_THROW(a.make_mut(), std::runtime_error);
  EXPECT_TRUE(a.ptr_eq(b) && a.strong_count() == 2);
  *b->box = 1;
  *a.make_mut().box = 2;
  EXPECT_TRUE(a->copies == 1 && *b->box == 1 && b.strong_count() == 1);
}

TYPED_TEST(SharedTest, TryUnwrapMindsOwnersButNotWeaks) {
  auto a = TypeParam::make(1);
  auto b = a;
  const auto weak = a.downgrade();
  EXPECT_TRUE(!a.try_unwrap() && a);
  EXPECT_FALSE(std::move(b).into_inner());
  EXPECT_EQ(*a.try_unwrap().value().box, 1);
  EXPECT_TRUE(!a && !weak.upgrade());
}

TYPED_TEST(SharedTest, NewCyclic) {
  typename TypeParam::Weak kept;
  const auto a = TypeParam::new_cyclic([&](const auto& weak) {
    EXPECT_FALSE(weak.upgrade());
    kept = weak;
    return Value(1);
  });
  EXPECT_TRUE(a.strong_count() == 1 && a.weak_count() == 1 && kept.upgrade().ptr_eq(a));
  const auto fails = [&](const auto& weak) -> Value {
    kept = weak;
    throw std::runtime_error("build");
  };
  EXPECT_THROW(TypeParam::new_cyclic(fails), std::runtime_error);
  EXPECT_FALSE(kept.upgrade());
}

TYPED_TEST(SharedTest, RawPointersLeaveCountsAlone) {
  using Weak = typename TypeParam::Weak;
  const Value* raw = TypeParam::make(1).into_raw();
  const auto a = TypeParam::from_raw(raw);
  const Value* raw_weak = a.downgrade().into_raw();
  const Weak weak = Weak::from_raw(raw_weak);
  EXPECT_TRUE(raw == a.get() && raw_weak == raw && a.strong_count() == 1 && a.weak_count() == 1);
  EXPECT_TRUE(Weak::from_raw(Weak().into_raw()).ptr_eq({}));
}

TYPED_TEST(ArcTest, ExactlyOneIntoInnerWins) {
  for (int round = 0; round < 200; ++round) {
    Arc<int, TypeParam> handles[2] = {Arc<int, TypeParam>::make(1)};
    handles[1] = handles[0];
    int got[2] = {};
    race(2, [&](int i) { got[i] = std::move(handles[i]).into_inner().value_or(0); });
    ASSERT_EQ(got[0] + got[1], 1);
  }
}

TYPED_TEST(ArcTest, GetMutRacesWeakCount) {
  auto a = Arc<int, TypeParam>::make(1);
  const auto b = a;
  race(2, [&](int thread) {
    for (int i = 0; i < 100'000; ++i) {
      ASSERT_TRUE(thread == 0 ? a.get_mut() == nullptr : b.weak_count() == 0);
    }
  });
}

TYPED_TEST(ArcTest, GetMutNeverMissesAnOwnerThatTradesHandles) {
  auto a = Arc<int, TypeParam>::make(1);
  auto b = a;
  race(2, [&](int thread) {
    for (int i = 0; i < 100'000; ++i) {
      if (thread == 0) {
        ASSERT_EQ(a.get_mut(), nullptr);
      } else {
        const auto weak = b.downgrade();
        b.reset();
        b = weak.upgrade();
      }
    }
  });
}

TYPED_TEST(ArcTest, ASlotLosesNoUpdate) {
  using Counter = Arc<int, TypeParam>;
  ArcSlot<int, TypeParam> slot(Counter::make(0));
  race(4, [&](int) {
    for (int i = 0; i < 5000; ++i) {
      Counter seen = slot.load();
      Counter next;
      do {
        next = Counter::make(*seen + 1);
      } while (!slot.compare_exchange(seen, next));
    }
  });
  Counter last = slot.exchange({});
  EXPECT_TRUE(*last == 20'000 && last.get_mut() != nullptr);
}

}  // namespace
}  // namespace refrace::rt::test
