#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

class Audit : public CommandTest {
 protected:
  Finished audit(Words more, const Environment& environment = {}) {
    more.insert(more.begin(), {"audit", ordered, "--seed", "1", "--jobs", "1"});
    return refrace(more, environment);
  }

  // Two owners read the object and drop it.
  Finished replay_with(const std::string& setting) {
    const std::string program =
        "setup:\n a = make\n b = clone a\nthread 1:\n read a\n drop a\nthread 2:\n drop b\n";
    return refrace({"replay", write("weakened.ops", "refrace 2\n" + setting + "\n" + program),
                    "--target", ordered});
  }

  const std::string ordered = source("tests/adapters/ordered.cpp");
};

TEST_F(Audit, TellsWhichOrdersAreNeededAndByWhatProgram) {
  const Finished run = audit({"--executions", "3000", "--json"});
  ASSERT_TRUE(exits(run, 0));
  const Json report = Json::parse(run.out);
  std::map<std::string, std::string> verdicts;
  for (const Json& site : report["sites"]) {
    const std::string name =
        site["order"].get<std::string>() + " " + site["use"].get<std::string>();
    verdicts[name] = site["verdict"];
    EXPECT_THAT(site["source"].dump(), HasSubstr("__atomic_"));
    for (const Json& attempt : site["weakened"]) {
      EXPECT_EQ(attempt["reached"], true);
      if (attempt["finding"].is_null()) continue;
      const Finished replayed = refrace({"replay", attempt["finding"]["reproducer"]});
      EXPECT_TRUE(finds(replayed, attempt["finding"]["kind"]));
      EXPECT_THAT(replayed.out, HasSubstr("not the target as written: the " + name));
    }
  }
  EXPECT_EQ(verdicts, (std::map<std::string, std::string>{{"seq_cst update", "none-found"},
                                                          {"acq_rel update", "partly-needed"},
                                                          {"acquire fence", "none-found"},
                                                          {"acquire update", "needed"},
                                                          {"release store", "needed"}}));
}

TEST_F(Audit, PrintsEachSiteWithItsSourceAndItsProgram) {
  const Finished run =
      audit({"--executions", "500", "--profile", "race", "--without", "load,store,give,clear"});
  EXPECT_TRUE(exits(run, 0));
  EXPECT_THAT(run.out, HasSubstr("ordered.cpp:14  acq_rel update: partly-needed\n"
                                 "  | if (__atomic_fetch_sub(&owners"));
  EXPECT_THAT(run.out, HasSubstr("as acquire: data-race"));
  EXPECT_THAT(run.out, HasSubstr("as release: nothing found in 500 executions"));
  EXPECT_THAT(run.out, HasSubstr("no proof"));
}

TEST_F(Audit, ReportsATargetThatFailsAsItIs) {
  const Finished run = refrace({"audit", source("tests/adapters/counted.cpp"), "--seed", "1",
                                "--jobs", "1", "--executions", "3000"},
                               {{"MODE", "relaxed"}});
  EXPECT_TRUE(finds(run, "data-race"));
  EXPECT_THAT(read(reproducer_of(run)), testing::Not(HasSubstr("weaken")));
}

TEST_F(Audit, AFileCanWeakenASite) {
  EXPECT_TRUE(exits(replay_with(""), 0));
  EXPECT_TRUE(exits(replay_with("weaken ordered.cpp:14 update acq_rel to release"), 0));
  EXPECT_TRUE(finds(replay_with("Weaken ordered.cpp : 14 UPDATE acq_rel to acquire"), "data-race"));
}

TEST_F(Audit, AWeakeningThatDoesNothingIsNoCleanVerdict) {
  const Finished moved = replay_with("weaken ordered.cpp:15 update acq_rel to acquire");
  EXPECT_TRUE(exits(moved, 3));
  EXPECT_THAT(moved.err, HasSubstr("never met the acq_rel update at ordered.cpp:15"));
  EXPECT_TRUE(refuses(replay_with("weaken ordered.cpp:14 load acquire to release"),
                      "weakened.ops:2: `release` is not a weaker order"));
  EXPECT_TRUE(refuses(audit({"--profile", "memory", "--no-weak-memory"}), "no order makes"));
}

}  // namespace
}  // namespace refrace::test
