// What a sequential program answered on one target, and where two targets' answers may not differ.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "model/history.hpp"
#include "protocol/free_run_log.hpp"

namespace refrace {

// One for each operation of the set-up and the thread that did something. `blamed` is the call that
// the model objects to, if there is one.
std::vector<Answer> answers_in(const History& history, std::optional<std::uint32_t> blamed);

struct Agreement {
  std::size_t equal = 0;                 // results that were compared, and the same
  std::optional<std::size_t> broken_at;  // the index of the first that may not differ, and does
};

// `deaths_are_timed` is whether, in both targets, an object dies as its last owner goes.
Agreement compare_answers(const Program& program, std::span<const Answer> left,
                          std::span<const Answer> right, bool deaths_are_timed);

}  // namespace refrace
