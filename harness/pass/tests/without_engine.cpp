// The cases in a program that has no hooks, as a build system's tools are.
#include <cstdio>
#include <cstdlib>

#include "trials.hpp"

int main() {
  using namespace refrace::pass::test;
  for (const Case* one : instrumented_cases()) {
    const Case& native = native_twin(*one);
    for (const State& start : starting_states()) {
      if (result_of(*one, start) == result_of(native, start)) continue;
      std::printf("%s, %s: differs from the native one\n", one->name, one->variant);
      return EXIT_FAILURE;
    }
  }
  return instrumented_cases().empty() ? EXIT_FAILURE : EXIT_SUCCESS;
}
