// The target's randomness, which follows the seed wherever it keeps virtual time.
#pragma once

#include <cstddef>

#include "program/random.hpp"

namespace refrace {

// Null on a thread that gets the real thing.
Random* seeded_random();

void fill_randomly(Random& random, void* bytes, std::size_t size);

}  // namespace refrace
