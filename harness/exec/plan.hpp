// What each run of one program does, worked out once: its turns, and the threads that take them.
#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "program/calls.hpp"
#include "program/limits.hpp"

namespace refrace {

struct PlannedTurn : Turn {
  ObjectId new_object = 0;
  ThreadId thread = 0;  // in the set-up and the drain: the owner of its role
};

struct Plan {
  Plan() = default;
  explicit Plan(const Program& program);

  std::vector<std::vector<PlannedTurn>> blocks;  // the set-up's has no drain
  std::vector<PlannedTurn> drain;
  ObjectId numbered_objects = 0;
  bool has_calls = false;
  bool has_waiting_calls = false;
  // The threads that may make calls after their own block: in the drain, or to end a wait.
  std::bitset<kMaxThreads + 1> call_again;
};

}  // namespace refrace
