// An intrusive pointer whose counting is left to `Count`: add() and then remove(), true for the
// last.
#pragma once

#include <cstdlib>
#include <cstring>
#include <refrace/target.hpp>

// Tests pick a behaviour through the environment, so that one compiled adapter serves them all.
inline const char* const chosen_mode = std::getenv("MODE");
inline bool mode(const char* name) {
  return chosen_mode != nullptr && std::strcmp(chosen_mode, name) == 0;
}

template <class Count>
struct Intrusive {
  struct Node : refrace::Payload {
    using Payload::Payload;
    Count count;
  };

  static void retain(Node* node) { node->count.add(); }
  static void release(Node* node) {
    if (node->count.remove()) delete node;
  }

  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
