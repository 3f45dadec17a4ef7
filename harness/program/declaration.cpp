#include "program/declaration.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <map>

#include "program/calls.hpp"
#include "program/limits.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

constexpr std::array<std::string_view, 7> kParameterWords = {"item", "number", "items", "numbers",
                                                             "key",  "strong", "token"};

// A row points into its entry. A target's static destructors may still reach them.
struct Declared {
  Declaration declaration;
  std::string text;
};
std::map<std::string, OpCode>& codes_by_text() {
  static auto* codes = new std::map<std::string, OpCode>;
  return *codes;
}
std::deque<Declared>& all_declared() {
  static auto* all = new std::deque<Declared>;
  return *all;
}

constinit OpSet declared_codes;

OpInfo row_for(const Declaration& declaration) {
  Declared& kept = all_declared().emplace_back(declaration, declaration.text());
  OpInfo info{.name = kept.declaration.name,
              .operands = {},
              .yields = Yields::Value,
              .needs = {kept.text},
              .creates_object = declaration.takes(Takes::Token),
              .declaration = &kept.declaration};
  if (declaration.gives_strong) info.operands.push_back(result(kStrong));
  for (const auto& [takes, keys] : declaration.parameters) {
    if (takes == Takes::Item || takes == Takes::Number) {
      info.operands.push_back({Role::Fresh, 0, kLargestFresh});
    } else if (takes == Takes::Items || takes == Takes::Numbers) {
      info.operands.push_back({Role::List, 0, kLargestInList});
    } else if (takes == Takes::Key) {
      info.operands.push_back(number_up_to(keys - 1));
    } else if (takes == Takes::Strong) {
      info.operands.push_back(reads(kStrong));
    }
  }
  // A handle takes one result, and lists have few values to draw on.
  if (!declaration.gives_strong && !declaration.takes(Takes::Items) &&
      !declaration.takes(Takes::Numbers))
    info.operands.push_back({Role::Times, 0, kMaxTimes});
  return info;
}

DeclaredParameter read_parameter(Line& line) {
  const std::string word = lower_case(line.word("a parameter"));
  const auto* const known = std::ranges::find(kParameterWords, word);
  if (known == kParameterWords.end()) {
    line.fail("unknown parameter " + shown(word) +
              suggestion(word, {kParameterWords.begin(), kParameterWords.end()}));
  }
  DeclaredParameter parameter{static_cast<Takes>(known - kParameterWords.begin())};
  if (parameter.takes == Takes::Key) {
    line.expect("<");
    parameter.keys = line.number("the number of keys", 1, kMostKeys);
    line.expect(">");
  }
  return parameter;
}

}  // namespace

std::string Declaration::text() const {
  std::string text = name + "(";
  for (const DeclaredParameter& parameter : parameters) {
    if (&parameter != parameters.data()) text += ", ";
    text += kParameterWords[static_cast<std::size_t>(parameter.takes)];
    if (parameter.takes == Takes::Key) text += "<" + std::to_string(parameter.keys) + ">";
  }
  return text + (gives_strong ? ") -> strong" : ")");
}

bool Declaration::takes(Takes what) const {
  return std::ranges::count(parameters, what, &DeclaredParameter::takes) != 0;
}

bool Declaration::takes_fresh_values() const {
  return std::ranges::any_of(
      parameters, [](const DeclaredParameter& parameter) { return parameter.takes != Takes::Key; });
}

Declaration read_declaration(Line& whole) {
  Line line = whole.split_at_brackets();
  Declaration declaration{
      .name = line.name("the operation's name"), .parameters = {}, .habits = {}};
  line.expect("(");
  while (!line.accept(")")) {
    if (!declaration.parameters.empty()) line.expect(line.done() ? ")" : ",");
    if (declaration.parameters.size() == kMaxOperands - 1) {
      line.fail("an operation has at most three parameters");
    }
    declaration.parameters.push_back(read_parameter(line));
  }
  declaration.gives_strong = line.accept("-");
  if (declaration.gives_strong) {
    line.expect(">");
    line.expect("strong");
  }
  line.expect_end();
  whole.expect_end();
  return declaration;
}

OpCode declare_op(const Declaration& declaration) {
  const auto known = codes_by_text().find(lower_case(declaration.text()));
  if (known != codes_by_text().end()) return known->second;
  const auto code = static_cast<OpCode>(op_count());
  declare_op_as(code, declaration);
  return code;
}

void declare_op_as(OpCode code, const Declaration& declaration) {
  put_op(code, row_for(declaration));
  declared_codes.set(code);
  codes_by_text()[lower_case(declaration.text())] = code;
}

const OpSet& declared_ops() { return declared_codes; }

}  // namespace refrace
