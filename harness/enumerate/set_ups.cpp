#include "enumerate/set_ups.hpp"

#include <algorithm>
#include <numeric>

#include "program/calls.hpp"

namespace refrace {
namespace {

const OpInfo& info_of(const Draft::Line& line) { return op_info(code_of(line.form)); }

bool has_declared_calls(const Draft& draft) {
  return std::ranges::any_of(
      draft.lines, [](const Draft::Line& line) { return info_of(line).declaration != nullptr; });
}

std::uint8_t keys_in_use(OpCode code) {
  const auto& operands = op_info(code).operands;
  const auto key = std::ranges::find(operands, Role::Number, &Operand::role);
  return key != operands.end() && key->maximum != 0 ? 2 : 1;
}

bool may_be_doubled(const Draft& draft, const SetUp& set_up, std::size_t variable) {
  return set_up.contents[variable] != kNoObject &&
         std::ranges::count(draft.variables, draft.variables[variable].kind, &Sort::kind) == 1;
}

// A bit for each object of which some thread never gives up a handle of this kind that it was
// given.
std::uint8_t kept_by_threads(const Draft& draft, KindId kind) {
  std::uint64_t given_up = 0;
  for (const Draft::Line& line : draft.lines) {
    const auto& operands = info_of(line).operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].is_variable() && operands[i].role != Role::Read)
        given_up |= std::uint64_t{1} << line.arguments[i];
    }
  }
  std::uint8_t objects = 0;
  for (std::size_t variable = 0; variable < draft.variables.size(); ++variable) {
    const Sort& sort = draft.variables[variable];
    if (sort.kind == kind && sort.origin != kNoObject && (given_up >> variable & 1) == 0)
      objects |= 1 << (sort.origin - 1);
  }
  return objects;
}

class SetUps {
 public:
  SetUps(const Draft& draft, const Vocabulary& vocabulary, const Scope& scope,
         const std::function<void(const SetUp&)>& visit)
      : draft_(draft), vocabulary_(vocabulary), scope_(scope), visit_(visit) {}

  void fill_cells(SetUp set_up, std::size_t variable) const {
    const auto is_cell = [&](const Sort& sort) {
      return kind_info(sort.kind).shared && vocabulary_.supplier(sort.kind);
    };
    while (variable < draft_.variables.size() && !is_cell(draft_.variables[variable])) ++variable;
    if (variable == draft_.variables.size()) return choose_bystanders(set_up);
    const Origin known = set_up.objects;
    for (Origin content = kNoObject; content <= std::min<Origin>(known + 1, kMostObjects);
         ++content) {
      set_up.contents[variable] = content;
      set_up.objects = std::max(known, content);
      fill_cells(set_up, variable + 1);
    }
  }

 private:
  void choose_bystanders(SetUp& set_up) const {
    if (scope_.likenesses.objects_are_apart && !is_connected(draft_, set_up, scope_.likenesses))
      return;
    if (scope_.only_plain) {
      if (count_objects(draft_, set_up.objects) <= 1) visit_(set_up);
      return;
    }
    choose_owners(set_up);
    for (std::size_t variable = 0; variable < draft_.variables.size(); ++variable) {
      set_up.doubles_cells |= may_be_doubled(draft_, set_up, variable);
    }
    if (set_up.doubles_cells) choose_owners(set_up);
  }

  void choose_owners(SetUp& set_up) const {
    const std::uint8_t ways = 1 << set_up.objects;
    const std::uint8_t weak_ways = vocabulary_.supplier(kind_id(kWeak)) ? ways : 1;
    const bool is_large = scope_.ops > kOpsWithSpareOwners;
    const std::uint8_t has_strong = is_large ? kept_by_threads(draft_, kind_id(kStrong)) : 0;
    const std::uint8_t has_weak = is_large ? kept_by_threads(draft_, kind_id(kWeak)) : 0;
    const bool has_container = has_declared_calls(draft_);
    for (set_up.keeps_weak = 0; set_up.keeps_weak < weak_ways; ++set_up.keeps_weak) {
      for (set_up.keeps_strong = 0; set_up.keeps_strong < ways; ++set_up.keeps_strong) {
        if ((set_up.keeps_strong & has_strong) != 0 || (set_up.keeps_weak & has_weak) != 0)
          continue;
        has_container ? fill_container(set_up) : visit_(set_up);
      }
    }
  }

