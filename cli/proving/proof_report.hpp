// What `prove` covered, for a person or as JSON.
#pragma once

#include "cli/proving/proof.hpp"

namespace refrace {

// Adds to its summary which programs were left out, and why.
void describe_programs(Proof& proof, const BuiltTarget& built, const OpSet& excluded);

// Leaves out the findings themselves.
std::string print_proof(const Proof& proof);
std::string proof_json(const Proof& proof);

}  // namespace refrace
