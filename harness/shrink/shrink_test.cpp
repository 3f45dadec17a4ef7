#include "shrink/shrink.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "generate/generate.hpp"

namespace refrace {
namespace {

bool has_op(const Block& block, std::string_view name) {
  return std::ranges::any_of(block, [&](const Op& op) { return op.info().name == name; });
}

// Stands for a bug: one thread loads and another stores.
bool load_races_store(const Program& program) {
  for (BlockId loader = 1; loader <= program.threads; ++loader) {
    for (BlockId storer = 1; storer <= program.threads; ++storer) {
      if (loader != storer && has_op(program.blocks[loader], "load") &&
          has_op(program.blocks[storer], "store")) {
        return true;
      }
    }
  }
  return false;
}

TEST(Shrink, ReachesTheMinimumThroughValidProgramsOnly) {
  OpSet all;
  for (std::size_t code = 0; code < op_count(); ++code)
    all[code] = !op_info(code).internal && op_info(code).declaration == nullptr;
  Random random(2);
  for (int shrunk = 0; shrunk < 40;) {
    const OpsFile file{.program = generate(random, all)};
    if (!load_races_store(file.program)) continue;
    ++shrunk;
    const OpsFile smallest = shrink(file, [](const OpsFile& candidate, Effort) {
      EXPECT_NO_THROW(parse_ops(print_ops(candidate)));
      return load_races_store(candidate.program) ? std::optional(candidate) : std::nullopt;
    });
    EXPECT_EQ(smallest.program.size(), 2U) << print_ops(smallest);
    EXPECT_EQ(smallest.program.blocks.size(), 3U);
  }
}

TEST(Shrink, PrefersAnOperationThatNeedsLess) {
  const OpsFile file = parse_ops(
      "refrace 1\nthread 1:\na = make\nstore slot a\nb = make\np = clone_many b 9\ndrop p");
  // Stands for a bug that needs any write to a cell, and any copy of a handle.
  const OpsFile smallest = shrink(file, [](const OpsFile& candidate, Effort) {
    const Block& ops = candidate.program.blocks.back();
    const bool fails = (has_op(ops, "store") || has_op(ops, "clear")) &&
                       (has_op(ops, "clone_many") || has_op(ops, "clone"));
    return fails ? std::optional(candidate) : std::nullopt;
  });
  EXPECT_TRUE(has_op(smallest.program.blocks.back(), "clear")) << print_ops(smallest);
  EXPECT_TRUE(has_op(smallest.program.blocks.back(), "clone")) << print_ops(smallest);
}

TEST(Shrink, SkipsAScriptThatOnlyLeadsToAnother) {
  const OpsFile file = parse_ops(
      "refrace 1\nsetup:\na = make script 1\nb = make script 2\nthread 1:\ndrop a\n"
      "script 1:\ndrop b\nscript 2:\nclear slot");
  // Stands for a bug that needs the thread to set off a chain of destructors that ends in `clear`.
  const OpsFile smallest = shrink(file, [](const OpsFile& candidate, Effort) {
    const Program& program = candidate.program;
    const auto set_off_by = [&](BlockId block) -> BlockId {
      for (const Op& op : program.blocks[block]) {
        for (const Op& make : program.blocks[kSetup]) {
          if (op.info().name == "drop" && script_of(make) != 0 &&
              make.arguments[0] == op.arguments[0]) {
            return program.script_block(script_of(make));
          }
        }
      }
      return kSetup;
    };
    for (BlockId block = program.threads == 0 ? kSetup : set_off_by(1); block != kSetup;
         block = set_off_by(block)) {
      if (has_op(program.blocks[block], "clear")) return std::optional(candidate);
    }
    return std::optional<OpsFile>();
  });
  EXPECT_EQ(smallest.program.size(), 3U) << print_ops(smallest);
}

TEST(Shrink, NeverCutsWhatAnExpectedResultRestsOn) {
  const OpsFile file = parse_ops("refrace 1\nthread 1:\na = make\nb = clone a\nunique a => false");
  const OpsFile by_result = shrink(file, [](const OpsFile& candidate, Effort) {
    return print_ops(candidate).find("=>") != std::string::npos ? std::optional(candidate)
                                                                : std::nullopt;
  });
  EXPECT_EQ(by_result.program, file.program);
  const OpsFile by_fault = shrink(file, [](const OpsFile& candidate, Effort) {
    return has_op(candidate.program.blocks.back(), "unique") ? std::optional(candidate)
                                                             : std::nullopt;
  });
  EXPECT_EQ(by_fault.program.size(), 1U);
  EXPECT_EQ(print_ops(by_fault).find("=>"), std::string::npos);
}

TEST(Shrink, FindsAThresholdAndKeepsTheSwitchOnItsOperation) {
  const OpsFile file = parse_ops(
      "refrace 1\nlayout 5\nthread 1:\nc = make\nthread 2:\na = make\nread a\np = clone_many a "
      "9000\n"
      "thread 3:\nb = make\nschedule:\nat start run thread 2\nat thread 2 op 3 step 7 run thread "
      "3");
  const OpsFile smallest = shrink(file, [](const OpsFile& candidate, Effort) {
    const bool fails = std::ranges::any_of(candidate.schedule, [&](const Decision& decision) {
      if (decision.at.step != 7) return false;
      const Op& op = candidate.program.blocks[decision.at.thread].at(decision.at.op);
      return op.info().name == "clone_many" && op.arguments[2] >= 256;
    });
    return fails ? std::optional(candidate) : std::nullopt;
  });
  EXPECT_EQ(print_ops(smallest),
            "refrace 1\nthread 1:\n  pile = clone_many a 256\nthread 2:\n"
            "schedule:\n  at thread 1 op 1 step 7 run thread 2\n");
}

}  // namespace
}  // namespace refrace
