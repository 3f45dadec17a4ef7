// The model of associations, for families that add operations on them.
#pragma once

#include "families/common.hpp"

namespace refrace {

inline constexpr std::uint32_t kLargestKey = 4095;
// The retained object, by owner and key.
inline constexpr Table kAssociated("associated");

// What the target gets for a key's number: an address, and never null.
const void* key_address(std::uint32_t key);
void associate(Model& model, ObjectId owner, std::uint32_t key, ObjectId value);

}  // namespace refrace
