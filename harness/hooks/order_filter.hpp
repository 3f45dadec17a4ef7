// Lets a job change the memory orders that the target asks for.
#pragma once

#include "program/weakening.hpp"

namespace refrace {

// Unless it is null, every order but relaxed passes through this on a scheduled thread.
extern constinit Order (*order_filter)(void* pc, Use use, Order order);

}  // namespace refrace