  void fill_container(SetUp& set_up) const {
    visit_(set_up);
    if (set_up.fillings.size() == set_up.fillings.capacity()) return;
    for (const OpCode code : vocabulary_.fillers()) {
      for (std::uint8_t key = 0; key < keys_in_use(code); ++key) {
        set_up.fillings.push_back({code, key});
        fill_container(set_up);
        set_up.fillings.pop_back();
      }
    }
  }

  const Draft& draft_;
  const Vocabulary& vocabulary_;
  const Scope& scope_;
  const std::function<void(const SetUp&)>& visit_;
};

class ProgramBuilder {
 public:
  ProgramBuilder(const Draft& draft, const SetUp& set_up, const Vocabulary& vocabulary)
      : draft_(draft), set_up_(set_up), vocabulary_(vocabulary) {
    program_.threads = draft.threads;
    program_.blocks.resize(draft.threads + 1);
    for (const Sort& sort : draft.variables) add_variable(sort.kind);
  }

  Program build() && {
    for (Origin object = 1; object <= set_up_.objects; ++object) add_object(object);
    for (const auto& [code, key] : set_up_.fillings) setup().push_back(call(code, key));
    for (const Draft::Line& line : draft_.lines) {
      Op op{.code = code_of(line.form)};
      std::ranges::copy(line.arguments, op.arguments.begin());
      program_.blocks[line.thread].push_back(with_values(op));
    }
    if (has_declared_calls(draft_)) add_drain();
    rename_variables(program_);
    return std::move(program_);
  }

 private:
  Block& setup() { return program_.blocks[kSetup]; }

  std::uint32_t add_variable(KindId kind) {
    program_.variables.push_back({kind, {}});
    return program_.variables.size() - 1;
  }

  void add_object(Origin object) {
    static const KindId strong = kind_id(kStrong);
    static const KindId weak = kind_id(kWeak);
    const auto is_kept = [&](std::uint8_t bits) { return (bits >> (object - 1) & 1) != 0; };
    const auto supplied = std::ranges::find(draft_.variables, Sort{strong, object});
    const bool is_given = !is_kept(set_up_.keeps_strong) && supplied != draft_.variables.end();
    const std::uint32_t first =
        is_given ? supplied - draft_.variables.begin() : add_variable(strong);
    const auto supply = [&](std::uint32_t variable) {
      setup().push_back(
          {*vocabulary_.supplier(program_.variables[variable].kind), {variable, first}});
    };
    setup().push_back({vocabulary_.maker(), {first}});
    for (std::uint32_t variable = 0; variable < draft_.variables.size(); ++variable) {
      const bool names_it =
          draft_.variables[variable].origin == object || set_up_.contents[variable] == object;
      if (!names_it || variable == first) continue;
      supply(variable);
      if (set_up_.doubles_cells && may_be_doubled(draft_, set_up_, variable))
        supply(add_variable(draft_.variables[variable].kind));
    }
    if (is_kept(set_up_.keeps_weak)) supply(add_variable(weak));
    if (!is_given && !is_kept(set_up_.keeps_strong))
      setup().push_back({op_that_ends(strong), {first}});
  }

  // They differ, and neither rise nor fall.
  std::uint32_t fresh_value() {
    constexpr std::uint32_t kPrime = 97;
    constexpr std::uint32_t kStride = 60;
    return ++values_ * kStride % kPrime;
  }

