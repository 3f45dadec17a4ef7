// Guards.
#include "tests/members/planted.hpp"

namespace refrace::test {
namespace {

class Guarding : public PlantedTest {
 protected:
  Guarding() : PlantedTest("guarding.cpp") {}

  // The fault that takes longest to find.
  static constexpr Median kRevives{720};
  const Words writing = {"--", "-DWRITES_UNDER_GUARD=true"};
};

// It also aborts on a write under a guard, on one guard too many, and on one ended out of order.
TEST_F(Guarding, TheTwinIsClean) {
  EXPECT_TRUE(exits(check(adapter, kRevives.for_twin(), {"--require", "guard,promote"}), 0));
  EXPECT_TRUE(exits(check(adapter, kRevives.for_twin(), writing), 0));
}

TEST_F(Guarding, AGuardKeepsItsObjectAlive) {
  EXPECT_TRUE(finds(with_fault("reads_before_announcing", {100}), "use-after-free"));
  const std::string file = program(R"(setup:
  a = make
  give slot a
thread 1:
  g = protect slot
  guarded g
thread 2:
  clear slot
schedule:
  at thread 1 op 2 step 0 run thread 2
)");
  EXPECT_TRUE(exits(refrace({"replay", file}), 0));
  EXPECT_TRUE(says(refrace({"replay", file}, {{"MODE", "overlooks_a_guard"}}), "use-after-free",
                   "while a guard protected it"));
}

TEST_F(Guarding, ProtectIsALoadAlsoWhenNested) {
  EXPECT_TRUE(says(with_fault("protects_nothing_when_nested", {260}), "wrong-result", "protect"));
}

TEST_F(Guarding, ADeathIsLateOnceTheLastGuardHasEnded) {
  EXPECT_TRUE(finds_one_of(with_fault("last_guard_frees_nothing", {35}), {"wrong-result", "leak"}));
}

TEST_F(Guarding, PromoteFailsJustWhenThereIsNoOwner) {
  EXPECT_TRUE(says(with_fault("promote_gives_up", {150}), "wrong-result", "had an owner"));
  EXPECT_TRUE(finds(with_fault("promote_revives", kRevives), "use-after-free"));
}

TEST_F(Guarding, AWriteEndsTheGuardsUnlessItIsAllowed) {
  const std::string file = program(R"(setup:
  a = make
  give slot a
thread 1:
  g = protect slot
  clear slot
  guarded g => obj1
)");
  EXPECT_TRUE(says(refrace({"replay", file}), "wrong-result", "did nothing"));
  EXPECT_TRUE(exits(refrace({"replay", file, writing[0], writing[1]}), 0));
}

}  // namespace
}  // namespace refrace::test
