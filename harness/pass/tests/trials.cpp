#include "trials.hpp"

#include <random>
#include <string_view>

namespace refrace::pass::test {
namespace {

constinit const Case* first_case = nullptr;

bool is_native(const Case& one) { return std::string_view(one.variant) == "native"; }

std::uint64_t telling_value(std::mt19937_64& random) {
  if (random() % 3 == 0) return random();
  const std::uint64_t sign_bit = std::uint64_t{1} << ((8 << random() % 4) - 1);
  const std::uint64_t edges[] = {0, sign_bit, 2 * sign_bit};
  return edges[random() % 3] + random() % 3 - 1;
}

}  // namespace

Case::Case(const char* variant, const char* name, const char* events, void (*run)(State&)) noexcept
    : variant(variant), name(name), events(events), run(run), next(first_case) {
  first_case = this;
}

std::vector<const Case*> instrumented_cases() {
  std::vector<const Case*> cases;
  for (const Case* one = first_case; one != nullptr; one = one->next) {
    if (!is_native(*one)) cases.push_back(one);
  }
  return cases;
}

const std::vector<State>& starting_states() {
  static const std::vector<State> states = [] {
    std::mt19937_64 random(1);
    std::vector<State> all(300);
    for (State& state : all) {
      for (std::uint64_t& word : state.memory) word = telling_value(random);
      for (std::uint64_t* word : {&state.a, &state.b, &state.c, &state.d}) {
        *word = telling_value(random);
      }
      if (random() % 3 == 0) state.a = state.memory[2];
      if (random() % 2 == 0) state.d = state.memory[3];
    }
    return all;
  }();
  return states;
}

const Case& native_twin(const Case& instrumented) {
  const Case* twin = first_case;
  while (!is_native(*twin) || std::string_view(twin->name) != instrumented.name) twin = twin->next;
  return *twin;
}

State result_of(const Case& one, State state) {
  one.run(state);
  return state;
}

}  // namespace refrace::pass::test
