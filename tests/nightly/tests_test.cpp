// Users' own tests as the targets of a night.
#include "tests/nightly/support.hpp"

namespace refrace::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// It loses an update unless FIXED is in its environment. PADDED renumbers its steps.
constexpr const char* kCounter = R"(// This has no REFRACE_TARGET(Adapter, "name");
#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
static _Atomic int count, padding;
static void* add(void* unused) {
  for (int i = getenv("PADDED") ? 5 : 0; i > 0; --i) ++padding;
  if (getenv("FIXED")) ++count; else count = count + 1;
  return unused;
}
int main(void) {
  pthread_t other;
  if (getenv("ABORTS")) abort();
  pthread_create(&other, 0, add, 0);
  add(0);
  pthread_join(other, 0);
  assert(count == 2);
}
)";

class NightlyTests : public CampaignTest {
 protected:
  Finished counter_night(const std::string& dir, const Environment& environment = {},
                         Words more = {}) const {
    more.emplace_back("counter.c");
    Words words = night_words(dir, 1, more);
    std::erase(words, "--no-bench");
    return refrace(words, environment);
  }

  Finished google_night(const std::string& mode, const Words& more = {}, int executions = 1) const {
    const Json test = {{"test", {source("tests/nightly/google_cases.cpp")}},
                       {"environment", {{"MODE", mode}}}};
    write("refrace.json", Json{{"version", 1}, {"targets", {{"cases", test}}}}.dump());
    return night("c", executions, more);
  }

  Json only_finding() const {
    const Json findings = summary("c").at("findings");
    EXPECT_EQ(findings.size(), 1U);
    return findings.at(0);
  }
};

TEST_F(NightlyTests, AFindingIsTrackedThroughEditsUntilItIsFixed) {
  write("counter.c", kCounter);
  ASSERT_TRUE(exits(night("c", 100, {"counter.c"}), 1));
  EXPECT_THAT(standings("c"), ElementsAre("counter.c test-failed new"));
  const Json first = only_finding();
  const std::string reproducer = first.at("reproducer");
  EXPECT_TRUE(finds(refrace({"replay", reproducer}), "test-failed"));
  EXPECT_THAT(files("c/corpus"), IsEmpty());
  EXPECT_THAT(files("c/baselines"), IsEmpty());

  // The lines move, the schedule no longer fails, and the night's own share is next to nothing.
  write("counter.c", std::string("\n\n") + kCounter);
  const Environment padded = {{"PADDED", "1"}};
  ASSERT_FALSE(exits(refrace({"replay", reproducer}, padded), 1));
  ASSERT_TRUE(exits(counter_night("c", padded), 1));
  EXPECT_THAT(standings("c"), ElementsAre("counter.c test-failed known"));
  EXPECT_EQ(only_finding().at("id"), first.at("id"));
  EXPECT_NE(only_finding().at("signature"), first.at("signature"));
  EXPECT_TRUE(finds(refrace({"replay", reproducer}, padded), "test-failed"));

  fs::remove(folder / fs::path(reproducer).replace_extension(".json"));
  ASSERT_TRUE(exits(counter_night("c", padded), 1));
  EXPECT_EQ(summary("c").at("problems"), Json::array());

  // Every execution ends before it gets to the assertion.
  fs::copy(folder / "c", folder / "masked", fs::copy_options::recursive);
  EXPECT_TRUE(exits(counter_night("masked", {{"ABORTS", "1"}}), 1));
  EXPECT_THAT(standings("masked"),
              ElementsAre("counter.c crash new", "counter.c test-failed known"));

  for (const char* shard : {"1", "2"}) {
    fs::copy(folder / "c", folder / shard, fs::copy_options::recursive);
  }
  EXPECT_TRUE(exits(counter_night("1", {{"FIXED", "1"}}, {"--shard", "1/2"}), 0));
  EXPECT_THAT(standings("1"), ElementsAre("counter.c test-failed fixed"));
  EXPECT_TRUE(exits(counter_night("2", padded, {"--shard", "2/2"}), 1));
  EXPECT_TRUE(exits(refrace({"report", "1", "2", "--out", "far/away"}), 1));
  const Json merged = summary("far/away").at("findings").at(0);
  EXPECT_TRUE(finds(refrace({"replay", merged.at("reproducer")}, padded), "test-failed"));

  EXPECT_TRUE(exits(counter_night("1", padded), 1));
  EXPECT_THAT(standings("1"), ElementsAre("counter.c test-failed returned"));
}

TEST_F(NightlyTests, ACaseThatIsNotRunKeepsItsFinding) {
  ASSERT_TRUE(exits(google_night("", {}, 100), 1));
  const Json findings = summary("c").at("findings");
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].at("signature"), findings[1].at("signature"));
  EXPECT_EQ(findings[0].at("test"), "Count.First");
  EXPECT_EQ(findings[1].at("test"), "Count.Second");
  EXPECT_THAT(read("c/index.html"), HasSubstr("test-failed in Count.Second of cases"));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("name=\"Count.Second: test-failed"));
  EXPECT_THAT(read("c/summary.md"), HasSubstr("| Count.Second\\: test-failed"));
  EXPECT_THAT(refrace({"targets"}).out, HasSubstr("`refrace test`: google_cases.cpp"));

  const std::map<std::string, std::string> notes = {{"gone", "Count.Second is gone or disabled"},
                                                    {"skipped", "Count.Second is skipped"}};
  const Words known(2, "cases test-failed known");
  for (const auto& [mode, note] : notes) {
    EXPECT_TRUE(exits(google_night(mode), 1));
    EXPECT_EQ(standings("c"), known);
    EXPECT_THAT(read("c/summary.json"), HasSubstr(note));
  }

  const Words accept = {"--accept", write("known", "refrace-accept 1\ntest-failed * -- later\n")};
  EXPECT_TRUE(exits(google_night("crowded", accept), 3));
  EXPECT_EQ(standings("c"), known);
  EXPECT_THAT(summary("c").at("problems").dump(), HasSubstr("Count.Second: "));
  EXPECT_TRUE(exits(google_night("", accept), 0));
}

TEST_F(NightlyTests, ShareTheNightWithAdapters) {
  plant({{"a", ""}});
  Json catalogue = Json::parse(read("refrace.json"));
  catalogue["targets"]["t"] = {{"test", {write("counter.c", kCounter)}},
                               {"environment", {{"FIXED", "1"}}}};
  write("refrace.json", catalogue.dump());
  ASSERT_TRUE(exits(night("c", 400, {"--profile", "memory"}), 0));
  const Json targets = summary("c").at("targets");
  EXPECT_GE(targets.at(0).at("executions"), 200);
  EXPECT_NEAR(targets.at(1).at("executions"), 200, 5);
  EXPECT_EQ(targets.at(1).at("tests"), Json::array({"main"}));
}

TEST_F(NightlyTests, AnAdapterThatLacksItsLastLineIsNoTest) {
  write("adapter.cpp", "#include <refrace/target.hpp>\nint main() {}\n");
  EXPECT_TRUE(exits(night("c", 1, {"adapter.cpp"}), 3));
  EXPECT_THAT(read("c/junit.xml"), HasSubstr("it has no line REFRACE_TARGET"));
}

}  // namespace
}  // namespace refrace::test
