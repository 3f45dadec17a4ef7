#include "program/parse_ops.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <map>
#include <set>

#include "program/calls.hpp"
#include "program/limits.hpp"
#include "program/ops_file.hpp"
#include "program/result_value.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

constexpr KindId kUnknownKind = std::numeric_limits<KindId>::max();

// One line, before it is known which of the rows with its name it means.
struct Statement {
  Line* line;
  BlockId block;
  std::string name;
  std::vector<std::string> arguments;  // the result first, if there is one
  bool has_result = false;
  std::uint32_t script = 0;
  std::optional<std::string> expected;
  std::vector<OpCode> rows;
};

std::size_t required_operands(const OpInfo& info) {
  const bool optional = !info.operands.empty() && info.operands.back().role == Role::Script;
  return info.operands.size() - (optional ? 1 : 0);
}

std::string usage(const OpInfo& info) {
  if (info.declaration != nullptr) return "`" + info.declaration->text() + "`";
  std::string text(info.name);
  for (const Operand& operand : info.operands) {
    if (operand.role == Role::Result) {
      text.insert(0, "<" + std::string(kind_info(operand.kind).name) + "> = ");
    } else if (operand.is_variable()) {
      text += " <" + std::string(kind_info(operand.kind).name) + ">";
    } else if (operand.role == Role::Word) {
      for (const auto& word : operand.words) {
        text.append(&word == &operand.words.front() ? " " : "|").append(word);
      }
    } else {
      text += operand.role == Role::Script ? " [script <number>]" : " <number>";
    }
  }
  return "`" + text + "`";
}

void finish_call(Statement& statement, const FileDeclarations& declarations) {
  Line& line = *statement.line;
  const CallText call = read_call(line, declarations);
  const OpInfo& info = op_info(call.code);
  if (info.has_result() != statement.has_result) {
    line.fail(usage(info) + (info.has_result() ? " needs a handle for its result, as in `a = `"
                                               : " gives no handle"));
  }
  std::ranges::copy(call.arguments, std::back_inserter(statement.arguments));
  statement.rows = {call.code};
  if (!line.accept("=>")) return;
  if (line.done()) line.fail("the expected result is missing");
  statement.expected = lower_case(line.rest());
}

Statement read_statement(Line& line, BlockId block, const FileDeclarations& declarations) {
  Statement statement{&line, block, {}, {}, line.sees("=", 1), 0, {}, {}};
  if (statement.has_result) {
    statement.arguments.push_back(line.word("a handle"));
    line.expect("=");
  }
  if (sees_call(line)) {
    finish_call(statement, declarations);
    return statement;
  }
  statement.name = lower_case(line.word("an operation"));
  std::vector<OpCode> named = ops_named(statement.name);
  std::erase_if(named, [](OpCode code) { return op_info(code).declaration != nullptr; });
  if (const auto declared = declarations.find(statement.name);
      named.empty() && declared != declarations.end()) {
    line.fail("a call of " + usage(op_info(declared->second)) + " has its arguments in brackets");
  }
  if (named.empty()) {
    line.fail("unknown operation " + shown(statement.name) + suggest_op(statement.name));
  }
  while (!line.done() && !line.sees("=>") && !line.sees("script")) {
    statement.arguments.push_back(line.word("an argument"));
  }
  if (line.accept("script")) statement.script = line.number("the script", 1, kMaxScripts);
  if (line.accept("=>")) statement.expected = lower_case(line.word("the expected result"));
  line.expect_end();
  for (const OpCode code : named) {
    const OpInfo& info = op_info(code);
    const std::size_t required = required_operands(info);
    if (info.has_result() == statement.has_result && required == statement.arguments.size() &&
        (statement.script == 0 || required < info.operands.size())) {
      statement.rows.push_back(code);
    }
  }
  if (statement.rows.empty()) line.fail("expected " + usage(op_info(named[0])));
  return statement;
}

