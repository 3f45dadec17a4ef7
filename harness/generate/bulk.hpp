// The counts of a program's bulk operations, which decide what it costs to run.
#pragma once

#include "program/program.hpp"
#include "program/random.hpp"

namespace refrace {

// The sum of them all.
std::uint64_t bulk_repeats(const Program& program);

// Makes every large count a small one. The program keeps all its operations, and expects no result.
void shorten_bulk(Program& program, Random& random);

}  // namespace refrace
