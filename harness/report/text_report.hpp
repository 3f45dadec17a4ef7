// The report that a person reads. It fits 100 columns, and has no address in it.
#pragma once

#include <string>

#include "report/finding.hpp"
#include "report/finding_view.hpp"

namespace refrace {

// The verdict, the program, the interleaving, the stacks, and last the command that replays it.
std::string print_view(const FindingView& view, std::string_view target,
                       std::string_view reproducer);
std::string print_finding(const Finding& finding);

// The program with its results, a column for each thread.
std::string print_program_table(const std::vector<Listing>& program);

}  // namespace refrace
