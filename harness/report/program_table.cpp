#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

using Column = std::vector<std::string>;

std::size_t width_of(const Column& column) {
  return std::ranges::max(column, {}, &std::string::size).size();
}

// Its heading, then a line for each operation.
Column column_of(const Listing& listing) {
  std::size_t width = 0;
  for (const Listing::Line& line : listing.lines) width = std::max(width, line.op.size());
  Column column = {listing.title};
  for (const auto& [op, outcome] : listing.lines) {
    column.push_back(outcome.empty() ? op : fmt::format("{:{}}  {}", op, width, outcome));
  }
  return column;
}

std::string stacked(const Column& column) {
  std::string text = "  " + column[0] + "\n";
  for (const std::string& line : std::span(column).subspan(1)) {
    text += "    " + clipped(line, kColumns - 4) + "\n";
  }
  return text;
}

std::string side_by_side(const std::vector<Column>& columns) {
  std::string text;
  const std::size_t rows = std::ranges::max(columns, {}, &Column::size).size();
  for (std::size_t row = 0; row < rows; ++row) {
    std::string line = "  ";
    for (const Column& column : columns) {
      const std::string cell = row == 0 ? column[0] : row < column.size() ? "  " + column[row] : "";
      if (&column != &columns.front()) line += "  | ";
      line += fmt::format("{:{}}", cell, width_of(column) + 2);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace

std::string print_program_table(const std::vector<Listing>& program) {
  std::vector<Column> threads;
  std::size_t width = 0;
  for (const Listing& listing : program) {
    if (listing.is_thread) width += width_of(threads.emplace_back(column_of(listing))) + 6;
  }
  std::string text;
  for (const Listing& listing : program) {
    if (!listing.is_thread || width > kColumns) {
      text += stacked(column_of(listing));
    } else if (!threads.empty()) {
      text += side_by_side(std::exchange(threads, {}));
    }
  }
  return text;
}

}  // namespace refrace
