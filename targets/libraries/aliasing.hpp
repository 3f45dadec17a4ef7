// For the libraries that spell shared_ptr and its aliasing constructor as std does.
#pragma once

#include <refrace/target.hpp>
#include <utility>

template <template <class> class SharedPtr>
struct Aliasing {
  struct Node;
  // A handle points to one of its object's two parts, and an alias to the other.
  struct Part {
    Node* whole;
  };
  struct Node : refrace::Payload {
    using Payload::Payload;
    Part first{this};
    Part second{this};
  };
  using Strong = SharedPtr<Part>;

  static constexpr bool keeps_on_self_move = true;
  static constexpr bool survives_bad_alloc = true;

  static Strong first_part_of(SharedPtr<Node> node) {
    Part* first = &node->first;
    return {std::move(node), first};
  }
  static refrace::Payload& payload(const Strong& strong) { return *strong->whole; }
  static Strong alias(const Strong& strong) { return {strong, &strong->whole->second}; }
};
