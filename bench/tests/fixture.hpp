#pragma once

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support.hpp"

namespace refrace::test {

using Json = nlohmann::json;

class BenchTest : public CommandTest {
 protected:
  // Counts only, since times differ from run to run.
  Finished bench(const Words& more) const {
    Words arguments = {"bench", source("bench/tests/slowed.cpp"), "--rounds", "0"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments);
  }

  Finished wide(const Words& more) const {
    Words arguments = {"bench", source("bench/tests/wide.cpp"), "--rounds", "0", "--json"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return refrace(arguments);
  }

  static Json measurement(const Json& results, const std::string& operation) {
    for (const Json& each : results.at("measurements")) {
      if (each.at("operation") == operation) return each;
    }
    return {};
  }

  // Each as "operation measure".
  static Words regressions(const Finished& run) {
    Words all;
    const Json results = Json::parse(run.out);
    for (const Json& each : results.at("regressions")) {
      all.push_back(each.at("operation").get<std::string>() + " " +
                    each.at("measure").get<std::string>());
    }
    return all;
  }

  struct Slowdown {
    std::string flag;
    std::string regression;
  };

  // Saves base.json.
  std::vector<Slowdown> slowdowns() const {
    EXPECT_TRUE(exits(bench({"--save", "base.json"}), 0));
    const double instructions =
        measurement(Json::parse(read("base.json")), "clone_drop").at("instructions");
    return {
        {"-DADD_ATOMIC", "clone_drop atomics"},
        {"-DADD_ALLOCATION", "clone_drop allocations"},
        {"-DNOPS=" + std::to_string(std::lround(instructions / 10)), "clone_drop instructions"}};
  }
};

class RevisionTest : public BenchTest {
 protected:
  RevisionTest() {
    write("my lib/pointer.hpp", read_file(source("bench/tests/slowed.cpp")));
    write("adapter.cpp", "#include \"my lib/pointer.hpp\"\n");
    git({"init"});
  }

  std::string git(Words arguments) const {
    arguments.insert(arguments.begin(),
                     {"git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"});
    const Finished run = run_process({.arguments = arguments, .directory = folder});
    EXPECT_TRUE(exits(run, 0));
    return run.out;
  }

  void commit(const std::string& path) const {
    git({"add", path});
    git({"commit", "--no-gpg-sign", "-m", "Add"});
  }

  void slow_down() const {
    write("my lib/pointer.hpp", "#define ADD_ATOMIC\n" + read("my lib/pointer.hpp"));
  }

  Finished against(const std::string& target, const std::string& rounds = "0") const {
    return refrace({"bench", target, "--against-rev", "HEAD", "--rounds", rounds, "--threads", "1",
                    "--only", "clone_drop", "--json"});
  }
};

}  // namespace refrace::test
