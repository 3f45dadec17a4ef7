#include "enumerate/enumerator.hpp"

#include <algorithm>
#include <numeric>

#include "program/declaration.hpp"

namespace refrace {
namespace {

constexpr std::uint8_t kLongestEnumeratedList = 2;

std::uint8_t add_variable(Draft& draft, const Sort& sort) {
  draft.variables.push_back(sort);
  return draft.variables.size() - 1;
}

bool is_handle(const Operand& operand) {
  return operand.is_variable() && !kind_info(operand.kind).shared;
}

// A role belongs to one thread.
bool is_anothers(const Draft& draft, const OpInfo& info) {
  const auto role_of = [](const OpInfo& op) {
    return op.declaration != nullptr ? op.declaration->habits.role : 0;
  };
  return role_of(info) != 0 && std::ranges::any_of(draft.lines, [&](const Draft::Line& line) {
           return line.thread != draft.threads &&
                  role_of(op_info(code_of(line.form))) == role_of(info);
         });
}

// Whether no program with two objects can be connected.
bool keeps_objects_apart(const Vocabulary& vocabulary, const Likenesses& likenesses) {
  return likenesses.objects_are_apart &&
         std::ranges::all_of(vocabulary.of_threads(), [&](OpCode code) {
           const FormId across = form_of(code, Into::OtherObject);
           return is_of_handles_alone(op_info(code)) &&
                  (!op_info(code).has_result() || likenesses.redundant[across] ||
                   likenesses.separable[across]);
         });
}

using Spelling =
    boost::container::static_vector<std::uint32_t, kMostEnumeratedOps * (1 + kMaxOperands)>;

// With the threads in this order, and the objects numbered as they appear.
Spelling spelling_of(const Draft& draft, std::span<const std::uint8_t> threads) {
  Spelling spelling;
  Origin first_object = kNoObject;
  for (const std::uint8_t thread : threads) {
    for (const Draft::Line& line : draft.lines) {
      if (line.thread != thread) continue;
      spelling.push_back(line.form);
      const auto& operands = op_info(code_of(line.form)).operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        auto [kind, origin, variety] = line.sorts[i];
        if (origin != kNoObject && origin <= kMostObjects) {
          if (first_object == kNoObject) first_object = origin;
          origin = origin == first_object ? 1 : 2;
        }
        spelling.push_back(operands[i].is_variable() ? variety << 8 | origin : line.arguments[i]);
      }
    }
  }
  return spelling;
}

}  // namespace

Enumerator::Enumerator(const Vocabulary& vocabulary, const Scope& scope, bool threads_are_alike,
                       std::function<void()> on_work)
    : vocabulary_(vocabulary),
      scope_(scope),
      threads_are_alike_(threads_are_alike),
      on_work_(std::move(on_work)) {
  makes_objects_ = !keeps_objects_apart(vocabulary, scope.likenesses);
  if (!makes_objects_ || scope.only_plain) most_objects_ = 1;
}

void Enumerator::for_each_program(const Visit& visit) {
  visit_ = &visit;
  progress_ = 0;
  extend({}, 1);
}

// Like threads come in order of length, the longest first.
bool Enumerator::has_room(const Draft& draft) const {
  if (!threads_are_alike_ || draft.threads == 1) return true;
  const std::uint32_t longest = draft.lengths[draft.threads - 1];
  const std::uint32_t placed = draft.lines.size() - draft.lengths[draft.threads];
  return draft.lengths[draft.threads] < longest &&
         scope_.ops - placed <= longest * (scope_.threads - draft.threads + 1);
}

bool Enumerator::is_first_of_its_like(const Draft& draft) const {
  if (!threads_are_alike_) return true;
  std::array<std::uint8_t, kMostEnumeratedThreads> numbers;
  std::iota(numbers.begin(), numbers.end(), 1);
  const auto order = std::span(numbers).first(draft.threads);
  const auto lengths = std::span(draft.lengths).subspan(1, draft.threads);
  if (std::ranges::adjacent_find(lengths) == lengths.end()) return true;
  const Spelling own = spelling_of(draft, order);
  while (std::ranges::next_permutation(order).found) {
    const bool keeps_lengths = std::ranges::equal(
        order, lengths, {}, [&](std::uint8_t thread) { return draft.lengths[thread]; });
    if (keeps_lengths && spelling_of(draft, order) < own) return false;
  }
  return true;
}