std::int64_t read_expected(const Line& line, const OpInfo& info, std::string_view word) {
  if (const auto named = std::ranges::find(info.result_words, word);
      named != info.result_words.end()) {
    return ~(named - info.result_words.begin());
  }
  if (info.yields == Yields::Value) return value_of_text(word);
  std::string_view digits = word;
  if (info.yields == Yields::Object && digits.starts_with("obj")) digits.remove_prefix(3);
  std::int64_t value = word == "true" ? 1 : 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  const std::string printed = print_result(info, value);
  if (value >= 0 && word == (printed.empty() && value == 0 ? "ok" : printed) && !word.empty()) {
    return value;
  }
  constexpr const char* kForms[] = {"`ok`", "`empty` or an object such as `obj1`",
                                    "`true` or `false`", "a number"};
  line.fail(shown(info.name) + " gives " + kForms[static_cast<int>(info.yields)] + ", not " +
            shown(word));
}

class BlockParser {
 public:
  BlockParser(ProgramText& text, const FileDeclarations& declarations) : drain_(text.drain) {
    std::vector<std::vector<Line>>& lines = text.blocks;
    program_.threads = text.threads;
    setup_size_ = lines[kSetup].size();
    program_.blocks.resize(lines.size());
    for (BlockId block = 0; block < lines.size(); ++block) {
      for (Line& line : lines[block]) {
        if (statements_.size() == kMaxOps) {
          line.fail("a program has at most " + std::to_string(kMaxOps) + " operations");
        }
        statements_.push_back(read_statement(line, block, declarations));
      }
    }
  }

  Program parse() && {
    infer_kinds();
    for (const Statement& statement : statements_) {
      program_.blocks[statement.block].push_back(build(statement));
      check_call(statement, program_.blocks[statement.block]);
    }
    if (count_calls(program_) > kMaxCalls) {
      statements_.back().line->fail("a program makes at most " + std::to_string(kMaxCalls) +
                                    " calls of declared operations");
    }
    return std::move(program_);
  }

 private:
  struct Name {
    KindId kind = kUnknownKind;
    std::optional<std::uint32_t> index;  // in Program::variables
    BlockId owner = kSetup;
  };

  // The operand that contradicts what is known of its variable, if any.
  std::optional<std::size_t> conflict(const Statement& statement, OpCode row) {
    const auto& operands = op_info(row).operands;
    for (std::size_t i = 0; i < statement.arguments.size(); ++i) {
      if (!operands[i].is_variable()) continue;
      const KindId known = name(statement.arguments[i]).kind;
      if (known != kUnknownKind && known != operands[i].kind) return i;
    }
    return std::nullopt;
  }

  [[noreturn]] void fail_kind(const Statement& statement, OpCode row, std::size_t operand) {
    const std::string& word = statement.arguments[operand];
    statement.line->fail(shown(word) + " is a " + std::string(kind_info(name(word).kind).name) +
                         "; expected " + usage(op_info(row)));
  }

  void settle(Statement& statement) {
    statement.rows.resize(1);
    const auto& operands = op_info(statement.rows[0]).operands;
    for (std::size_t i = 0; i < statement.arguments.size(); ++i) {
      if (!operands[i].is_variable()) continue;
      KindId& kind = name(statement.arguments[i]).kind;
      if (kind != kUnknownKind && kind != operands[i].kind) {
        fail_kind(statement, statement.rows[0], i);
      }
      kind = operands[i].kind;
    }
  }

  // Returns whether just one row is left.
  bool narrow(Statement& statement) {
    const OpCode first = statement.rows[0];
    std::erase_if(statement.rows, [&](OpCode row) { return conflict(statement, row).has_value(); });
    if (statement.rows.empty()) fail_kind(statement, first, *conflict(statement, first));
    return statement.rows.size() == 1;
  }

  // Lines with one meaning fix the kinds of their variables, which narrows the others. What stays
  // open names only handles that nothing ever fills, so any row will do that suits the other lines:
  // `drop_many` has fewer meanings than `drop`, and goes first.
  void infer_kinds() {
    std::vector<Statement*> open;
    open.reserve(statements_.size());
    for (Statement& statement : statements_) open.push_back(&statement);
    while (!open.empty()) {
      const std::size_t settled = std::erase_if(open, [&](Statement* statement) {
        if (!narrow(*statement)) return false;
        settle(*statement);
        return true;
      });
      const auto meanings = [](const Statement* statement) { return statement->rows.size(); };
      if (settled == 0) settle(**std::ranges::min_element(open, {}, meanings));
    }
  }

