// Widening, and the rules by which two targets' answers may differ.
#include <gtest/gtest.h>

#include <algorithm>

#include "generate/generate.hpp"
#include "program/ops_file.hpp"
#include "workload/answers.hpp"
#include "workload/widen.hpp"

namespace refrace {
namespace {

OpSet every_op() {
  OpSet all;
  for (std::size_t code = 0; code < op_count(); ++code) all[code] = !op_info(code).internal;
  return all;
}

Program parse(const std::string& blocks) { return parse_ops("refrace 1\n" + blocks).program; }

auto cells_of(const Program& program) {
  return std::ranges::count_if(program.variables,
                               [](const Variable& one) { return kind_info(one.kind).shared; });
}

TEST(Widen, GivesValidProgramsOnThePatternsOwnCells) {
  Random random(1);
  int widened = 0;
  for (int i = 0; i < 60; ++i) {
    const Program pattern = generate(random, every_op(), random.between(2, 4));
    const Shape shape{random.between(4, 64), random.between(1, 12), random.percent(50)};
    const auto program = widen_to_fit(pattern, shape, every_op());
    if (!program) continue;
    ++widened;
    EXPECT_TRUE(is_valid(*program));
    EXPECT_EQ(program->threads, shape.threads);
    EXPECT_EQ(cells_of(*program), cells_of(pattern));
    EXPECT_EQ(parse_ops(print_ops({.program = *program})).program.size(), program->size());
  }
  EXPECT_GT(widened, 50);
}

TEST(Widen, CopiesShareTheObjectAndLapsStartFromASpare) {
  const Program pattern = parse("setup:\na = make\nthread 1:\ndrop a\n");
  const std::string expected =
      "setup:\na = make\nb = clone a\nc = clone a\nd = clone b\n"
      "thread 1:\ndrop a\na = clone c\ndrop c\ndrop a\n"
      "thread 2:\ndrop b\nb = clone d\ndrop d\ndrop b\n";
  EXPECT_EQ(widen(pattern, {.threads = 2, .laps = 2}, every_op()), parse(expected));
  EXPECT_EQ(widen(pattern, {.threads = 64, .laps = 1000}, every_op()), std::nullopt);
}

// Each test gives the results of `use_count` and of `upgrade`.
class Answers : public testing::Test {
 protected:
  static std::vector<Answer> answers(std::int64_t count, ObjectId upgraded) {
    return {{.index = 2, .result = count}, {.index = 3, .result = upgraded}};
  }
  std::optional<std::size_t> broken_at(const std::vector<Answer>& other, bool timed = true) const {
    return compare_answers(program_, answers(1, 1), other, timed).broken_at;
  }

 private:
  Program program_ = parse("setup:\na = make\nw = downgrade a\nuse_count a\nb = upgrade w\n");
};

TEST_F(Answers, MustBeEqualEvenWhereTheModelAcceptsBoth) {
  EXPECT_EQ(broken_at(answers(1, 1)), std::nullopt);
  EXPECT_EQ(broken_at(answers(1, 0)), 1U);
}

TEST_F(Answers, CountsMayDifferUnlessTheModelRejectsOne) {
  std::vector<Answer> other = answers(5, 1);
  EXPECT_EQ(broken_at(other), std::nullopt);
  EXPECT_EQ(broken_at(answers(5, 0)), 1U);
  other[0].rejected = true;
  EXPECT_EQ(broken_at(other), 0U);
}

TEST_F(Answers, MayDifferWhereDeathsCanComeLate) {
  std::vector<Answer> other = answers(1, 0);
  EXPECT_EQ(broken_at(other, false), std::nullopt);
  other[1].rejected = true;
  EXPECT_EQ(broken_at(other, false), 1U);
}

TEST_F(Answers, MayDifferOnceDestructorsHaveDoneDifferentThings) {
  std::vector<Answer> other = answers(1, 0);
  other[1].effects = 7;
  EXPECT_EQ(broken_at(other), std::nullopt);
}

}  // namespace
}  // namespace refrace
