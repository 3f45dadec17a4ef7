// Histories written by hand: the legal ones that look wrong, and the wrong ones that look legal.
#include "model/checker.hpp"

#include <gtest/gtest.h>

#include <map>
#include <memory>

namespace refrace {
namespace {

using Arguments = std::array<std::uint32_t, kMaxOperands>;
constexpr std::uint32_t kSlot = 9;

class Histories : public testing::Test {
 protected:
  // `row` picks among the operations of that name: 1 is the one on weak handles.
  void begin(ThreadId thread, std::string_view name, Arguments arguments, std::size_t row = 0) {
    Call& call = open_[thread].emplace_back(
        Call{.code = ops_named(name).at(row), .thread = thread, .arguments = arguments});
    history_->begin(call);
  }

  void end(ThreadId thread, std::int64_t result = 0) {
    open_[thread].back().result = result;
    history_->end(open_[thread].back());
    open_[thread].pop_back();
  }

  void call(ThreadId thread, std::string_view name, Arguments arguments, std::int64_t result = 0) {
    begin(thread, name, arguments);
    end(thread, result);
  }

  void make(ObjectId object) {
    begin(0, "make", {});
    history_->add({Event::Kind::Born, 0, object});
    end(0, object);
  }

  void dies(ObjectId object) { history_->add({Event::Kind::Dying, 0, object}); }

  // The kind of finding, or "legal", or "unchecked".
  std::string_view verdict(const Traits& traits = {},
                           std::uint64_t budget = Checker::kDefaultBudget) {
    const Checker::Result result = checker_.check(*history_, traits, budget);
    if (result == Checker::Result::Unexplained) return name_of(checker_.verdict().kind);
    return result == Checker::Result::Explained ? "legal" : "unchecked";
  }

 private:
  std::unique_ptr<History> history_ = std::make_unique<History>();
  std::map<ThreadId, std::vector<Call>> open_;
  Checker checker_;
};

TEST_F(Histories, AnUpgradeMayFailOnceTheLastDropHasBegun) {
  make(1);
  begin(1, "drop", {1});
  call(2, "upgrade", {0, 1}, 0);
  dies(1);
  end(1);
  EXPECT_EQ(verdict(), "legal");
}

TEST_F(Histories, AnUpgradeMayNotFailWhileThereIsAnOwner) {
  make(1);
  call(2, "upgrade", {0, 1}, 0);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, NothingComesBackFromTheDead) {
  make(1);
  begin(1, "drop", {1});
  call(2, "upgrade", {0, 1}, 0);
  call(2, "upgrade", {0, 1}, 1);
  end(1);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, TheDestructorMayRunInAnyOperationInFlight) {
  make(1);
  begin(2, "load", {0, kSlot});
  call(1, "drop", {1});
  dies(1);
  end(2, 0);
  EXPECT_EQ(verdict(), "legal");
}

TEST_F(Histories, ButNotLaterUnlessTheLibraryDelaysReleases) {
  make(1);
  call(1, "drop", {1});
  begin(2, "load", {0, kSlot});
  dies(1);
  end(2, 0);
  EXPECT_EQ(verdict(), "wrong-result");
  EXPECT_EQ(verdict({.delays_releases = true}), "legal");
}

TEST_F(Histories, OrUnlessAWeakHandleKeepsThePayload) {
  make(1);
  call(1, "downgrade", {0, 1});
  call(1, "drop", {1});
  begin(1, "drop", {1}, 1);
  dies(1);
  end(1);
  EXPECT_EQ(verdict(), "wrong-result");
  EXPECT_EQ(verdict({.weak_keeps_payload = true}), "legal");
}

TEST_F(Histories, ASlotKeepsItsObjectAlive) {
  make(1);
  call(0, "give", {kSlot, 1});
  begin(1, "load", {0, kSlot + 1});
  dies(1);
  end(1, 0);
  EXPECT_EQ(verdict(), "use-after-free");
}

TEST_F(Histories, LoadsDuringAStoreSeeOldThenNewAndNeverBack) {
  make(1);
  begin(1, "store", {kSlot, 1});
  call(2, "load", {0, kSlot}, 0);
  call(2, "load", {0, kSlot}, 1);
  end(1);
  EXPECT_EQ(verdict(), "legal");
  begin(1, "clear", {kSlot});
  call(2, "load", {0, kSlot}, 0);
  call(2, "load", {0, kSlot}, 1);
  end(1);
  EXPECT_EQ(verdict(), "wrong-result");
  EXPECT_EQ(verdict({}, 1), "unchecked");
}

TEST_F(Histories, AWeakLoadMayReadOneObjectAndMissTheNextUnlessItIsAtomic) {
  make(1);
  make(2);
  call(0, "store_weak", {kSlot, 1});
  begin(1, "load_weak", {0, kSlot});
  call(2, "store_weak", {kSlot, 2});
  begin(2, "drop", {1});
  dies(1);
  end(2);
  end(1, 0);
  EXPECT_EQ(verdict(), "legal");
  EXPECT_EQ(verdict({.atomic_weak_load = true}), "wrong-result");
}

// Were the clear first, the wait would be right, and the slot would own the object as it dies.
TEST_F(Histories, AWrongAnswerIsNotBlamedOnALaterDeath) {
  make(1);
  call(0, "store", {kSlot, 1});
  begin(3, "wait", {kSlot, 1});
  begin(1, "store", {kSlot, 1});
  begin(2, "clear", {kSlot});
  end(3);
  end(1);
  call(1, "load", {0, kSlot}, 1);
  end(2);
  call(0, "drop", {1});
  begin(0, "drop", {1});
  dies(1);
  end(0);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, UniqueMayBeFalseInARaceButNotAtRest) {
  make(1);
  begin(2, "load", {0, kSlot});
  call(1, "unique", {1}, 0);
  end(2, 0);
  EXPECT_EQ(verdict(), "legal");
  call(1, "unique", {1}, 0);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, UniqueIsNeverTrueBesideAWeakHandle) {
  make(1);
  call(0, "downgrade", {0, 1});
  call(1, "sole_strong", {1}, 1);
  EXPECT_EQ(verdict(), "legal");
  call(1, "unique", {1}, 1);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, ASlotMayHoldSeveralCountsAndAHandleOnlyOne) {
  make(1);
  call(0, "store", {kSlot, 1});
  call(0, "use_count", {1}, 1000);
  EXPECT_EQ(verdict(), "legal");
  call(0, "clear", {kSlot});
  call(0, "use_count", {1}, 2);
  EXPECT_EQ(verdict(), "wrong-result");
}

TEST_F(Histories, AnAssociatedValueMayDieBeforeItsOwnersDestructor) {
  make(1);
  make(2);
  call(0, "set_associated", {1, 0, 2});
  call(0, "drop", {2});
  begin(1, "drop", {1});
  dies(2);
  dies(1);
  end(1);
  EXPECT_EQ(verdict(), "legal");
}

TEST_F(Histories, ButNotWhileItsOwnerIsOwned) {
  make(1);
  make(2);
  call(0, "set_associated", {1, 0, 2});
  begin(0, "drop", {2});
  dies(2);
  end(0);
  EXPECT_EQ(verdict(), "use-after-free");
}

}  // namespace
}  // namespace refrace
