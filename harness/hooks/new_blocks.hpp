// Finds a block that a leaking program leaves behind, so that the report can say where it is from.
#pragma once

namespace refrace {

// Forgets the blocks that were noted, and notes those that scheduled threads allocate from now on.
void begin_noting_blocks();
void end_noting_blocks();
// The oldest of them that has not been freed since, or null. The others may well hang on that one.
const void* oldest_noted_block();

// For the allocator's hooks.
void note_allocation(const volatile void* block);
void note_free(const volatile void* block);

}  // namespace refrace
