// Real threads. The extended tests run these under TSan and ASan.
#include <vector>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

constexpr int kRounds = 200;
constexpr int kSteps = 30'000;

RUNTIME_SUITE(RacesTest, Variants);

TYPED_TEST(RacesTest, RetainsRaceTheSideTable) {
  for (int round = 0; round < 10; ++round) {
    const auto x = this->make_strong();
    for (const bool retain : {true, false}) {
      race(16, [&](int) {
        for (int i = 0; i < 128; ++i) retain ? void(RT::retain(x.get())) : RT::release(x.get());
      });
      ASSERT_EQ(x.retain_count(), retain ? 2049U : 1U);
    }
  }
  EXPECT_EQ(this->deaths, 10);
}

TYPED_TEST(RacesTest, TeardownSeesEveryOwnersWrites) {
  for (int round = 0; round < kRounds; ++round) {
    Object* x = RT::retain(this->make([](Object* self) { EXPECT_EQ(value_of(self), 1); }));
    race(2, [&](int thread) {
      if (thread == 0) value_of(x) = 1;
      RT::release(x);
    });
  }
  EXPECT_EQ(this->deaths, kRounds);
}

TYPED_TEST(RacesTest, WeakVariablesGoWhileTheTargetDies) {
  for (int round = 0; round < kRounds; ++round) {
    auto x = this->make_strong();
    std::vector<typename RT::Weak> weaks(50, typename RT::Weak(x));
    typename RT::Unowned unowned(x);
    race(3, [&](int thread) {
      if (thread == 0) x.reset();
      if (thread == 1) weaks.clear();
      if (thread == 2) std::exchange(unowned, {}).try_load();
    });
  }
  EXPECT_EQ(this->deaths, kRounds);
}

TYPED_TEST(RacesTest, UniqueNeverMissesAnOwnerThatTradesHandles) {
  const auto x = this->make_strong();
  auto other = x;
  race(2, [&](int thread) {
    for (int i = 0; i < kSteps; ++i) {
      if (thread == 0) {
        for (int j = 0; j < 10; ++j) ASSERT_FALSE(x.is_unique());
      } else {
        const typename RT::Weak weak(other);
        other.reset();
        other = weak.load();
      }
    }
  });
}

TYPED_TEST(RacesTest, WhatAlwaysNamesALiveObjectNeverReadsNil) {
  const auto owner = this->make_strong();
  auto current = this->make_strong();
  typename RT::Weak weak(current);
  RT::set_associated(owner.get(), nullptr, current.get(), Policy::Weak);
  race(3, [&](int thread) {
    for (int i = 0; i < kSteps; ++i) {
      if (thread == 0) {
        auto next = this->make_strong();
        weak.store(next);
        RT::set_associated(owner.get(), nullptr, next.get(), i % 3 ? Policy::Weak : Policy::Retain);
        current = std::move(next);
      } else {
        const auto seen =
            thread == 1 ? weak.load()
                        : RT::Strong::adopt(RT::get_associated_retained(owner.get(), nullptr));
        ASSERT_TRUE(seen && value_of(seen.get()) == 0);
      }
    }
  });
  EXPECT_EQ(this->deaths, kSteps);
}

TYPED_TEST(RacesTest, NoLoadGetsAnObjectThatAWriterFoundUnique) {
  typename RT::Slot slot(this->make_strong());
  race(4, [&](int thread) {
    for (int i = 0; i < kSteps; ++i) {
      if (thread < 2) {
        auto old = slot.exchange(this->make_strong());
        if (i % 2 == 0) old = slot.exchange(std::move(old));  // the same target, stored again
        if (old.is_unique()) value_of(old.get()) = -1;
      } else {
        ASSERT_EQ(value_of(slot.load().get()), 0);
      }
    }
  });
  EXPECT_EQ(this->deaths, 2 * kSteps);
  EXPECT_EQ(slot.load().retain_count(), 2U);
}

TYPED_TEST(RacesTest, WeakStoresCopiesAndMovesKeepTheCountExact) {
  const auto x = this->make_strong();
  typename RT::Weak shared;
  race(4, [&](int thread) {
    for (int i = 0; i < kSteps; ++i) {
      typename RT::Weak own;
      if ((thread + i) % 4 == 0) shared.store(x);
      if ((thread + i) % 4 == 1) own = shared;
      if ((thread + i) % 4 == 2) own = std::move(shared);
      if ((thread + i) % 4 == 3) shared.load();  // NOLINT(bugprone-use-after-move): now nil
    }
  });
  shared.reset();
  EXPECT_TRUE(x.is_unique());
}

TYPED_TEST(RacesTest, WritersOfDifferentKeysLoseNothing) {
  const auto owner = this->make_strong();
  race(3, [&](int thread) {
    for (int i = 0; i < kSteps / 3; ++i) {
      const void* own = key(i % 5 * 3 + thread);
      const auto value = i % 3 == 0 ? typename RT::Strong() : this->make_strong();
      RT::set_associated(owner.get(), own, value.get(), Policy::RetainNonatomic);
      ASSERT_EQ(RT::get_associated(owner.get(), own), value.get());
    }
  });
}

TYPED_TEST(RacesTest, EveryAssociatedValueDiesOnce) {
  const auto owner = this->make_strong();
  race(4, [&](int thread) {
    for (int i = 0; i < kSteps / 3; ++i) {
      const typename RT::PoolScope pool;
      const Policy policy = (i + thread) % 4 == 0 ? Policy::Weak : Policy::Retain;
      RT::set_associated(owner.get(), key(i % 3), this->make_strong().get(), policy);
      if (Object* value = RT::get_associated(owner.get(), key(thread % 3))) {
        ASSERT_EQ(value_of(value), 0);
      }
      if (i % 16 == thread) RT::remove_all_associated(owner.get());
    }
  });
  RT::remove_all_associated(owner.get());
  EXPECT_EQ(this->deaths, 4 * (kSteps / 3));
}

}  // namespace
}  // namespace refrace::rt::test
