// The model of shared cells, for families that add operations on them.
#pragma once

#include "families/common.hpp"

namespace refrace {

inline constexpr std::string_view kSlot = "slot";
inline constexpr std::string_view kWeakSlot = "weak slot";

// The object in each, by variable.
inline constexpr Table kCells("cells");

// Puts `object` in the slot with a reference of its own, and returns the old object, whose
// reference is now the caller's.
ObjectId swap_slot(Model& model, std::uint32_t slot, ObjectId object, bool alias = false);
ObjectId slot_object(const Model& model, std::uint32_t slot);
bool slot_has_alias(const Model& model, std::uint32_t slot);
// For a call whose result must be what the slot holds, as the alias that it was given if any.
Objection find_in_slot(const Model& model, const Call& call, std::uint32_t slot);
void set_weak_slot(Model& model, std::uint32_t slot, ObjectId object);

inline constexpr Objection kNeverInCell =
    "{call} gave {result}, which no order of the operations explains";

}  // namespace refrace
