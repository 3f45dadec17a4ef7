// Compare-exchange, aliases, self-move and failing allocations.
#include "tests/members/planted.hpp"

namespace refrace::test {
namespace {

class Exchanging : public PlantedTest {
 protected:
  Exchanging() : PlantedTest("exchanging.cpp") {}

  // The fault that takes longest to find.
  static constexpr Median kDropsUnderLock{2000};
};

// It also ends its process if an allocation fails in a destructor, or an alias gets an alias.
TEST_F(Exchanging, TheTwinIsClean) {
  const std::string members =
      "compare_exchange,compare_exchange_weak,alias,keeps_on_self_move,survives_bad_alloc";
  EXPECT_TRUE(exits(check(adapter, kDropsUnderLock.for_twin(), {"--require", members}), 0));
}

TEST_F(Exchanging, ACompareExchangeIsOneStep) {
  EXPECT_TRUE(
      finds_one_of(with_fault("compares_then_stores", {100}), {"wrong-result", "use-after-free"}));
}

TEST_F(Exchanging, OnlyTheWeakFormFailsSpuriously) {
  EXPECT_TRUE(
      says(with_fault("strong_fails_spuriously", {70}, {"--without", "compare_exchange_loop"}),
           "wrong-result", "only the weak form may"));
}

TEST_F(Exchanging, TheWeakFormMustLoadInTheEnd) {
  const std::string file = program("setup:\n  a = make\n  b = compare_exchange_loop slot a c\n");
  EXPECT_TRUE(exits(refrace({"replay", file}), 0));
  EXPECT_TRUE(finds(refrace({"replay", file}, {{"MODE", "weak_never_loads"}}), "livelock"));
}

TEST_F(Exchanging, SuccessLeavesExpectedAlone) {
  EXPECT_TRUE(
      says(with_fault("success_takes_expected", {80}), "wrong-result", "changed `expected`"));
}

TEST_F(Exchanging, ExpectedMayBeTheLastOwner) {
  EXPECT_TRUE(finds(with_fault("drops_expected_under_lock", kDropsUnderLock), "deadlock"));
}

TEST_F(Exchanging, AnAliasIsAValueOfItsOwn) {
  EXPECT_TRUE(says(with_fault("compares_owners", {90}), "wrong-result", "not equivalent"));
  EXPECT_TRUE(says(with_fault("load_forgets_alias", {120}), "wrong-result", "not the alias"));
}

TEST_F(Exchanging, EmptyHandlesAndAliasesAreEquivalentAmongThemselves) {
  const std::string file = program(R"(setup:
  a = make
  b = alias a
  c = alias a
  d = compare_exchange slot none b => stored
  a = compare_exchange slot a none => obj1
  c = compare_exchange slot c none => stored
  e = compare_exchange slot c none => empty
)");
  EXPECT_TRUE(exits(refrace({"replay", file}), 0));
}

TEST_F(Exchanging, AHandleIsMovedOntoItself) {
  EXPECT_TRUE(says(with_fault("self_move_empties", {550}), "wrong-result", "keeps_on_self_move"));
  EXPECT_TRUE(finds(with_fault("self_move_releases", {550}), "use-after-free"));
}

TEST_F(Exchanging, AFailedAllocationIsReportedAndReplayed) {
  const Finished run = with_fault("make_leaks", {15});
  ASSERT_TRUE(says(run, "leak", "operator new throws bad_alloc"));
  EXPECT_THAT(read(reproducer_of(run)), testing::HasSubstr("fail allocation"));
  EXPECT_TRUE(finds(refrace({"replay", reproducer_of(run)}, {{"MODE", "make_leaks"}}), "leak"));
  EXPECT_TRUE(exits(refrace({"replay", reproducer_of(run)}), 0));
}

TEST_F(Exchanging, AnOperationThatThrowsHasNoEffect) {
  EXPECT_TRUE(finds(with_fault("copy_counts_first", {10}), "leak"));
  EXPECT_TRUE(
      finds_one_of(with_fault("stores_then_allocates", {50}), {"wrong-result", "use-after-free"}));
  EXPECT_TRUE(says(with_fault("assignment_resets_first", {850}, {"--without", "follow"}),
                   "wrong-result", "changed the handle"));
}

TEST_F(Exchanging, ExploreListsAFailureUnlessTheProgramStatesResults) {
  const Finished open = refrace({"explore", program("thread 1:\n  a = make\n  store slot a\n")});
  EXPECT_TRUE(exits(open, 0));
  EXPECT_THAT(open.out, testing::ContainsRegex("store slot a +=> bad_alloc"));
  const Finished stated = refrace({"explore", program("thread 1:\n  a = make => obj1\n")});
  EXPECT_TRUE(exits(stated, 0));
  EXPECT_THAT(stated.out, testing::Not(testing::HasSubstr("bad_alloc")));
}

TEST_F(Exchanging, ExploreJudgesAFailureInTheSetUpAndDoesNotListIt) {
  const std::string file = program("setup:\n  a = make\nthread 1:\n  read a\n");
  EXPECT_THAT(refrace({"explore", file}).out, testing::HasSubstr("1 outcome;"));
  EXPECT_TRUE(finds(refrace({"explore", file}, {{"MODE", "make_leaks"}}), "leak"));
}

TEST_F(Exchanging, StressFailsAllocationsToo) {
  const std::string file = program("thread 1:\n  a = make\nthread 2:\n  b = make\n");
  const Words stress = {"stress", adapter,  "--programs", file,           "--profile",
                        "memory", "--seed", "1",          "--executions", "200"};
  EXPECT_TRUE(exits(refrace(stress), 0));
  EXPECT_TRUE(finds(refrace(stress, {{"MODE", "make_leaks"}}), "leak"));
}

TEST_F(Exchanging, AWrongSignatureNamesTheMember) {
  const std::string file = write("wrong.cpp", R"(#include <refrace/target.hpp>
void count(refrace::Payload*);
struct Wrong {
  using Strong = refrace::Handle<refrace::Payload, count, count>;
  static Strong make(refrace::Token);
  struct Guard {};
  static int compare_exchange, compare_exchange_weak, promote, keeps_on_self_move;
  static constexpr int max_guards = 0;
  static constexpr bool survives_bad_alloc = true;
};
REFRACE_TARGET(Wrong, "wrong");
)");
  const Finished run = check(file, 1, {"--", "-fno-exceptions"});
  for (const char* text :
       {"`compare_exchange`", "`compare_exchange_weak`", "protect(Slot&)", "guarded(const Guard&)",
        "`promote`", "`max_guards`", "`keeps_on_self_move`", "needs exceptions"}) {
    EXPECT_TRUE(refuses(run, text));
  }
}

}  // namespace
}  // namespace refrace::test
