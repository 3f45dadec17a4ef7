// The model of a hierarchy: a registry of its own, with these classes and their metaclasses.
//
//   root ── mid ── leaf      root defines initialize, and the others inherit it
//     └──── fork             mid's initialize sends a message to leaf, its own subclass
//
// mid defines both resolvers, which add a method for kResolvable and nothing for other selectors.
// An instance of fork forwards to the class root, and one of leaf to itself.
#pragma once

#include <optional>

#include "runtime_families/support.hpp"

namespace refrace::runtime {

inline constexpr std::uint32_t kResolvable = 1;

std::optional<calls::Side> superclass_of(calls::Side side);
// Nothing for nil, and for a tagged pointer with no class.
std::optional<calls::Side> class_of(std::uint32_t receiver);

// A send's detail.
struct Lookup {
  std::int32_t resolutions;
  std::int32_t forwarded;
};

// The first three arguments of these are the hierarchy, a receiver or a side, and a selector or a
// side. The detail of a change is its method.
Steps send_steps();
Steps send_super_steps();
Objection is_kind_of_step(Model& model, const Call& call);
Objection is_member_of_step(Model& model, const Call& call);
Objection add_method_step(Model& model, const Call& call);
Objection replace_method_step(Model& model, const Call& call);
enum CategorySides : std::uint32_t { kInstanceSide, kClassSide, kBothSides };
Objection add_category_step(Model& model, const Call& call);
Objection set_forward_handler_step(Model& model, const Call& call);

}  // namespace refrace::runtime
