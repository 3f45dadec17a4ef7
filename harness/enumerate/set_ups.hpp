// Every set-up that goes with some threads, and the program that they make together.
#pragma once

#include <functional>

#include "enumerate/draft.hpp"
#include "enumerate/vocabulary.hpp"

namespace refrace {

struct SetUp {
  struct Filling {
    OpCode code;
    std::uint8_t key;
  };

  Origin objects = 0;
  // By variable, for the cells.
  std::array<Origin, decltype(Draft::variables)::static_capacity> contents{};
  // A bit for each object of which the main thread keeps a handle throughout.
  std::uint8_t keeps_strong = 0;
  std::uint8_t keeps_weak = 0;
  bool doubles_cells =
      false;  // each that is the only one of its kind has a second, with its object
  boost::container::static_vector<Filling, 2> fillings;
};

// Those of the set-up, and those that the threads make.
std::size_t count_objects(const Draft& draft, Origin of_set_up);
// If objects are apart, only those with which the program is connected.
void for_each_set_up(const Draft& draft, const Vocabulary& vocabulary, const Scope& scope,
                     const std::function<void(const SetUp&)>& visit);
// Whether objects, cells and a container link all of its lines. A separable form links nothing.
bool is_connected(const Draft& draft, const SetUp& set_up, const Likenesses& likenesses);
Program build_program(const Draft& draft, const SetUp& set_up, const Vocabulary& vocabulary);

}  // namespace refrace
