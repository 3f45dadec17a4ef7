// The benchmark gate of a night: `refrace bench` against the campaign's baseline.
#pragma once

#include "cli/nightly/contender.hpp"

namespace refrace {

// With no baseline, tonight's costs become it. It then stays, so that a regression fails every
// night and small ones add up. Throws NoVerdict if the target cannot be measured.
void run_gate(Contender& contender, Folder& folder, const Baseline* baseline, Night night,
              const Arguments& compiler_arguments);

}  // namespace refrace
