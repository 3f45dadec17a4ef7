// The rule for a history with a stale load. The calls that changed the state need one order that
// agrees with happens-before. Each that changed nothing needs some such order, not the same one.
#pragma once

#include "declared/order_search.hpp"

namespace refrace {

// For a puzzle in which no one order explains all. After None, the search has the obstacle.
OrderSearch::Result explain_readers_alone(const Puzzle& puzzle, OrderSearch& search,
                                          Oracle& oracle);

}  // namespace refrace
