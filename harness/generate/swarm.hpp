// What generating a program and mutating one have in common.
#pragma once

#include "generate/builder.hpp"

namespace refrace {

// A few operations, most of those that work on the same things, and a sprinkling of the rest.
OpSet pick_swarm(Random& random, const OpSet& allowed);

void append_ops(Builder& builder, Program& program, BlockId block, std::uint32_t count);
void add_random_script(Builder& builder, Program& program, Random& random);

// Empty blocks and scripts without an object do nothing, and only crowd the corpus.
void tidy(Program& program);

}  // namespace refrace
