#include "declared/operations.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "declared/subject.hpp"
#include "exec/binding.hpp"
#include "program/limits.hpp"
#include "program/suggest.hpp"

namespace refrace {
namespace {

using detail::DeclaredOperation;
using detail::ParameterKind;

std::vector<const DeclaredOperation*>& as_declared() {
  static auto* all = new std::vector<const DeclaredOperation*>;
  return *all;
}

constinit std::array<Operation*, kMaxOpCodes> adopted{};

[[noreturn]] void refuse(const DeclaredOperation& operation, const std::string& why) {
  throw std::invalid_argument("the operation " + shown(operation.name) + " " + why);
}

bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
  };
  return !name.empty() && name.size() <= kMaxNameLength && is_letter(name[0]) &&
         std::ranges::all_of(name, [&](char c) { return is_letter(c) || (c >= '0' && c <= '9'); });
}

// Letter case tells no two apart, as in a program's text.
std::size_t place_of(std::string_view name) {
  return std::ranges::find(as_declared(), lower_case(name),
                           [](const DeclaredOperation* each) { return lower_case(each->name); }) -
         as_declared().begin();
}

std::uint32_t number_of_role(const char* role) {
  if (role == nullptr) return 0;
  const auto first = std::ranges::find_if(as_declared(), [&](const DeclaredOperation* each) {
    return each->role != nullptr && std::string_view(each->role) == role;
  });
  return first - as_declared().begin() + 1;
}

Declaration declaration_of(const DeclaredOperation& operation) {
  const std::string_view shape = operation.result_shape;
  Declaration declaration{
      .name = operation.name,
      .parameters = {},
      .gives_strong = shape.find(detail::kStrongShape) != shape.npos,
      .habits = {.role = number_of_role(operation.role),
                 .waits = operation.ready.call != nullptr,
                 .lock_free = operation.lock_free,
                 .changes = !operation.takes_const && !operation.unchecked,
                 .answers = shape[0] != detail::kVoidShape && !operation.unchecked,
                 .turning_points = {}}};
  for (const auto& [kind, keys] : std::span(operation.parameters, operation.parameter_count)) {
    if (kind == ParameterKind::ThreadId) continue;
    if (std::cmp_greater(keys, kMostKeys)) {
      refuse(operation, "has more than " + std::to_string(kMostKeys) + " keys");
    }
    declaration.parameters.push_back({static_cast<Takes>(kind), static_cast<std::uint32_t>(keys)});
  }
  return declaration;
}

void check_wake(const DeclaredOperation& operation) {
  const std::size_t place = place_of(operation.wake);
  if (place == as_declared().size()) {
    std::vector<std::string> names;
    for (const DeclaredOperation* each : as_declared()) names.emplace_back(each->name);
    refuse(operation, "is woken by " + shown(operation.wake) + ", which is not declared" +
                          suggestion(operation.wake, names));
  }
  const Declaration wake = declaration_of(*as_declared()[place]);
  if (wake.gives_strong || wake.takes(Takes::Strong)) {
    refuse(operation, "is woken by " + shown(operation.wake) +
                          ", which may neither take nor give a `Strong`: let it take a `Token`");
  }
}

void check_operation(const DeclaredOperation& operation) {
  if (!is_identifier(operation.name)) {
    refuse(operation, "needs a name that is an identifier, of at most " +
                          std::to_string(kMaxNameLength) + " characters");
  }
  if (as_declared()[place_of(operation.name)] != &operation) refuse(operation, "is declared twice");
  if (has_reference() && !operation.unchecked && operation.on_reference.call == nullptr &&
      operation.accepts.call == nullptr) {
    refuse(operation, "needs a second callable for the `Reference`, or `.accepts(...)`");
  }
  if (operation.wake != nullptr) check_wake(operation);
}

}  // namespace

std::vector<Declaration> declarations_of_target() {
  if (binding::function("new_shared") != nullptr && as_declared().empty()) {
    throw std::invalid_argument("`operations` declares none");
  }
  if (as_declared().size() > kMaxDeclarations) {
    throw std::invalid_argument("an adapter declares at most " + std::to_string(kMaxDeclarations) +
                                " operations");
  }
  std::vector<Declaration> declarations;
  for (const DeclaredOperation* operation : as_declared()) {
    check_operation(*operation);
    declarations.push_back(declaration_of(*operation));
  }
  return declarations;
}

void adopt_operations(std::span<const OpCode> codes) {
  const std::vector<Declaration> declarations = declarations_of_target();
  for (std::size_t place = 0; place < declarations.size(); ++place) {
    const OpCode code = codes[place];
    declare_op_as(code, declarations[place]);
    // The row needs its own text, so that one which a file merely names is not supported.
    refrace_declare_trait((new std::string(declarations[place].text()))->c_str(), "");
    adopted[code] = new Operation{*as_declared()[place], code};
    give_meaning_to(*adopted[code]);
  }
  for (const OpCode code : codes.first(declarations.size())) {
    Operation& operation = *adopted[code];
    if (operation.wake != nullptr) operation.woken_by = adopted[codes[place_of(operation.wake)]];
  }
}

const Operation& operation_of(OpCode code) { return *adopted[code]; }

bool has_reference() { return binding::function("new_reference") != nullptr; }

extern "C" void refrace_declare_operation(const DeclaredOperation* operation) {
  as_declared().push_back(operation);
}

}  // namespace refrace
