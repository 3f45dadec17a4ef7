// The adapter's optional members: each finds a fault, or explains a correct library.
#include "tests/support.hpp"

namespace refrace::test {
namespace {

// Of the faults that each adapter can have, those that take longest to find.
constexpr Median kDestroysAgain{1100};
constexpr Median kWatchesOneWord{25'600};

class Members : public CommandTest {
 protected:
  static std::string adapter(const std::string& name) {
    return source("tests/adapters/" + name + ".cpp");
  }
  Finished with_fault(const std::string& name, const std::string& fault, Median median,
                      Words more = {}) const {
    more.insert(more.end(), {"--profile", "memory"});
    return check(adapter(name), median.for_bug(), more, {{"MODE", fault}});
  }
  Finished unusual(const std::string& name) const {
    return check(adapter("unusual"), 3000, {"--", "-DADAPTER=" + name});
  }
  Finished unexplained(const std::string& name) const {
    return check(adapter("unusual"), 3000, {"--profile", "memory", "--", "-DADAPTER=" + name});
  }
};

TEST_F(Members, CleanTwinsRaiseNoAlarm) {
  for (const auto& [name, median] :
       {std::pair("calls_back", kDestroysAgain), std::pair("two_words", kWatchesOneWord)}) {
    EXPECT_TRUE(exits(check(adapter(name), median.for_twin(), {"--profile", "memory"}), 0));
    EXPECT_TRUE(exits(check(adapter(name), 10'000, {"--profile", "race"}), 0));
  }
}

TEST_F(Members, RetainThisFindsASecondDestruction) {
  EXPECT_TRUE(finds(with_fault("calls_back", "destroys_again", kDestroysAgain), "double-free"));
}

TEST_F(Members, DropThrowingFindsALeak) {
  EXPECT_TRUE(finds(with_fault("calls_back", "unwinding_leaks", {80}), "leak"));
}

TEST_F(Members, ACallbackUnderALockIsADeadlock) {
  EXPECT_TRUE(finds(with_fault("calls_back", "calls_under_lock", {110}), "deadlock"));
}

TEST_F(Members, AWeakReferenceToThisMustNotUpgrade) {
  for (const auto& [other, median] :
       {std::pair("weak_this", Median{9900}), std::pair("store_weak_this", Median{5800})}) {
    // Where the dead object's memory has been reused, the handle leads to no object at all.
    EXPECT_TRUE(finds_one_of(with_fault("two_words", "revives", median, {"--without", other}),
                             {"use-after-free", "wrong-result"}));
  }
}

TEST_F(Members, AConversionMustNotReadADeadObject) {
  EXPECT_TRUE(finds(with_fault("two_words", "converts_first", {300}), "use-after-free"));
}

TEST_F(Members, ALostWakeUpIsADeadlock) {
  EXPECT_TRUE(finds(with_fault("two_words", "watches_one_word", kWatchesOneWord), "deadlock"));
  EXPECT_TRUE(finds(with_fault("two_words", "wakes_one", {12'900}), "deadlock"));
}

TEST_F(Members, AWaitMustNotReturnEarly) {
  EXPECT_TRUE(finds(with_fault("two_words", "waits_once", {3100}), "wrong-result"));
}

TEST_F(Members, WaitsThatNobodyEndsAreNoFinding) {
  const std::string program = write("waits.ops", R"(refrace 2
setup:
  a = make
  b = clone a
  c = alias a
  store slot a
thread 1:
  wait slot a
thread 2:
  wait slot b
thread 3:
  store slot c
)");
  EXPECT_TRUE(exits(check(adapter("two_words"), 1000, {"--programs", program}), 0));
}

TEST_F(Members, CollectFlushesEachRegisteredThread) {
  const Finished run = unusual("Collecting");
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::HasSubstr("no object's maker races with its other owners"));
  EXPECT_TRUE(finds(unexplained("Retiring"), "leak"));
}

TEST_F(Members, DeferredAllowsLateDeaths) {
  EXPECT_TRUE(exits(unusual("Deferred"), 0));
  EXPECT_TRUE(exits(unexplained("Late"), 1));
}

TEST_F(Members, WeakHandlesMayKeepThePayload) {
  EXPECT_TRUE(exits(unusual("Keeping"), 0));
  EXPECT_TRUE(exits(unexplained("Lingering"), 1));
}

TEST_F(Members, SoleStrongIsChecked) {
  EXPECT_TRUE(finds(
      check(adapter("unusual"), 10000, {"--", "-DADAPTER=Keeping"}, {{"MODE", "always_sole"}}),
      "wrong-result"));
}

TEST_F(Members, UnseenAtomicsGetAVerdictOnlyWhenPrebuilt) {
  const Finished run = unusual("Prebuilt");
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, testing::HasSubstr("race detection is off"));
  EXPECT_TRUE(exits(unexplained("Unseen"), 3));
  EXPECT_TRUE(exits(unusual("Tallied"), 3));
}

TEST_F(Members, AWrongSignatureNamesTheMember) {
  const std::string file = write("wrong.cpp", R"(#include <refrace/target.hpp>
void count(refrace::Payload*);
struct Wrong {
  using Strong = refrace::Handle<refrace::Payload, count, count>;
  static Strong make(refrace::Token);
  static int retain_this, weak_this, store_weak_this, drop_throwing, upgrade_converted, alias, wait;
};
REFRACE_TARGET(Wrong, "wrong");
)");
  const Finished run = check(file, 1, {"--profile", "memory"});
  for (const char* text : {"`retain_this`", "`weak_this`", "`store_weak_this`", "`drop_throwing`",
                           "`upgrade_converted`", "`alias`", "wait(Slot&", "notify(Slot&"}) {
    EXPECT_TRUE(refuses(run, text));
  }
}

TEST_F(Members, AnUnavailableTargetNamesItsPackage) {
  for (const std::string test : {"header", "program", "pkg_config"}) {
    write("refrace.json", R"({"version": 1, "targets": {"absent": {"adapter": ")" +
                              adapter("unusual") + R"(", "needs": {"package": "libabsent-dev", ")" +
                              test + R"(": "refrace-absent"}}}})");
    EXPECT_TRUE(refuses(check("absent", 1), "install libabsent-dev"));
  }
}

}  // namespace
}  // namespace refrace::test
