// The files of `refrace report`. Each depends on the digest alone, and is valid UTF-8 in which the
// digest's text stays text.
#pragma once

#include <string>

#include "report/digest.hpp"

namespace refrace {

// index.html: one page that needs no other file and no network.
std::string render_html(const Digest& digest);
// junit.xml: a suite for each target, and a case for its search and for each finding.
std::string render_junit(const Digest& digest);
// summary.json
std::string render_json(const Digest& digest);
// summary.md: for a CI job's page, and under the 1 MiB that GitHub allows there.
std::string render_markdown(const Digest& digest);

}  // namespace refrace
