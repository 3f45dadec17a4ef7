// Each test here has one bug, and is its own corrected twin when FIXED is set in the environment.
// The choice is made at run time, so that one build serves both.
#pragma once

#include <stdbool.h>
#include <stdlib.h>

static inline bool fixed(void) { return getenv("FIXED"); }
