#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "generate/generate.hpp"
#include "program/calls.hpp"
#include "program/limits.hpp"
#include "program/ops_file.hpp"

namespace refrace {
namespace {

constexpr const char* kClean = R"(refrace 1
target std-shared-ptr
setup:
  a = make script 1
  w = downgrade a
thread 1:
  drop a
thread 2:
  b = upgrade w => obj1
  x = clone w
script 1:
  clear slot
schedule:
  at start run thread 2
  at thread 2 op 1 step 3 run thread 1
)";

std::string error_of(const std::string& text) {
  try {
    parse_ops(text);
  } catch (const ParseError& error) {
    return std::to_string(error.line()) + ": " + error.what();
  }
  return "no error";
}

OpsFile random_file(Random& random) {
  OpSet all;
  for (std::size_t code = 0; code < op_count(); ++code)
    all[code] = !op_info(code).internal && op_info(code).declaration == nullptr;
  OpsFile file{.target = "my dir/a \"b\"#\\\n.cpp",
               .flags = {"-DX=a:b", "", "\xC3\xA9"},
               .profile = "full",
               .finding = "leak",
               .seed = random.next(),
               .conditions = {random.percent(50), true, random.percent(50), random.below(9),
                              random.below(3)},
               .program = generate(random, all)};
  for (std::uint32_t i = random.below(4); i > 0; --i) mutate(file.program, random, all);
  for (std::uint32_t i = file.program.threads; i > 0; --i) {
    const auto kind = static_cast<Decision::Kind>(random.below(8));
    const std::uint16_t op = random.percent(20) ? Position::kEnd : random.below(5);
    using enum Decision::Kind;
    const std::uint32_t value = kind == Fail || kind == Wake || kind == Timeout ? 1
                                : kind == Leap ? random.between(1, kLeaps.size())
                                               : i;
    file.schedule.push_back(
        {{static_cast<ThreadId>(random.below(3)), op, random.below(3)}, kind, value});
  }
  return file;
}

// Where a handle is never filled, nothing in the text says which kind it is.
bool fills_every_handle(const Program& program) {
  std::vector<bool> filled;
  filled.reserve(program.variables.size());
  for (const Variable& variable : program.variables)
    filled.push_back(kind_info(variable.kind).shared);
  for (const Op& op : program.blocks[kSetup]) {
    const auto& operands = op.info().operands;
    if (!op.info().has_result()) continue;
    const bool copies =
        operands.size() == 2 && operands[1].is_variable() && operands[1].kind == operands[0].kind;
    filled[op.arguments[0]] = filled[op.arguments[0]] || !copies || filled[op.arguments[1]];
  }
  return std::ranges::count(filled, false) == 0;
}

TEST(Text, APileThatNothingFillsIsStillAPile) {
  EXPECT_EQ(error_of("refrace 2\nthread 1:\ndrop p\ndrop_many p 2"), "no error");
}

TEST(Text, GeneratedAndMutatedProgramsAreValidAndRoundTrip) {
  Random random(1);
  int exact = 0;
  for (int i = 0; i < 3000; ++i) {
    const OpsFile file = random_file(random);
    const std::string text = print_ops(file);
    ASSERT_TRUE(is_valid(file.program)) << text;
    const OpsFile parsed = parse_ops(text);
    ASSERT_EQ(print_ops(parsed), text);
    if (!fills_every_handle(file.program)) continue;
    ASSERT_TRUE(parsed == file) << text;
    ++exact;
  }
  EXPECT_GT(exact, 200);
}

constexpr const char* kCalls = R"(refrace 2
operation insert(key<8>, item)
operation pop()
operation push_all(numbers)
operation intern(key<2>, token, strong) -> strong
setup:
  a = make
  insert(3, 5) times 31
  pop() in turn
thread 1:
  push_all([7, 1]) => (2, true)
  b = intern(1, a) => obj1
drain:
  pop() times 2
schedule:
  at thread 1 op 1 step 1 run thread 0
)";