  std::uint32_t variable(const Statement& statement, const std::string& word) {
    const Line& line = *statement.line;
    require_name(line, word);
    Name& entry = name(word);
    if (!entry.index) {
      if (program_.variables.size() == kMaxVariables) {
        line.fail("a program has at most " + std::to_string(kMaxVariables) + " variables");
      }
      entry.index = static_cast<std::uint32_t>(program_.variables.size());
      program_.variables.push_back({entry.kind, word});
    }
    if (const std::string& first = program_.variables[*entry.index].name; first != word) {
      line.fail(shown(word) + " and " + shown(first) + " differ only in case: spell one variable " +
                "one way, and give two variables different names");
    }
    if (statement.block != kSetup && !kind_info(entry.kind).shared) {
      if (entry.owner != kSetup && entry.owner != statement.block) {
        line.fail(shown(word) + " belongs to " + print_block_name(program_, entry.owner) +
                  ": only the set-up and one thread or script may name a handle");
      }
      entry.owner = statement.block;
    }
    return *entry.index;
  }

  std::uint32_t argument(const Statement& statement, const Operand& operand,
                         const std::string& word) {
    if (operand.is_variable()) return variable(statement, word);
    if (op_info(statement.rows[0]).declaration != nullptr) return std::stoul(word);
    if (operand.role == Role::Word) {
      const auto found = std::ranges::find(operand.words, lower_case(word));
      if (found != operand.words.end()) return found - operand.words.begin();
      statement.line->fail("unknown word " + shown(word) + "; expected " +
                           usage(op_info(statement.rows[0])));
    }
    const bool is_count = operand.role == Role::Count;
    return Line(statement.line->number(), {word})
        .number(is_count ? "the count" : "the number", is_count ? 1 : 0, operand.maximum);
  }

  void attach_script(const Statement& statement, Op& op) {
    const std::string script = "script " + std::to_string(statement.script);
    if (statement.block != kSetup) statement.line->fail("objects get their scripts in the set-up");
    if (statement.script > program_.scripts()) statement.line->fail("there is no " + script);
    if (attached_[statement.script]) statement.line->fail(script + " already has an object");
    attached_[statement.script] = true;
    *script_argument(op) = statement.script;
  }

  Op build(const Statement& statement) {
    Op op{.code = statement.rows[0]};
    for (std::size_t i = 0; i < statement.arguments.size(); ++i) {
      op.arguments[i] = argument(statement, op.info().operands[i], statement.arguments[i]);
    }
    if (statement.script != 0) attach_script(statement, op);
    if (statement.expected) {
      op.expected = read_expected(*statement.line, op.info(), *statement.expected);
    }
    return op;
  }

  // For the block's last operation.
  void check_call(const Statement& statement, Block& block) {
    const Line& line = *statement.line;
    Op& op = block.back();
    op.in_drain = statement.block == kSetup && block.size() + drain_ > setup_size_;
    if (!is_call(op)) {
      if (op.in_drain) line.fail("the drain has only calls of declared operations");
      return;
    }
    if (program_.is_script(statement.block)) line.fail("a script calls no declared operation");
    if (op.expected && times_of(op) != 1) line.fail("a line that repeats can expect no result");
    for (const std::uint32_t value : fresh_values_of(op)) {
      if (fresh_values_.insert(value).second) continue;
      line.fail(std::to_string(value) + " is used twice, but every Item and Number must differ");
    }
  }

  Name& name(const std::string& word) { return names_[lower_case(word)]; }

  Program program_;
  std::size_t drain_;
  std::size_t setup_size_;
  std::set<std::uint32_t> fresh_values_;
  std::vector<Statement> statements_;
  std::map<std::string, Name> names_;
  std::bitset<kMaxScripts + 1> attached_;
};

}  // namespace

Program parse_blocks(ProgramText text, const FileDeclarations& declarations) {
  return BlockParser(text, declarations).parse();
}

}  // namespace refrace
