#include <algorithm>

#include "program/call_syntax.hpp"
#include "program/calls.hpp"
#include "program/ops_file.hpp"
#include "program/result_value.hpp"

namespace refrace {
namespace {

std::string quoted_if_needed(const std::string& word, std::string_view special = "") {
  const bool plain = !word.empty() && std::ranges::none_of(word, [](unsigned char c) {
    return c <= ' ' || c >= 0x7f || c == '"' || c == '#';
  });
  if (plain && word.find_first_of(special) == std::string::npos) return word;
  std::string text = "\"";
  for (const char c : word) {
    if (c == '"' || c == '\\' || c == '\n' || c == '\r') text += '\\';
    text += c == '\n' ? 'n' : c == '\r' ? 'r' : c;
  }
  return text + '"';
}

void append_op(std::string& text, const Program& program, const Op& op) {
  const OpInfo& info = op.info();
  if (info.has_result()) text.append(program.variables[op.arguments[0]].name).append(" = ");
  if (is_call(op)) return append_call(text, program, op);
  text += info.name;
  for (std::size_t i = info.has_result() ? 1 : 0; i < info.operands.size(); ++i) {
    const Operand& operand = info.operands[i];
    const std::uint32_t argument = op.arguments[i];
    if (operand.role == Role::Script && argument == 0) continue;
    text += ' ';
    if (operand.is_variable()) {
      text += program.variables[argument].name;
    } else if (operand.role == Role::Word) {
      text += operand.words[argument];
    } else {
      if (operand.role == Role::Script) text += "script ";
      text += std::to_string(argument);
    }
  }
}

void append_header(std::string& text, const OpsFile& file) {
  const auto line = [&](std::string_view keyword, const std::string& value) {
    text.append(keyword).append(" ").append(value).append("\n");
  };
  line("refrace", std::to_string(file.version));
  if (!file.target.empty()) line("target", quoted_if_needed(file.target));
  const auto list = [&](std::string_view keyword, const std::vector<std::string>& words) {
    if (words.empty()) return;
    text += keyword;
    for (const std::string& word : words) text.append(" ").append(quoted_if_needed(word));
    text += '\n';
  };
  list("sources", file.sources);
  list("flags", file.flags);
  if (!file.test.empty()) line("test", quoted_if_needed(file.test, ":="));
  if (file.weakening) {
    const SourceSite& site = file.weakening->site;
    std::string value = quoted_if_needed(site.file, ":=") + ":" + std::to_string(site.line);
    value.append(" ").append(name_of(site.use)).append(" ").append(name_of(site.order));
    line("weaken", value.append(" to ").append(name_of(file.weakening->to)));
  }
  if (!file.profile.empty()) line("profile", file.profile);
  if (!file.finding.empty()) line("finding", quoted_if_needed(file.finding));
  if (file.seed != 0) line("seed", std::to_string(file.seed));
  if (file.runs != 0) line("runs", std::to_string(file.runs));
  if (file.conditions.real_threads) line("switching", "threads");
  if (file.conditions.weak_memory) line("memory", "weak");
  if (file.conditions.reuses_heap) line("heap", "reused");
  if (file.conditions.layout != 0) line("layout", std::to_string(file.conditions.layout));
  if (file.conditions.minute != 0) line("minute", std::to_string(file.conditions.minute));
  if (file.conditions.plain_steps) line("steps", "all");
  if (file.conditions.patience != kUsualPatience) {
    line("patience", std::to_string(file.conditions.patience));
  }
  OpSet declared;
  for (const Block& block : file.program.blocks) {
    for (const Op& op : block) {
      if (is_call(op) && !declared[op.code]) line("operation", op.info().declaration->text());
      declared.set(op.code);
    }
  }
}

void append_lines(std::string& text, const Program& program, std::span<const Op> ops) {
  for (const Op& op : ops) {
    text += "  ";
    append_op(text, program, op);
    if (op.expected) {
      const std::string expected = print_result(op.info(), *op.expected);
      text.append(" => ").append(expected.empty() ? "ok" : expected);
    }
    text += '\n';
  }
}

std::string print_position(const Decision& decision) {
  const Position& position = decision.at;
  if (position == Position{0, Position::kEnd, 0}) return "start";
  std::string text = "thread " + print_name(decision.thread());
  if (position.op != Position::kNoOp) {
    text += position.op == Position::kEnd ? " end" : " op " + std::to_string(position.op + 1);
  }
  return text + " step " + std::to_string(position.step);
}

}  // namespace

std::string print_object(ObjectId object) {
  if (object > kItemObjects) return "item " + std::to_string(object - kItemObjects);
  return object == 0 ? "empty" : "obj" + std::to_string(object);
}

std::string print_result(const OpInfo& info, std::int64_t value) {
  if (value == kThrewBadAlloc) return "bad_alloc";
  if (value < 0 && value >= -std::ssize(info.result_words))
    return std::string(info.result_words[~value]);
  switch (info.yields) {
    case Yields::Object:
      return print_object(static_cast<ObjectId>(value));
    case Yields::Boolean:
      return value != 0 ? "true" : "false";
    case Yields::Number:
      return std::to_string(value);
    case Yields::Value:
      return print_value(value);
    case Yields::Nothing:
      break;
  }
  return "";
}

std::string print_op(const Program& program, const Op& op) {
  std::string text;
  append_op(text, program, op);
  return text;
}

std::string print_block_name(const Program& program, BlockId block) {
  if (block == kSetup) return "setup";
  if (program.is_thread(block)) return "thread " + std::to_string(block);
  return "script " + std::to_string(block - program.threads);
}

std::string print_decision(const Decision& decision) {
  const std::string at = "at " + print_position(decision);
  const std::string value =
      decision.switches() ? print_name(decision.next()) : std::to_string(decision.value);
  switch (decision.kind) {
    case Decision::Kind::Run:
      return at + " run thread " + value;
    case Decision::Kind::Suspend:
      return at + " suspend for thread " + value;
    case Decision::Kind::Stale:
      return at + " read older " + value;
    case Decision::Kind::Waiter:
      return at + " wake waiter " + std::to_string(decision.value + 1);
    case Decision::Kind::Wake:
      return at + " wake spuriously";
    case Decision::Kind::Timeout:
      return at + " time out";
    case Decision::Kind::Leap: {
      const Leap& leap = kLeaps.at(decision.value - 1);
      return at + " leap " + std::string(leap.amount) + " " + std::string(leap.unit);
    }
    case Decision::Kind::BadAlloc:
      return at + " fail allocation";
    case Decision::Kind::Fail:
      break;
  }
  return at + " fail spuriously";
}

std::string print_ops(const OpsFile& file) {
  std::string text;
  append_header(text, file);
  const Program& program = file.program;
  const Block& setup = program.blocks[kSetup];
  const auto drain = std::ranges::find(setup, true, &Op::in_drain);
  if (drain != setup.begin()) append_lines(text += "setup:\n", program, {setup.begin(), drain});
  for (BlockId block = 1; block < program.blocks.size(); ++block) {
    text.append(print_block_name(program, block)).append(":\n");
    append_lines(text, program, program.blocks[block]);
  }
  if (drain != setup.end()) append_lines(text += "drain:\n", program, {drain, setup.end()});
  if (!file.schedule.empty()) text += "schedule:\n";
  for (const Decision& decision : file.schedule) {
    text.append("  ").append(print_decision(decision)).append("\n");
  }
  return text;
}

}  // namespace refrace
