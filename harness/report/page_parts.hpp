// The larger parts of the HTML page. Their classes are those of page.html.
#pragma once

#include "report/digest.hpp"
#include "report/markup.hpp"

namespace refrace {

void add_finding(Element parent, const TrackedFinding& finding);
void add_coverage_charts(Element parent, const Digest& digest);
void add_benchmark_charts(Element parent, const Digest& digest);

}  // namespace refrace