void Enumerator::extend(const Draft& draft, double share) {
  if (draft.lines.size() == scope_.ops) {
    if (!is_first_of_its_like(draft)) return;
    return for_each_set_up(draft, vocabulary_, scope_,
                           [&](const SetUp& set_up) { (*visit_)(draft, set_up); });
  }
  on_work_();
  Drafts& drafts = by_depth_[draft.lines.size()];
  drafts.clear();
  if (has_room(draft)) add_lines(draft, drafts);
  if (!draft.lines.empty() && draft.threads < scope_.threads) {
    Draft with_thread = draft;
    ++with_thread.threads;
    with_thread.held.clear();
    if (has_room(with_thread)) add_lines(with_thread, drafts);
  }
  const double start = progress_;
  const double each = share / static_cast<double>(std::max<std::size_t>(drafts.size(), 1));
  for (std::size_t i = 0; i < drafts.size(); ++i) {
    progress_ = start + each * static_cast<double>(i);
    extend(drafts[i], each);
  }
}

void Enumerator::add_lines(const Draft& draft, Drafts& drafts) const {
  for (const OpCode code : vocabulary_.of_threads()) {
    const OpInfo& info = op_info(code);
    if (is_anothers(draft, info) || (info.creates_object && !makes_objects_)) continue;
    Draft longer = draft;
    longer.lines.push_back({.form = form_of(code, Into::NewHandle), .thread = draft.threads});
    choose_operand(longer, info.has_result() ? 1 : 0, drafts);
  }
}

// Calls `use` with one handle of each sort as that operand, which the line may not have used in a
// way that rules this out.
template <class Use>
void Enumerator::for_each_handle(Draft& draft, std::size_t operand, Use use) const {
  const Draft::Line line = draft.lines.back();
  const auto& operands = op_info(code_of(line.form)).operands;
  const KindId kind = operands[operand].kind;
  const bool only_reads = operands[operand].role == Role::Read;
  const auto is_taken = [&](std::uint8_t variable) {
    for (std::size_t i = 0;
         i < (operand == 0 && !only_reads && operands[0].role == Role::Result ? operands.size()
                                                                              : operand);
         ++i) {
      if (operands[i].role == Role::Result || !is_handle(operands[i]) ||
          line.arguments[i] != variable)
        continue;
      if (!only_reads || operands[i].role != Role::Read) return true;
    }
    return false;
  };
  boost::container::static_vector<Sort, decltype(Draft::held)::static_capacity> offered;
  const auto offer = [&](Draft& to, const Draft::Handle& handle) {
    to.lines.back().arguments[operand] = handle.variable;
    to.lines.back().sorts[operand] = handle.sort;
    use(to);
  };
  for (std::size_t i = draft.held.size(); i-- > 0;) {
    const Draft::Handle handle = draft.held[i];
    if (handle.sort.kind != kind || is_taken(handle.variable) ||
        std::ranges::count(offered, handle.sort) != 0)
      continue;
    offered.push_back(handle.sort);
    offer(draft, handle);
  }
  if (!vocabulary_.has_objects() || !vocabulary_.supplier(kind)) return;
  for (Origin object = 1; object <= std::min<Origin>(draft.objects + 1, most_objects_); ++object) {
    const Sort sort{kind, object};
    if (std::ranges::count(offered, sort) != 0) continue;
    Draft supplied = draft;
    supplied.objects = std::max(draft.objects, object);
    const Draft::Handle handle{sort, add_variable(supplied, sort)};
    supplied.held.insert(supplied.held.begin(), handle);
    offer(supplied, handle);
  }
}

