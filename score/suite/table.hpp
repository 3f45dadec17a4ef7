// The scoreboard of planted tests, in Markdown.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native.hpp"
#include "search.hpp"

namespace refrace::score::suite {

// Everything measured for one test.
struct Row {
  PlantedTest test;
  std::vector<Search> searches;  // one for each seed
  Search twin;
  std::optional<Reruns> native;

  // Every seed found it as an expected kind, and its twin is clean.
  bool passed() const;
};

std::string markdown_table(const std::vector<Row>& rows);

}  // namespace refrace::score::suite
