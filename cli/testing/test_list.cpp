#include "cli/testing/test_list.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <regex>
#include <sstream>

#include "cli/base/errors.hpp"
#include "cli/workers/examine.hpp"
#include "program/lines.hpp"

namespace refrace {
namespace {

constexpr const char* kNoTest =
    " has no main(), and no case of GoogleTest's. If it is an adapter, `refrace check` runs it";

// A suite's line ends in a dot, and its tests follow, indented. Either may have a comment.
std::vector<std::string> read_listing(const std::string& listing) {
  static const std::regex kSuite(R"(([^ ].*?\.)(  # .*)?)");
  static const std::regex kCase(R"(  ([^ ].*?)(  # .*)?)");
  std::vector<std::string> tests;
  std::string suite;
  std::istringstream lines(listing);
  std::smatch parts;
  for (std::string line; std::getline(lines, line);) {
    line.resize(std::min<std::size_t>(line.size(), 1000));
    if (std::regex_match(line, parts, kSuite)) {
      suite = parts[1];
    } else if (!suite.empty() && std::regex_match(line, parts, kCase)) {
      tests.push_back(suite + parts[1].str());
    }
  }
  return tests;
}

bool matches_any(const std::string& patterns, const std::string& test) {
  std::istringstream each(patterns);
  for (std::string pattern; std::getline(each, pattern, ':');) {
    if (fnmatch(pattern.c_str(), test.c_str(), FNM_NOESCAPE) == 0) return true;
  }
  return false;
}

bool is_chosen(const std::string& filter, const std::string& test) {
  const std::size_t minus = std::min(filter.find('-'), filter.size());
  return (minus == 0 || matches_any(filter.substr(0, minus), test)) &&
         (minus == filter.size() || !matches_any(filter.substr(minus + 1), test));
}

bool is_disabled(const std::string& test) {
  return test.starts_with("DISABLED_") || test.find(".DISABLED_") != std::string::npos ||
         test.find("/DISABLED_") != std::string::npos;
}

}  // namespace

std::vector<std::string> list_tests(BuiltTarget& built, const std::string& filter) {
  if (!built.has("main")) throw UsageError(built.name() + kNoTest);
  std::vector<std::string> tests;
  if (built.has("google_test")) {
    Worker& worker = built.replay_worker(built.profiles().front());
    JobRequest request{.trace = true};
    request.job.assign("list-tests");
    worker.run(request, print_ops({.test = std::string(kWholeProgram)}));
    tests = read_listing(worker.log());
    if (tests.empty() && worker.record().job_end == JobEnd::Clean &&
        worker.log().find("Running main() from") != std::string::npos) {
      throw UsageError(built.name() + kNoTest);
    }
  }
  if (tests.empty()) tests.emplace_back(kWholeProgram);
  const std::string example = tests.front();
  std::erase_if(tests, is_disabled);
  if (tests.empty()) throw UsageError("every test of " + built.name() + " is disabled");
  std::erase_if(tests, [&](const std::string& test) { return !is_chosen(filter, test); });
  if (tests.empty()) {
    throw UsageError(fmt::format("--filter: {} matches no test of {}, whose first is {}",
                                 shown(filter), built.name(), shown(example)));
  }
  return tests;
}

// GTEST_SKIP() leaves no other trace: the program exits with 0.
bool has_skipped_its_case(const Worker& worker) {
  return worker.log().find("[  SKIPPED ] 1 test") != std::string::npos;
}

ProbedTest probe_test(BuiltTarget& built, const std::string& test, Liberties liberties) {
  constexpr std::uint32_t kLittlePatience = 4000;
  Worker& worker = built.replay_worker(built.profiles().front());
  const auto passes = [&](const OpsFile& file, bool twice) {
    JobRequest request{.liberties = liberties, .guided_runs = 1, .probes_twice = twice};
    request.job.assign("replay");
    worker.run(request, print_ops(file), kPatienceWithTests);
    return worker.record().job_end == JobEnd::Clean;
  };
  // One that works until a time has come need not work for so long. The sign is that some short
  // run of it passes.
  const auto may_be_hasty = [&](OpsFile file) {
    constexpr std::uint64_t kTries = 32;
    file.conditions.patience = kLittlePatience;
    for (std::uint64_t seed = 1; seed <= kTries; ++seed) {
      JobRequest request{.seed = seed, .liberties = liberties, .random_runs = 1};
      request.job.assign("replay");
      const std::uint64_t before = worker.record().log.heartbeat;
      worker.run(request, print_ops(file), kPatienceWithTests);
      if (worker.record().log.heartbeat - before > kUsualPatience / 2) return false;
      if (worker.record().job_end == JobEnd::Clean) return true;
    }
    return false;
  };
  ProbedTest probed{.file = {.test = test}};
  const std::uint64_t steps_before = worker.record().log.heartbeat;
  bool passed = passes(probed.file, false);
  TestProbe first = worker.record().probes[0];
  if (passed && worker.log().find("[==========] 0 tests from") != std::string::npos) {
    throw NoVerdict("GoogleTest lists it, but ran nothing. Does main() set a filter of its own?");
  }
  probed.is_skipped = passed && has_skipped_its_case(worker);
  const bool failed = examine(worker).has_value();
  if (!failed && worker.record().log.heartbeat - steps_before > kUsualPatience &&
      may_be_hasty(probed.file)) {
    probed.file.conditions.patience = kLittlePatience;
    passed = passes(probed.file, false);
    first = worker.record().probes[0];
  }
  if (!passed) return probed;
  probed.has_threads = first.threads != 0 && !probed.is_skipped;
  const bool passed_twice = passes(probed.file, true);
  const auto& [again, in_same_process] = worker.record().probes;
  probed.repeats = again.digest == first.digest && (passed_twice || worker.record().runs > 1);
  probed.needs_fresh_processes =
      !passed_twice || !again.is_clear || in_same_process.digest != again.digest;
  return probed;
}

}  // namespace refrace
