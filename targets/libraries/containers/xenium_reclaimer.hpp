// xenium's hazard pointers, set to scan each time that a node is retired.
#pragma once

#include <xenium/policy.hpp>
#include <xenium/reclamation/hazard_pointer.hpp>

using EagerStrategy =
    xenium::reclamation::hp_allocation::static_strategy</*K=*/4, /*A=*/0, /*B=*/0>;
using EagerReclaimer = xenium::policy::reclaimer<xenium::reclamation::hazard_pointer<>::with<
    xenium::policy::allocation_strategy<EagerStrategy>>>;
