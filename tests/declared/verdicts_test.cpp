// Each oracle and modifier of declared operations, with a fault and without.
#include <nlohmann/json.hpp>

#include "fixture.hpp"

namespace refrace::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

// What it printed, on one line.
std::string told(const Finished& run) {
  std::string text = unwrapped(run);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

TEST_F(Declared, EveryKindOfResultIsCompared) {
  EXPECT_TRUE(exits(own("queue", kClean), 0));
  const Finished run = own("queue lets_go", kBug);
  EXPECT_TRUE(finds(run, "wrong-result"));
  EXPECT_THAT(told(run), AllOf(HasSubstr("`load()` gave ["), HasSubstr("no order of the calls")));
}

TEST_F(Declared, CopiesOfItemsAreTracked) {
  for (const auto& [mode, kind] : Environment{
           {"leaks", "leak"}, {"destroys_twice", "double-free"}, {"uses_dead", "use-after-free"}}) {
    const Finished run = own("queue " + mode, kBug);
    EXPECT_TRUE(finds(run, kind));
    EXPECT_THAT(run.out, testing::ContainsRegex("own-oracle: item [0-9] was"));
  }
}

TEST_F(Declared, ItemsMayWaitForCollectButNoLonger) {
  EXPECT_TRUE(exits(referred("bag", kClean), 0));
  EXPECT_TRUE(finds(referred("bag never_collects", kBug), "leak"));
}

TEST_F(Declared, AFailureNeedsItsModifier) {
  EXPECT_TRUE(finds(own("attempts", kBug), "wrong-result"));
  EXPECT_TRUE(exits(own("attempts may_fail", kClean), 0));
  EXPECT_TRUE(exits(own("whims always", kClean), 0));
}

TEST_F(Declared, ResultsThatDoNotRepeatAreNoFinding) {
  for (const char* mode : {"whims", "whims overlapped"}) {
    const Finished run = own(mode, kBug);
    EXPECT_TRUE(exits(run, 3));
    EXPECT_THAT(run.err, HasSubstr("are not repeatable: `maybe_take` gave"));
  }
}

TEST_F(Declared, AReferenceThatDisagreesIsReportedBeforeThreadsMeet) {
  const Finished run = referred("bag takes_newest", kBug, {"--json"});
  ASSERT_TRUE(exits(run, 1));
  const auto summary = nlohmann::json::parse(run.out);
  EXPECT_LE(summary.at("executions"), 40);
  EXPECT_THAT(summary.at("findings").dump(),
              AllOf(HasSubstr("the `Reference` disagrees"), Not(HasSubstr("thread 2"))));
}

TEST_F(Declared, AcceptsAllowsSeveralResultsButNotAll) {
  EXPECT_TRUE(exits(referred("bag takes_newest any_order", kClean), 0));
  EXPECT_TRUE(finds(referred("bag any_order loses_one", kBug), "wrong-result"));
}

TEST_F(Declared, ACallThatThrowsMustHaveNoEffect) {
  const Finished run = referred("bag counts_first", kBug);
  EXPECT_TRUE(finds(run, "wrong-result"));
  EXPECT_THAT(run.out, HasSubstr("bad_alloc"));
}

TEST_F(Declared, ATableOfWeakEntriesMayForgetOnlyObjectsWithNoOwner) {
  EXPECT_TRUE(exits(referred("table", kClean), 0));
  EXPECT_TRUE(finds(referred("table makes_unlocked", kBug), "wrong-result"));
}

TEST_F(Declared, AWaiterThatIsReadyMustReturn) {
  for (const std::string mode : {"waits", "waits roles"}) {
    const Finished clean = own(mode, kClean);
    EXPECT_TRUE(exits(clean, 0));
    EXPECT_THAT(clean.out, Not(HasSubstr("too large for the model")));
    EXPECT_TRUE(finds(own(mode + " forgets_to_wake", kBug), "deadlock"));
  }
}

TEST_F(Declared, AWaiterThatSpinsIsWokenAsOftenAsItNeeds) {
  EXPECT_TRUE(exits(own("spins", kClean), 0));
  EXPECT_TRUE(finds(own("spins misses", kBug), "deadlock"));
}

TEST_F(Declared, ARoleStaysOnOneThread) {
  EXPECT_TRUE(exits(own("producer", kClean), 0));
  EXPECT_TRUE(finds(own("producer two_roles", kBug), "crash"));
}

TEST_F(Declared, WithStaleLoadsEachReaderMaySeeAnOrderOfItsOwn) {
  const Finished run = own("registers", 4 * kClean, {"--json"});
  ASSERT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, HasSubstr("\"stale_histories\": 0"));
  const std::string store_buffering = write("buffering.ops", R"(refrace 2
operation set(key<2>, number)
operation get(key<2>)
thread 1:
  set(0, 1)
  get(1)
thread 2:
  set(1, 2)
  get(0)
)");
  const Finished all =
      refrace({"explore", store_buffering, "--target", own_oracle()}, {{"MODE", "registers"}});
  EXPECT_TRUE(exits(all, 0));
  EXPECT_THAT(all.out, HasSubstr("4 outcomes"));
}

TEST_F(Declared, WithStaleLoadsChangesStillNeedOneOrder) {
  EXPECT_TRUE(exits(own("counter", kClean), 0));
  const Finished run = own("counter loses_updates", kBug);
  EXPECT_TRUE(finds(run, "wrong-result"));
  EXPECT_THAT(run.out, HasSubstr("an old value"));
}

TEST_F(Declared, SpeculativeReadsExcuseNeitherResultsNorItems) {
  const Finished undeclared = own("sequence_lock", kBug);
  EXPECT_TRUE(finds(undeclared, "data-race"));
  EXPECT_THAT(undeclared.out, HasSubstr("speculative_reads"));

  const Words speculates = {"--", "-DSPECULATES"};
  const Finished clean = own("sequence_lock", kClean, speculates);
  EXPECT_TRUE(exits(clean, 0));
  EXPECT_THAT(told(clean), HasSubstr("races with a read on one side"));
  EXPECT_TRUE(finds(own("sequence_lock skips_validation", kBug, speculates), "wrong-result"));
  const Finished unpublished = own("mailbox", kBug, speculates);
  EXPECT_TRUE(finds(unpublished, "data-race"));
  EXPECT_THAT(unpublished.out, HasSubstr("of an Item"));
}

TEST_F(Declared, AMistakeNamesItsOperation) {
  for (const auto& [mode, message] : Environment{
           {"queue twice", "`Take` is declared twice"},
           {"bad_name", "`take it` needs a name that is an identifier"},
           {"queue bad_wake", "woken by `putt`, which is not declared; did you mean `put`?"},
           {"", "`operations` declares none"}}) {
    EXPECT_TRUE(refuses(own(mode, 1), message));
  }
  EXPECT_TRUE(refuses(referred("bag no_second", 1), "`take` needs a second callable"));
}

TEST_F(Declared, WithoutLeavesOutADeclaredOperation) {
  EXPECT_TRUE(exits(own("queue lets_go", kClean, {"--without", "LOAD"}), 0));
  EXPECT_TRUE(refuses(own("queue", 1, {"--without", "putt"}), "did you mean `put`?"));
  EXPECT_TRUE(exits(own("attempts", kClean, {"--without", "put,try_take"}), 3));
}

}  // namespace
}  // namespace refrace::test
