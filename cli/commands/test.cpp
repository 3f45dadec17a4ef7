#include "cli/base/errors.hpp"
#include "cli/search/complete.hpp"
#include "cli/search/search.hpp"
#include "cli/testing/junit.hpp"
#include "cli/testing/test_search.hpp"

namespace refrace {
namespace {

class Test final : public Command {
 public:
  About about() const override {
    return {"test", "Run your own threaded test, unchanged, under many schedules",
            "refrace test queue_test.cpp --filter 'Queue.*' -- -Iinclude src/queue.cpp"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.values("FILE", "", "The test's sources, with a main() or with GoogleTest cases",
                   [this](Text text) { files_.push_back(text); });
    options.value("--filter", "PATTERN", "Only these tests, as --gtest_filter takes them",
                  [this](Text text) { plan_.filter = text; });
    options_.generates_programs = options_.has_adapter = false;
    options_.declare(options);
    options.flag("--no-race-check", "Look past data races, for code that has harmless ones",
                 no_race_check_);
    options.flag("--complete",
                 "Every behaviour, not a sample; exit with 0 only if it gets to the end",
                 plan_.complete);
    options.flag("--keep-going", "Report every distinct finding of a test, not only its first",
                 plan_.keep_going);
    options.value("--junit", "FILE", "Write the result there as JUnit XML too",
                  [this](Text text) { junit_ = text; });
  }

  int run(const Arguments& compiler_arguments) override {
    if (files_.empty()) throw UsageError("name the test's source files");
    if (no_race_check_) {
      if (options_.profiles == std::vector{Profile::Race}) {
        throw UsageError("give --no-race-check or --profile race, not both");
      }
      options_.profiles = {Profile::Memory};
    }
    if (plan_.complete) {
      require_full_profile(options_, "--complete");
      options_.default_seconds = kDefaultSecondsToComplete;
      // A depth-first search is one worker's job.
      options_.jobs = 1;
    }
    const Target test = find_test(files_, compiler_arguments, ".");
    BuiltTarget built(plan_.complete ? for_complete_search(test) : test, options_.profiles);
    const Summary summary = search_tests(built, options_, plan_);
    const int status = conclude(summary, options_);
    if (!junit_.empty()) write_file(junit_, junit_of_tests(summary));
    return status;
  }

 private:
  std::vector<std::string> files_;
  SearchOptions options_;
  TestsPlan plan_;
  bool no_race_check_ = false;
  fs::path junit_;
};

const Registered<Test> kTest;

}  // namespace
}  // namespace refrace
