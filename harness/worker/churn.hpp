// A program that makes and releases objects on every thread, to fill a library's batches of delayed
// releases and to advance its epochs.
#pragma once

#include <string>

#include "program/ops_file.hpp"

namespace refrace {

struct Churn {
  // The set-up and each thread take `laps` laps, or as many as a program has room for.
  Churn(std::uint32_t threads, std::uint32_t laps, const OpSet& allowed);

  std::uint32_t laps;
  std::uint32_t objects = 0;  // that one run makes
  std::string text;
  OpsFile file;
};

}  // namespace refrace
