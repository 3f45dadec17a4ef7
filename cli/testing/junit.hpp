// The result of `refrace test` as JUnit XML.
#pragma once

#include <string>

#include "report/summary.hpp"

namespace refrace {

std::string junit_of_tests(const Summary& summary);

}  // namespace refrace