void Enumerator::choose_operand(Draft& draft, std::size_t operand, Drafts& drafts) const {
  const auto& operands = op_info(code_of(draft.lines.back().form)).operands;
  if (operand == operands.size()) return choose_result(draft, drafts);
  const Operand& wanted = operands[operand];
  const auto with = [&](Draft& to, std::uint8_t argument) {
    to.lines.back().arguments[operand] = argument;
    to.lines.back().sorts[operand] = {};
    choose_operand(to, operand + 1, drafts);
  };
  if (is_handle(wanted)) {
    for_each_handle(draft, operand, [&](Draft& to) { choose_operand(to, operand + 1, drafts); });
    if (!wanted.may_be_empty) return;
    Draft to = draft;
    return with(to, add_variable(to, {wanted.kind}));
  }
  if (wanted.is_variable()) return choose_cell(draft, operand, drafts);
  const std::uint32_t least = wanted.role == Role::Times ? 1 : 0;
  const std::uint32_t most = wanted.role == Role::Number ? std::min(wanted.maximum, 1U)
                             : wanted.role == Role::Word ? wanted.maximum
                             : wanted.role == Role::List ? kLongestEnumeratedList
                                                         : least;
  for (std::uint32_t argument = least; argument <= most; ++argument) with(draft, argument);
}

void Enumerator::choose_cell(const Draft& draft, std::size_t operand, Drafts& drafts) const {
  const KindId kind = op_info(code_of(draft.lines.back().form)).operands[operand].kind;
  const OpCode cells = scope_.only_plain ? 1 : kMostCellsOfKind;
  for (OpCode number = 0; number < cells; ++number) {
    Draft to = draft;
    const Sort sort{kind, kNoObject, number};
    const auto cell = std::ranges::find(draft.variables, sort);
    const bool is_new = cell == draft.variables.end();
    to.lines.back().arguments[operand] =
        is_new ? add_variable(to, sort) : cell - draft.variables.begin();
    to.lines.back().sorts[operand] = sort;
    choose_operand(to, operand + 1, drafts);
    if (is_new) return;
  }
}

void Enumerator::choose_result(Draft& draft, Drafts& drafts) const {
  const OpInfo& info = op_info(code_of(draft.lines.back().form));
  if (!info.has_result()) return finish_line(draft, false, drafts);
  const KindId kind = info.operands[0].kind;
  Draft into_new = draft;
  into_new.lines.back().arguments[0] = add_variable(into_new, {kind});
  into_new.lines.back().sorts[0] = {};
  finish_line(into_new, false, drafts);
  // A guard is never assigned to.
  if (!kind_info(kind).lent_by.empty() || scope_.only_plain) return;
  for (std::size_t i = 1; i < info.operands.size(); ++i) {
    if (!is_handle(info.operands[i]) || info.operands[i].kind != kind) continue;
    Draft::Line& line = draft.lines.back();
    line.arguments[0] = line.arguments[i];
    line.sorts[0] = line.sorts[i];
    finish_line(draft, true, drafts);
  }
  for_each_handle(draft, 0, [&](Draft& to) { finish_line(to, false, drafts); });
}

void Enumerator::finish_line(Draft draft, bool is_source, Drafts& drafts) const {
  Draft::Line& line = draft.lines.back();
  const OpCode code = code_of(line.form);
  const OpInfo& info = op_info(code);
  Sort result{info.has_result() ? info.operands[0].kind : KindId{0},
              origin_of_line(draft.lengths[draft.threads]++)};
  if (info.has_result()) {
    if (is_of_handles_alone(info) && !info.creates_object) {
      result.origin = line.sorts[1].origin;
      result.variety = info.needs.empty() ? line.sorts[1].variety : code;
    }
    const Origin old = line.sorts[0].origin;
    line.form = form_of(code, is_source              ? Into::Source
                              : old == kNoObject     ? Into::NewHandle
                              : old == result.origin ? Into::SameObject
                                                     : Into::OtherObject);
  }
  if (scope_.likenesses.redundant[line.form]) return;
  for (std::size_t i = 0; i < info.operands.size(); ++i) {
    if (!is_handle(info.operands[i]) || info.operands[i].role == Role::Read) continue;
    const auto given_up =
        std::ranges::find(draft.held, line.arguments[i], &Draft::Handle::variable);
    if (given_up != draft.held.end()) draft.held.erase(given_up);
  }
  if (info.has_result()) draft.held.push_back({result, line.arguments[0]});
  if (!scope_.only_plain || count_objects(draft, draft.objects) <= 1)
    drafts.push_back(std::move(draft));
}

}  // namespace refrace
