#pragma once

#include <string>
#include <vector>

#include "result.hpp"

namespace refrace::score {

// The scoreboard as Markdown: a line for each fault, and then the totals. A run that missed its
// fault counts as infinitely slow in every median of seconds or executions.
std::string markdown_table(const std::vector<Row>& rows);

}  // namespace refrace::score
