#include "program/call_syntax.hpp"

#include <stdexcept>

#include "program/calls.hpp"
#include "program/limits.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

std::uint32_t read_list(Line& line) {
  std::vector<std::uint32_t> values;
  line.expect("[");
  while (!line.accept("]")) {
    if (!values.empty()) line.expect(line.done() || line.sees(")") ? "]" : ",");
    if (values.size() == kLongestList) line.fail("a list has at most three elements");
    values.push_back(line.number("an element", 1, kLargestInList));
  }
  return pack_list(values);
}

std::string read_call_argument(Line& line, const Operand& operand) {
  if (operand.is_variable()) return line.word("a handle");
  if (operand.role == Role::List) return std::to_string(read_list(line));
  return std::to_string(operand.role == Role::Fresh ? line.number("the value", 1, operand.maximum)
                                                    : line.number("the key", 0, operand.maximum));
}

std::uint32_t read_times(Line& line) {
  if (line.accept("times")) return line.number("the count", 1, kMaxTimes);
  if (!line.accept("in")) return 1;
  line.expect("turn");
  return kInTurn;
}

}  // namespace

void add_declaration(Line& line, FileDeclarations& declarations) {
  if (declarations.size() == kMaxDeclarations) {
    line.fail("a file declares at most " + std::to_string(kMaxDeclarations) + " operations");
  }
  const Declaration declaration = read_declaration(line);
  try {
    if (!declarations.emplace(lower_case(declaration.name), declare_op(declaration)).second) {
      line.fail(shown(declaration.name) + " is declared twice");
    }
  } catch (const std::length_error& full) {
    line.fail(full.what());
  }
}

bool sees_call(const Line& line) {
  const std::string_view first = line.peek(0);
  return first.find('(') != std::string_view::npos || line.peek(1).starts_with('(');
}

CallText read_call(Line& whole, const FileDeclarations& declarations) {
  Line line = whole.split_at_brackets();
  const std::string name = line.word("an operation");
  const auto declared = declarations.find(lower_case(name));
  if (declared == declarations.end()) {
    std::vector<std::string> names;
    for (const auto& [known, code] : declarations) names.emplace_back(op_info(code).name);
    line.fail(shown(name) + " has no line such as `operation " + name.substr(0, kMaxNameLength) +
              "(item)` at the top of the file" + suggestion(name, names));
  }
  const OpInfo& info = op_info(declared->second);
  CallText call{declared->second, {}};
  line.expect("(");
  bool repeats = false;
  for (const Operand& operand : info.operands) {
    repeats = operand.role == Role::Times;
    if (operand.role == Role::Result || repeats) continue;
    if (line.sees(")")) line.fail("too few arguments for `" + info.declaration->text() + "`");
    if (!call.arguments.empty()) line.expect(",");
    call.arguments.push_back(read_call_argument(line, operand));
  }
  if (!line.done() && !line.sees(")")) {
    line.fail("too many arguments for `" + info.declaration->text() + "`");
  }
  line.expect(")");
  if (repeats) call.arguments.push_back(std::to_string(read_times(line)));
  line.expect_end();
  return call;
}

void append_call(std::string& text, const Program& program, const Op& op) {
  const OpInfo& info = op.info();
  text.append(info.name).append("(");
  const std::size_t first = info.has_result() ? 1 : 0;
  for (std::size_t i = first; i < info.operands.size(); ++i) {
    const Operand& operand = info.operands[i];
    if (operand.role == Role::Times) break;
    if (i != first) text += ", ";
    if (operand.is_variable()) {
      text += program.variables[op.arguments[i]].name;
    } else if (operand.role == Role::List) {
      text += '[';
      for (const std::uint32_t value : unpack_list(op.arguments[i])) {
        text.append(text.back() == '[' ? "" : ", ").append(std::to_string(value));
      }
      text += ']';
    } else {
      text += std::to_string(op.arguments[i]);
    }
  }
  text += ')';
  const std::uint32_t times = times_of(op);
  if (times != 1) text += times == kInTurn ? " in turn" : " times " + std::to_string(times);
}

}  // namespace refrace
