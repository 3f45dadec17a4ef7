#include <array>
#include <map>
#include <random>
#include <stdexcept>

#include "support.hpp"

namespace refrace::rt::test {
namespace {

RUNTIME_SUITE(AssociationsTest, Variants);

TYPED_TEST(AssociationsTest, RetainUnderTwentyKeys) {
  const auto owner = this->make_strong();
  const auto value = this->make_strong();
  for (int k = 0; k < 20; ++k) RT::set_associated(owner.get(), key(k), value.get(), Policy::Retain);
  EXPECT_EQ(value.retain_count(), 21U);
  RT::run_loop_turn([&] {
    for (int k = 0; k < 20; ++k) EXPECT_EQ(RT::get_associated(owner.get(), key(k)), value.get());
    EXPECT_EQ(value.retain_count(), 41U);
  });
  EXPECT_EQ(value.retain_count(), 21U);
}

TYPED_TEST(AssociationsTest, TheOldPolicyDisposes) {
  const auto owner = this->make_strong();
  RT::set_associated(owner.get(), nullptr, this->make_strong().get(), Policy::RetainNonatomic);
  EXPECT_EQ(RT::retain_count(RT::get_associated(owner.get(), nullptr)), 1U);
  RT::set_associated(owner.get(), nullptr, nullptr, Policy::Assign);
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(AssociationsTest, AssignNeverDereferences) {
  const auto owner = this->make_strong();
  for (const std::uintptr_t bits : {1223UL, 1224UL, ~15UL}) {
    RT::set_associated(owner.get(), nullptr, from_word(bits), Policy::Assign);
    EXPECT_EQ(to_word(RT::get_associated(owner.get(), nullptr)), bits);
  }
}

TYPED_TEST(AssociationsTest, ValuesDieWithTheOwner) {
  Object* owner = this->make();
  for (int k = 0; k < 200; ++k) {
    RT::set_associated(owner, key(k), this->make_strong().get(), Policy::Retain);
  }
  RT::release(owner);
  EXPECT_EQ(this->deaths, 201);
}

TYPED_TEST(AssociationsTest, WeakValuesZero) {
  const auto owner = this->make_strong();
  auto value = this->make_strong([&](Object* self) {
    EXPECT_EQ(RT::get_associated(owner.get(), key(1)), nullptr);
    RT::set_associated(owner.get(), key(2), self, Policy::Weak);  // removes the entry
  });
  RT::set_associated(owner.get(), key(1), value.get(), Policy::Weak);
  RT::set_associated(owner.get(), key(2), this->make_strong().get(), Policy::Retain);
  RT::run_loop_turn([&] {
    EXPECT_EQ(RT::get_associated(owner.get(), key(1)), value.get());
    EXPECT_EQ(value.retain_count(), 2U);
  });
  value.reset();
  EXPECT_EQ(this->deaths, 2);
}

TYPED_TEST(AssociationsTest, CopySendsCopyAndAThrowKeepsTheOldValue) {
  this->classes.add_method(this->probe_class, &selectors::kCopy,
                           [](Object* self, Selector, std::uintptr_t) -> std::uintptr_t {
                             if (value_of(self) == 1) throw std::runtime_error("copy");
                             if (value_of(self) == 2) return 0;
                             return to_word(RT::template emplace<Probe>(
                                 RT::class_of(self), fields<Probe>(self).deaths, nullptr, 7));
                           });
  const auto owner = this->make_strong();
  const auto value = this->make_strong();
  for (const Policy policy : {Policy::CopyNonatomic, Policy::Copy}) {
    const typename RT::PoolScope pool;
    const auto set = [&](int mode) {
      value_of(value.get()) = mode;
      RT::set_associated(owner.get(), nullptr, value.get(), policy);
    };
    set(0);
    EXPECT_THROW(set(1), std::runtime_error);
    EXPECT_EQ(value_of(RT::get_associated(owner.get(), nullptr)), 7);
    EXPECT_EQ(RT::pooled_count(), policy == Policy::Copy ? 1U : 0U);
    set(2);
    EXPECT_TRUE(RT::get_associated(owner.get(), nullptr) == nullptr && value.is_unique());
  }
}

TYPED_TEST(AssociationsTest, Misuse) {
  const auto x = this->make_strong();
  EXPECT_FATAL("bad-policy", RT::set_associated(x.get(), nullptr, x.get(), Policy{2}));
  EXPECT_FATAL("nil-argument", RT::set_associated(nullptr, nullptr, x.get(), Policy::Retain));
  RT::set_associated(nullptr, nullptr, nullptr, Policy::Retain);
  RT::remove_all_associated(nullptr);
  EXPECT_TRUE(RT::get_associated(nullptr, nullptr) == nullptr && x.is_unique());
}

TYPED_TEST(AssociationsTest, ClassesMetaclassesAndTaggedPointersAreDistinctOwners) {
  Object* tagged = make_tagged(0, 9);
  {
    typename RT::ClassRegistry classes;
    Class* cls = classes.define({});
    Object* const owners[] = {cls, RT::class_of(cls), tagged};
    for (Object* owner : owners) {
      EXPECT_EQ(RT::get_associated(owner, nullptr), nullptr);
      RT::set_associated(owner, nullptr, this->make_strong().get(), Policy::Retain);
    }
    EXPECT_EQ(this->deaths, 0);
  }
  EXPECT_EQ(this->deaths, 2);
  RT::remove_all_associated(tagged);
  EXPECT_EQ(this->deaths, 3);
}

TYPED_TEST(AssociationsTest, RemoveAllMakesOnePassAndTeardownLoops) {
  Object* owner = nullptr;
  Script set_another = [&](Object*) {
    EXPECT_LE(RT::state_of(owner), State::Dying);
    if (this->deaths > 4) return;
    RT::set_associated(owner, nullptr, this->make_strong(set_another).get(), Policy::Retain);
  };
  owner = this->make([](Object* self) {
    EXPECT_TRUE(RT::Strong::adopt(RT::get_associated_retained(self, nullptr)));
  });
  set_another(nullptr);
  RT::remove_all_associated(owner);
  EXPECT_EQ(this->deaths, 1);
  RT::release(owner);
  EXPECT_EQ(this->deaths, 5);
}

TYPED_TEST(AssociationsTest, ALongChainNeedsNoStack) {
  // Recursion would take at least a return address for each link.
  constexpr int kLinks = 40'000;
  constexpr std::size_t kStackBytes = std::size_t{4} * kLinks;
  Class* bare = this->classes.define({});
  auto head = this->make_strong();
  for (int i = 0; i < kLinks; ++i) {
    auto link = RT::Strong::adopt(RT::alloc(bare));
    RT::set_associated(link.get(), nullptr, head.get(), Policy::Retain);
    head = std::move(link);
  }
  const auto never = [] { ADD_FAILURE() << "teardown needed memory"; };
  run_on_stack(kStackBytes, [&] { fail_each_allocation([&] { head.reset(); }, never); });
  EXPECT_EQ(this->deaths, 1);
}

TYPED_TEST(AssociationsTest, TablesShrinkAgain) {
  const auto owner = this->make_strong();
  const auto set = [&](int k, Object* x) {
    RT::set_associated(owner.get(), key(k), x, Policy::Assign);
  };
  const long before = live_bytes();
  for (int k = 0; k < 5000; ++k) set(k, owner.get());
  EXPECT_GT(live_bytes() - before, 5000 * 32);
  for (int k = 1; k < 5000; ++k) set(k, nullptr);
  EXPECT_LT(live_bytes() - before, 512);
  EXPECT_EQ(RT::get_associated(owner.get(), key(0)), owner.get());
}

// Random sets and removals against a map, each first tried with every allocation failing in turn.
template <class C>
void compare_with_a_map(const Strong<C>& owner, const Strong<C> (&values)[2]) {
  using R = Runtime<C>;
  std::seed_seq seed{1};
  std::mt19937_64 random(seed);
  std::map<const void*, Object*> model;
  for (int i = 0; i < 40; ++i) model[key(i < 20 ? i : random() >> i % 3 * 20)] = nullptr;
  const auto expect_model = [&] {
    for (const auto& [each, value] : model) {
      ASSERT_EQ(R::Strong::adopt(R::get_associated_retained(owner.get(), each)).get(), value);
    }
  };
  int failures = 0;
  for (int step = 0; step < 400; ++step) {
    auto& [chosen, expected] =
        *std::next(model.begin(), static_cast<long>(random() % model.size()));
    Object* value = random() % 5 < 2 ? nullptr : values[random() % 2].get();
    const Policy policy = std::array{Policy::Assign, Policy::Retain, Policy::Weak}[random() % 3];
    const void* at = chosen;
    failures += fail_each_allocation([&] { R::set_associated(owner.get(), at, value, policy); },
                                     expect_model);
    expected = value;
    expect_model();
  }
  EXPECT_GT(failures, 100);
  R::remove_all_associated(owner.get());
  EXPECT_TRUE(values[0].is_unique() && values[1].is_unique());
}

TYPED_TEST(AssociationsTest, AgreesWithAMapEvenWhenAllocationFails) {
  compare_with_a_map(this->make_strong(), {this->make_strong(), this->make_strong()});
}

struct BinaryTrie : LockFree {
  static constexpr unsigned kTrieBits = 1;
};
using BinaryTrieTest = RuntimeTest<BinaryTrie>;

TEST_F(BinaryTrieTest, AgreesWithAMapEvenWhenAllocationFails) {
  compare_with_a_map(make_strong(), {make_strong(), make_strong()});
}

}  // namespace
}  // namespace refrace::rt::test
