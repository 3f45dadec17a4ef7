#include "workload/widen.hpp"

#include <algorithm>
#include <numeric>

#include "program/calls.hpp"
#include "program/limits.hpp"

namespace refrace {
namespace {

// The row that gives a second handle of this kind from a first.
std::optional<OpCode> op_that_copies(KindId kind, const OpSet& allowed) {
  for (const OpCode code : ops_named("clone")) {
    if (allowed[code] && op_info(code).operands[0].kind == kind) return code;
  }
  return std::nullopt;
}

class Widener {
 public:
  Widener(const Program& pattern, const Shape& shape, const OpSet& allowed)
      : pattern_(pattern),
        shape_(shape),
        allowed_(allowed),
        owners_(owners_of_variables(pattern)),
        program_(pattern) {}

  Program run() && {
    const std::uint32_t spared = shape_.first_alone && pattern_.threads > 1 ? 1 : 0;
    for (std::uint32_t copy = 0; program_.threads < shape_.threads; ++copy) {
      copy_thread(1 + spared + copy % (pattern_.threads - spared));
    }
    for (BlockId thread = 1; thread <= program_.threads && shape_.laps > 1; ++thread) {
      add_laps(thread);
    }
    share_out_counts();
    put_calls_in_order(program_);
    rename_variables(program_);
    return std::move(program_);
  }

 private:
  std::uint32_t another_like(std::uint32_t variable) {
    program_.variables.push_back({program_.variables[variable].kind, {}});
    return static_cast<std::uint32_t>(program_.variables.size() - 1);
  }

  std::optional<OpCode> copier_of(std::uint32_t variable) const {
    return op_that_copies(program_.variables[variable].kind, allowed_);
  }

  // The last operation of the set-up that gives the handle a value.
  std::optional<std::size_t> filled_at(std::uint32_t variable) const {
    const Block& setup = program_.blocks[kSetup];
    for (std::size_t index = setup.size(); index-- > 0;) {
      if (setup[index].in_drain) continue;
      if (setup[index].info().has_result() && setup[index].arguments[0] == variable) return index;
    }
    return std::nullopt;
  }

  // Has the set-up give `copy` what it gives `original`.
  void inherit(std::uint32_t original, std::uint32_t copy) {
    const std::optional<std::size_t> index = filled_at(original);
    if (!index) return;
    Block& setup = program_.blocks[kSetup];
    if (const auto copier = copier_of(original)) {
      setup.push_back({.code = *copier, .arguments = {copy, original}});
      return;
    }
    Op again = setup[*index];
    again.arguments[0] = copy;
    if (std::uint32_t* script = script_argument(again)) *script = 0;
    setup.insert(setup.begin() + static_cast<std::ptrdiff_t>(*index) + 1, again);
  }

  void copy_thread(BlockId original) {
    std::vector<std::uint32_t> renamed(owners_.size());
    std::iota(renamed.begin(), renamed.end(), 0);
    for (std::uint32_t variable = 0; variable < owners_.size(); ++variable) {
      if (owners_[variable] != original) continue;
      renamed[variable] = another_like(variable);
      inherit(variable, renamed[variable]);
    }
    Block ops = pattern_.blocks[original];
    for (Op& op : ops) {
      for_each_variable(op, [&](const Operand&, std::uint32_t& name) { name = renamed[name]; });
    }
    // A role stays with its thread.
    std::erase_if(
        ops, [](const Op& op) { return is_call(op) && op.info().declaration->habits.role != 0; });
    const BlockId thread = add_thread(program_);
    program_.blocks[thread] = std::move(ops);
  }

  // A lap gives up the handles that the set-up left the thread, so it keeps a spare of each to
  // start the next from. The spares go before the last lap, in which objects can then die.
  void add_laps(BlockId thread) {
    const std::vector<BlockId> owners = owners_of_variables(program_);
    Block refill;
    Block drop_spares;
    for (std::uint32_t variable = 0; variable < owners.size(); ++variable) {
      if (owners[variable] != thread) continue;
      const auto copier = copier_of(variable);
      if (!copier || !filled_at(variable)) continue;
      const std::uint32_t spare = another_like(variable);
      inherit(variable, spare);
      refill.push_back({.code = *copier, .arguments = {variable, spare}});
      const OpCode drop = op_that_ends(program_.variables[spare].kind);
      if (allowed_[drop]) drop_spares.push_back({.code = drop, .arguments = {spare}});
    }
    Block& ops = program_.blocks[thread];
    const Block lap = ops;
    for (std::uint32_t left = shape_.laps - 1; left > 0; --left) {
      ops.insert(ops.end(), refill.begin(), refill.end());
      if (left == 1) ops.insert(ops.end(), drop_spares.begin(), drop_spares.end());
      ops.insert(ops.end(), lap.begin(), lap.end());
    }
  }

  // The copies of a bulk operation do about as much together as it did alone.
  void share_out_counts() {
    constexpr std::uint32_t kCheap = 8;
    const std::uint32_t copies = shape_.threads * shape_.laps / pattern_.threads;
    for (Block& block : program_.blocks) {
      for (Op& op : block) {
        const auto& operands = op.info().operands;
        for (std::size_t i = 0; i < operands.size(); ++i) {
          if (operands[i].role != Role::Count || op.arguments[i] <= kCheap) continue;
          op.arguments[i] = std::max(kCheap, op.arguments[i] / copies);
        }
      }
    }
  }

  const Program& pattern_;
  const Shape& shape_;
  const OpSet& allowed_;
  std::vector<BlockId> owners_;  // in the pattern
  Program program_;
};

}  // namespace

std::optional<Program> widen(const Program& pattern, const Shape& shape, const OpSet& allowed) {
  if (pattern.threads == 0) return std::nullopt;
  Program program = Widener(pattern, shape, allowed).run();
  if (program.size() > kMaxOps || program.variables.size() > kMaxVariables) return std::nullopt;
  return program;
}

std::optional<Program> widen_to_fit(const Program& pattern, Shape shape, const OpSet& allowed) {
  for (; shape.laps > 0; shape.laps = shape.laps * 2 / 3) {
    if (auto program = widen(pattern, shape, allowed)) return program;
  }
  return std::nullopt;
}

}  // namespace refrace
