// What every container here needs. Each has several faults, of which PLANTED_FAULT chooses one.
#pragma once

#include "../../references.hpp"
#include "../adapters/parts.hpp"
#include "../switch.hpp"

namespace faults {

using planted::is_on;
using refrace::Item;
using refrace::Number;

}  // namespace faults
