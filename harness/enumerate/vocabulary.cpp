#include "enumerate/vocabulary.hpp"

#include <algorithm>

#include "program/declaration.hpp"

namespace refrace {
namespace {

bool reads_a_variable(const OpInfo& info) {
  return std::ranges::any_of(info.operands, [](const Operand& operand) {
    return operand.is_variable() && operand.role != Role::Result;
  });
}

std::optional<KindId> kind_supplied_by(const OpInfo& info) {
  if (info.declaration != nullptr || info.operands.size() != 2 || info.blocks) return std::nullopt;
  const Operand& to = info.operands[0];
  const Operand& from = info.operands[1];
  if (from.role != Role::Read || from.kind != kind_id(kStrong) || !to.is_variable())
    return std::nullopt;
  const bool is_cell = kind_info(to.kind).shared;
  return to.role == (is_cell ? Role::Read : Role::Result) ? std::optional(to.kind) : std::nullopt;
}

}  // namespace

bool is_enumerable(const OpInfo& info) {
  return !info.internal && info.weight != 0 && !info.needs_script &&
         std::ranges::none_of(info.operands, [](const Operand& operand) {
           return operand.role == Role::Count ||
                  (operand.is_variable() && kind_info(operand.kind).adapter_type.empty());
         });
}

bool is_of_handles_alone(const OpInfo& info) {
  std::size_t sources = 0;
  for (const Operand& operand : info.operands) {
    if (operand.role == Role::Script) continue;
    if (!operand.is_variable() || kind_info(operand.kind).shared) return false;
    sources += operand.role != Role::Result ? 1 : 0;
  }
  return info.declaration == nullptr && (sources == 1 || (sources == 0 && info.creates_object));
}

Vocabulary::Vocabulary(const OpSet& supported, const OpSet& allowed) : suppliers_(kind_count()) {
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(code);
    if (!supported[code] || !is_enumerable(info)) continue;
    if (!maker_ && info.creates_object && is_of_handles_alone(info) && !reads_a_variable(info))
      maker_ = code;
    if (const auto kind = kind_supplied_by(info); kind && !suppliers_[*kind])
      suppliers_[*kind] = code;
    if (!allowed[code]) continue;
    of_threads_.push_back(code);
    const Declaration* declared = info.declaration;
    if (declared == nullptr || reads_a_variable(info)) continue;
    const bool takes_values = declared->takes_fresh_values() || declared->takes(Takes::Token);
    const bool gives_nothing_back = !declared->habits.answers;
    if (declared->habits.changes &&
        (takes_values || declared->takes(Takes::Key) || gives_nothing_back)) {
      fillers_.push_back(code);
    }
    if (declared->habits.answers && !takes_values) probes_.push_back(code);
  }
  // Those that change nothing look first.
  std::ranges::sort(probes_, {}, [](OpCode code) {
    return std::pair(op_info(code).declaration->habits.changes, code);
  });
}

}  // namespace refrace