  Op with_values(Op op) {
    const auto& operands = op.info().operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      std::uint32_t& argument = op.arguments[i];
      if (operands[i].role == Role::Fresh) argument = fresh_value();
      if (operands[i].role != Role::List) continue;
      std::vector<std::uint32_t> values(argument);
      std::ranges::generate(values, [&] { return fresh_value(); });
      argument = pack_list(values);
    }
    const Declaration* declared = op.info().declaration;
    changes_ += declared != nullptr && declared->habits.changes ? 1 : 0;
    return op;
  }

  Op call(OpCode code, std::uint32_t key) {
    Op op{.code = code};
    const auto& operands = op.info().operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Role role = operands[i].role;
      op.arguments[i] = role == Role::Result   ? add_variable(operands[i].kind)
                        : role == Role::Number ? std::min(key, operands[i].maximum)
                                               : 1;
    }
    return with_values(op);
  }

  void add_drain() {
    const std::uint32_t most_held = values_ != 0 ? values_ : changes_;
    for (const OpCode code : vocabulary_.probes()) {
      for (std::uint32_t key = 0; key < keys_in_use(code); ++key) {
        Op op = call(code, key);
        op.in_drain = true;
        const Declaration& declared = *op.info().declaration;
        std::uint32_t* times = times_argument(op);
        if (times != nullptr && declared.habits.changes && !declared.takes(Takes::Key))
          *times = most_held + 1;
        setup().push_back(op);
      }
    }
  }

  const Draft& draft_;
  const SetUp& set_up_;
  const Vocabulary& vocabulary_;
  Program program_;
  std::uint32_t values_ = 0;
  std::uint32_t changes_ = 0;
};

}  // namespace

std::size_t count_objects(const Draft& draft, Origin of_set_up) {
  return of_set_up + std::ranges::count_if(draft.lines, [](const Draft::Line& line) {
           return info_of(line).creates_object;
         });
}

void for_each_set_up(const Draft& draft, const Vocabulary& vocabulary, const Scope& scope,
                     const std::function<void(const SetUp&)>& visit) {
  SetUps(draft, vocabulary, scope, visit).fill_cells({.objects = draft.objects}, 0);
}

bool is_connected(const Draft& draft, const SetUp& set_up, const Likenesses& likenesses) {
  // All cells and the container are one place, and each line is another.
  constexpr std::size_t kCells = kNoObject;
  std::array<std::uint8_t, origin_of_line(kMostEnumeratedOps)> groups;
  std::iota(groups.begin(), groups.end(), 0);
  const auto unite = [&](std::size_t a, std::size_t b) {
    std::ranges::replace(groups, std::uint8_t{groups[a]}, std::uint8_t{groups[b]});
  };
  for (const Origin content : set_up.contents) {
    if (content != kNoObject) unite(content, kCells);
  }
  std::size_t first_of_thread = 0;
  for (std::size_t index = 0; index < draft.lines.size(); ++index) {
    const Draft::Line& line = draft.lines[index];
    if (line.thread != draft.lines[first_of_thread].thread) first_of_thread = index;
    const OpInfo& info = info_of(line);
    if (!is_of_handles_alone(info)) unite(origin_of_line(index), kCells);
    for (std::size_t i = likenesses.separable[line.form] ? 1 : 0; i < info.operands.size(); ++i) {
      const Origin origin = line.sorts[i].origin;
      if (origin != kNoObject)
        unite(origin_of_line(index), origin + (origin > kMostObjects ? first_of_thread : 0));
    }
  }
  const auto is_with_first = [&](std::uint8_t group) { return group == groups[origin_of_line(0)]; };
  return std::ranges::all_of(std::span(groups).subspan(1, set_up.objects), is_with_first) &&
         std::ranges::all_of(std::span(groups).subspan(origin_of_line(0), draft.lines.size()),
                             is_with_first);
}

Program build_program(const Draft& draft, const SetUp& set_up, const Vocabulary& vocabulary) {
  return ProgramBuilder(draft, set_up, vocabulary).build();
}

}  // namespace refrace
