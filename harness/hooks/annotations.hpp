// What a target has told ThreadSanitizer, which our own race check heeds too.
#pragma once

#include "memory/race.hpp"

namespace refrace {

bool is_declared_benign(const Race& race);

}  // namespace refrace
