#include <fmt/format.h>

#include <algorithm>

#include "report/layout.hpp"
#include "report/text_report.hpp"

namespace refrace {
namespace {

using Column = std::vector<std::string>;

std::size_t width_of(const Column& column) {
  return std::ranges::max(column, {}, &std::string::size).size();
}

// Its heading, then a line for each operation.
Column column_of(const Observed& observed, BlockId block) {
  const Program& program = observed.file.program;
  Column ops;
  for (const Op& op : program.blocks[block]) ops.push_back(print_op(program, op));
  const std::size_t width = ops.empty() ? 0 : width_of(ops);
  for (const Call& call : observed.calls) {
    if (call.block != block || call.index >= ops.size()) continue;
    const std::string result = call.finished ? print_result(op_info(call.code), call.result) : "";
    std::string& line = ops[call.index];
    if (!call.finished) line = fmt::format("{:{}}  (under way)", line, width);
    if (!result.empty()) line = fmt::format("{:{}}  => {}", line, width, result);
  }
  ops.insert(ops.begin(), print_block_name(program, block));
  return ops;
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

std::string print_program_table(const Observed& observed) {
  const Program& program = observed.file.program;
  std::string text;
  if (!program.blocks[kSetup].empty()) text += stacked(column_of(observed, kSetup));

  std::vector<Column> threads;
  std::size_t width = 0;
  for (BlockId thread = 1; thread <= program.threads; ++thread) {
    width += width_of(threads.emplace_back(column_of(observed, thread))) + 6;
  }
  if (!threads.empty() && width <= kColumns) {
    text += side_by_side(threads);
  } else {
    for (const Column& thread : threads) text += stacked(thread);
  }

  for (std::uint32_t script = 1; script <= program.scripts(); ++script) {
    Column column = column_of(observed, program.script_block(script));
    column[0] += ", in its object's destructor";
    text += stacked(column);
  }
  return text;
}

}  // namespace refrace