TEST(Calls, AreReadHoweverTheyAreTyped) {
  EXPECT_EQ(print_ops(parse_ops(kCalls)), kCalls);
  const std::string typed =
      "refrace 2\r\nOPERATION Insert ( KEY < 8 >,item )\r\noperation pop( )\noperation "
      "push_all(numbers)\noperation intern(key<2>,token,strong)->strong\n\nDrain :\nPOP () TIMES "
      "2\n"
      "setup:\na=make\ninsert( 3,5 )  times 31\npop() In Turn\nthread 1:\npush_all( [ 7,1 ] )=>( "
      "2,TRUE )"
      "\nb=intern(1,a)=>obj1\nschedule:\nat thread 1 op 1 step 1 run thread 0";
  EXPECT_TRUE(parse_ops(typed) == parse_ops(kCalls));
}

TEST(Calls, AnErrorNamesItsCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"thread 1:\npush(1)", "`push` has no line such as `operation push(item)`"},
      {"thread 1:\ninsert(8, 1)", "the key must be a whole number from 0 to 7"},
      {"thread 1:\ninsert(1)", "too few arguments"},
      {"thread 1:\ninsert(1, 2, 3)", "too many arguments"},
      {"thread 1:\ninsert(1, 2) times 2049", "from 1 to 2048"},
      {"operation Insert(item)", "is declared twice"},
      {"operation put(itme)", "did you mean `item`?"},
  };
  for (const auto& [body, error] : cases) {
    EXPECT_THAT(error_of(std::string("refrace 2\noperation insert(key<8>, item)\n") + body),
                testing::HasSubstr(error));
  }
}

TEST(Calls, GeneratedAndMutatedProgramsAreValidAndRoundTrip) {
  const OpSet allowed =
      parse_ops(kCalls).program.ops_used() |
      parse_ops("refrace 2\nsetup:\na = make\nb = clone a\ndrop b").program.ops_used();
  Random random(1);
  int with_calls = 0;
  for (int i = 0; i < 1000; ++i) {
    Program program = generate(random, allowed);
    for (std::uint32_t left = random.below(4); left > 0; --left) mutate(program, random, allowed);
    const std::string text = print_ops({.program = program});
    ASSERT_TRUE(is_valid(program)) << text;
    ASSERT_EQ(print_ops(parse_ops(text)), text);
    std::set<std::uint32_t> values;
    for (const std::vector<Turn>& turns : unroll(program)) {
      for (const Turn& turn : turns) {
        for (const std::uint32_t value : fresh_values_of(turn.op)) {
          ASSERT_TRUE(value != 0 && values.insert(value).second) << text;
        }
      }
    }
    with_calls += has_calls(program) ? 1 : 0;
  }
  EXPECT_GT(with_calls, 500);
}

TEST(Text, PrintsWhatItRead) { EXPECT_EQ(print_ops(parse_ops(kClean)), kClean); }

TEST(Text, ASchedulesThreadsAreNamedByTheirParents) {
  for (const std::string text :
       {"refrace 2\nthread 1:\nschedule:\n  at thread 1.9.512 step 3 run thread 0.1\n",
        "refrace 2\nsources \"a b.c\" x=1.c\ntest A/B.C/0\nsteps all\npatience 4000\nschedule:\n"
        "  at thread 0 step 3 run thread 300.2\n  at thread 300.2 step 0 run thread 0\n"}) {
    EXPECT_EQ(print_ops(parse_ops(text)), text);
  }
  for (const std::string name :
       {"1.0", "1.", ".1", "1..2", "x", "1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1.1"}) {
    EXPECT_THAT(error_of("refrace 2\ntest main\nschedule:\nat thread 0 step 1 run thread " + name),
                testing::HasSubstr("is not a thread"));
  }
  const ThreadName first = *parse_name("1", true);
  EXPECT_TRUE(first.leads_to(*parse_name("1.8.2", true)));
  EXPECT_FALSE(first.leads_to(*parse_name("9", true)));
}

