#include "cli/bench/comparison.hpp"

#include <gmock/gmock.h>

#include <numeric>

#include "cli/base/errors.hpp"
#include "cli/bench/baseline.hpp"
#include "cli/bench/statistics.hpp"

namespace refrace::bench {
namespace {

Results timed(const std::vector<double>& rounds) {
  Results results{"here", "valgrind", 1, {{"target", {"clang", {"libbenchmark.so.1.7.1"}}}}};
  Measurement& measurement = results.measurements.emplace_back("target", "clone_drop");
  measurement.counts.instructions = 100;
  int round = 0;
  for (const double time : rounds) measurement.times[0][round++] = time;
  return results;
}

const Results kSteady = timed(std::vector(15, 20.0));
const Results kSlower = timed({25, 26, 25, 24, 25, 90, 25, 26, 25, 24, 25, 25, 12, 25, 25});

TEST(RoughAtomics, GiveWayToTheTrueCountUnlessTheyRose) {
  const auto counted = [](double atomics, std::optional<double> rough) {
    Results results = kSteady;
    results.measurements[0].counts.atomics = atomics;
    results.measurements[0].counts.rough_atomics = rough;
    return results;
  };
  const auto filled = [&](double stored, const Results& tonight) {
    Results baseline = counted(stored, std::nullopt);
    fill_gaps(baseline, tonight);
    return baseline.measurements[0].counts.atomics;
  };
  EXPECT_EQ(filled(4, counted(3, 4)), 3);
  EXPECT_EQ(filled(0, counted(1, 0)), 1);
  EXPECT_EQ(filled(2, counted(3, 4)), 2);
}

TEST(Interval, IsThatOfTheSignTest) {
  std::vector<double> values(20);
  std::iota(values.begin(), values.end(), 1);
  // Three heads or fewer in 20 tosses have a chance of 0.0013, and four or fewer of 0.0059.
  EXPECT_EQ(median_interval(values)->low, 4);
  EXPECT_EQ(median_interval(values)->high, 17);
  EXPECT_TRUE(median_interval({values.begin(), values.begin() + 8}));
  EXPECT_FALSE(median_interval({values.begin(), values.begin() + 7}));
}

TEST(Times, AreARegressionOnlyIfNearlyEveryRoundIsSlower) {
  const Comparison slower = compare(kSteady, kSlower, Timing::Interleaved);
  ASSERT_EQ(slower.regressions.size(), 1U);
  EXPECT_EQ(slower.regressions[0].measure, "nanoseconds");
  EXPECT_EQ(compare(kSlower, kSteady, Timing::Interleaved).improvements.size(), 1U);
  const Results noisy = timed({20, 60, 45, 20, 30, 90, 20, 26, 19, 40, 21, 33, 20, 80, 50});
  EXPECT_TRUE(compare(kSteady, noisy, Timing::Interleaved).regressions.empty());
}

TEST(Times, FromAnotherRunAreShownAndDecideNothing) {
  const Comparison apart = compare(kSteady, kSlower, Timing::Apart);
  EXPECT_EQ(apart.times.size(), 1U);
  EXPECT_TRUE(apart.regressions.empty());
}

TEST(Times, FromAnotherMachineOrLibraryAreNeverCompared) {
  Results elsewhere = kSteady;
  elsewhere.machine = "there";
  Results newer = kSteady;
  newer.builds["target"].libraries = {"libbenchmark.so.1.9.0"};
  for (const Results& baseline : {elsewhere, newer}) {
    const Comparison comparison = compare(baseline, kSlower, Timing::Apart);
    EXPECT_TRUE(comparison.times.empty());
    EXPECT_THAT(comparison.notes, testing::Contains(testing::HasSubstr("times were not compared")));
  }
}

TEST(Counts, FromAnotherCompilerAreComparedButForInstructions) {
  Results other = kSteady;
  other.builds["target"].compiler = "g++";
  other.measurements[0].counts = {.instructions = 200, .allocations = 1};
  const Comparison comparison = compare(kSteady, other, Timing::Apart);
  ASSERT_EQ(comparison.regressions.size(), 1U);
  EXPECT_EQ(comparison.regressions[0].measure, "allocations");
}

TEST(Baseline, TakesOnlyTheInstructionsOfANewCompilerAndThenComparesThem) {
  Results baseline = kSteady;
  Results upgraded = kSteady;
  upgraded.builds["target"].compiler = "clang 20";
  upgraded.measurements[0].counts = {.instructions = 200, .allocations = 1};
  EXPECT_TRUE(fill_gaps(baseline, upgraded));
  EXPECT_EQ(compare(baseline, upgraded, Timing::Apart).regressions.size(), 1U);
  upgraded.measurements[0].counts.instructions = 220;
  EXPECT_FALSE(fill_gaps(baseline, upgraded));
  EXPECT_EQ(compare(baseline, upgraded, Timing::Apart).regressions.size(), 2U);
}

TEST(Baseline, NeverMixesTheCountsOfTwoCompilers) {
  Results part = kSteady;
  part.builds["target"].compiler = "g++";
  part.measurements[0].operation = "make_drop";
  EXPECT_THROW(replace_measured(kSteady, part, {0, 1, {"make_drop"}}), UsageError);
  EXPECT_EQ(replace_measured(kSteady, part, {0, 1, {}}).measurements.size(), 1U);
}

}  // namespace
}  // namespace refrace::bench
