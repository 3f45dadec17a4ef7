// Calls with an argument that names nothing. Each has one right outcome, whatever else is going on.
#include "runtime_families/support.hpp"

namespace refrace::runtime {
namespace {

constinit const Capability<calls::Mistakes> kCalls("mistakes");

// In the order of calls::Mistake.
constexpr struct {
  std::string_view word;
  calls::Outcome outcome;
} kMistakes[] = {
    {"set_on_nil", calls::kNilArgument},
    {"remove_from_nil", calls::kOk},
    {"unknown_policy_on_nil", calls::kBadPolicy},
    {"get_from_nil", calls::kOk},
    {"count_nil", calls::kOk},
    {"alloc_nil", calls::kNilArgument},
    {"null_method", calls::kNilArgument},
    {"release_implicit_unowned", calls::kOverRelease},
    {"cf_retain_null", calls::kNilArgument},
    {"cf_describe_null", calls::kOk},
};

Operand mistake_word() {
  std::vector<std::string_view> words;
  for (const auto& mistake : kMistakes) words.push_back(mistake.word);
  return one_of(std::move(words));
}

std::int64_t make_mistake(Action& action) {
  action.call().detail = kMistakes[action.argument(0)].outcome;
  return kCalls->make(static_cast<calls::Mistake>(action.argument(0)));
}

const Family kFamily({}, {{{.name = "mistake",
                            .operands = {mistake_word()},
                            .needs = kCalls.needed(),
                            .weight = 3,
                            .result_words = failures()},
                           make_mistake,
                           {.at_end = gives_detail}}});

}  // namespace
}  // namespace refrace::runtime