TEST(Text, TheWayPeopleTypeAndSaveChangesNothing) {
  const std::string typed =
      "\xEF\xBB\xBF# a note\r\n\r\n  REFRACE\t1  \r\nTarget   std-shared-ptr # which\r\n"
      "script 1 :\r\nCLEAR\xC2\xA0slot\r\nSETUP:\r\na=Make SCRIPT 1\r\n\tw  =downgrade a#weak\r\r"
      "Thread 2:\nb= upgrade w=>OBJ1\nx = clone w\nthread 1:\n drop a\n"
      "Schedule:\nAT START RUN THREAD 2\nat thread 2  op 1 step 3 run thread 1";
  EXPECT_TRUE(parse_ops(typed) == parse_ops(kClean));
}

TEST(Text, AKindFollowsFromAnyUse) {
  const Program program =
      parse_ops("refrace 1\nthread 1:\nv = clone w\ndrop v\na = upgrade w").program;
  EXPECT_EQ(kind_info(program.variables[0].kind).name, "weak handle");
}

TEST(Text, AnErrorNamesItsLineAndCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"thread 1:\na = make\nb = upgrade a", "4: `a` is a strong handle"},
      {"thread 1:\ndrop a\nthread 2:\ndrop a", "5: `a` belongs to thread 1"},
      {"thread 1:\na = make\ndrop A", "4: `A` and `a` differ only in case"},
      {"thread 1:\nclone a", "3: expected `<strong handle> = clone <strong handle>`"},
      {"thread 1:\n1a = make", "3: `1a` is not a name"},
      {"thread 1\n", "2: expected `:`"},
      {"thread 65:", "2: the thread must be a whole number from 1 to 64"},
      {"thread 1:\nthread 1:", "3: this section is already at line 2"},
      {"a = make", "2: an operation belongs under"},
      {"targt x", "did you mean `target`?"},
      {"target a b", "2: a target with spaces in its path needs double quotes"},
      {"target \"a", "2: a quotation mark is not closed"},
      {"seed 1\nseed 2", "3: `seed` is given twice"},
      {"setup:\na = make script 2", "3: there is no script 2"},
      {"thread 1:\na = make script 1\nscript 1:", "3: objects get their scripts in the set-up"},
      {"setup:\np = clone_many a 100001", "3: the count must be a whole number from 1 to 100000"},
      {"setup:\nunique a => 3", "3: `unique` gives `true` or `false`, not `3`"},
      {"thread 1:\nschedule:\nat start run thread 2", "4: there is no thread 2"},
      {"thread 1:\nschedule:\nat thread 1 op 1 step 1 read older 1",
       "4: this line needs the setting"},
      {"thread 1:\nschedule:\nat thread 1 op 1 step 1 leap 3 s", "4: a leap is `250 ms`"},
  };
  for (const auto& [body, error] : cases) {
    EXPECT_THAT(error_of(std::string("refrace 1\n") + body), testing::HasSubstr(error));
  }
  EXPECT_THAT(error_of("\n# nothing\n"), testing::HasSubstr("the file is empty"));
  EXPECT_THAT(error_of("setup:"), testing::HasSubstr("starts with the line `refrace 2`"));
  EXPECT_THAT(error_of("refrace 3"), testing::HasSubstr("needs a newer refrace"));
  EXPECT_THAT(error_of(std::string("\xFF\xFEr\0e\0", 6)), testing::HasSubstr("UTF-16"));
}

TEST(Text, LimitsAreExact) {
  std::string text = "refrace 1\nsetup:\n";
  for (std::size_t i = 0; i < kMaxOps; ++i) text += "a = make\n";
  EXPECT_EQ(error_of(text), "no error");
  EXPECT_EQ(error_of(text + "drop a"), "2051: a program has at most 2048 operations");
  text.resize(kMaxFileBytes, ' ');
  EXPECT_EQ(error_of(text), "no error");
  EXPECT_EQ(error_of(text + " "), "1: the file is larger than 256 KiB");
}

}  // namespace
}  // namespace refrace
