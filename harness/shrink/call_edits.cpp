#include "shrink/call_edits.hpp"

#include <algorithm>
#include <set>

#include "program/calls.hpp"

namespace refrace {
namespace {

template <class Visit>
void for_each_operand_of_calls(Program& program, Role role, Visit visit) {
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      const auto& operands = op.info().operands;
      for (std::size_t i = 0; is_call(op) && i < operands.size(); ++i) {
        if (operands[i].role == role) visit(op.arguments[i]);
      }
    }
  }
}

// A fill and the calls that take it out again may be right only together.
void add_lower_repeats(const Program& program, std::vector<Program>& edits) {
  const Block& setup = program.blocks[kSetup];
  for (std::size_t second = 1; second < setup.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const std::uint32_t least = std::min(times_of(setup[first]), times_of(setup[second]));
      for (std::uint32_t cut = least > 0 ? least - 1 : 0; cut > 0; cut /= 2) {
        Block& changed = edits.emplace_back(program).blocks[kSetup];
        *times_argument(changed[first]) -= cut;
        *times_argument(changed[second]) -= cut;
      }
    }
  }
}

// Calls meet on a key, so it must change in all of them.
void add_lower_keys(const Program& program, std::vector<Program>& edits) {
  constexpr std::uint32_t kMostTries = 3;
  Program copy = program;
  std::set<std::uint32_t> keys;
  for_each_operand_of_calls(copy, Role::Number, [&](std::uint32_t key) { keys.insert(key); });
  for (const std::uint32_t key : keys) {
    for (std::uint32_t lower = 0; lower < std::min(key, kMostTries); ++lower) {
      for_each_operand_of_calls(edits.emplace_back(program), Role::Number,
                                [&](std::uint32_t& each) { each = each == key ? lower : each; });
    }
  }
}

void add_shorter_lists(const Program& program, std::vector<Program>& edits) {
  Program copy = program;
  for_each_operand_of_calls(copy, Role::List, [&](std::uint32_t& list) {
    const std::vector<std::uint32_t> values = unpack_list(list);
    for (const std::uint32_t dropped : values) {
      std::vector<std::uint32_t> rest = values;
      std::erase(rest, dropped);
      list = pack_list(rest);
      edits.push_back(copy);
    }
    list = pack_list(values);
  });
}

// A line of its own shows each call's value, and can be cut or moved by itself.
void add_short_repeats_spelt_out(const Program& program, std::vector<Program>& edits) {
  constexpr std::uint32_t kMostLines = 3;
  const Block& setup = program.blocks[kSetup];
  for (std::size_t first = 0; first < setup.size(); ++first) {
    const std::uint32_t laps = times_of(setup[first]);
    if (laps < 2 || laps > kMostLines || setup[first].in_drain) continue;
    Block lines;
    std::size_t end = first + 1;
    while (end < setup.size() && times_of(setup[end]) == kInTurn) ++end;
    const std::vector<Turn> turns = unroll(program)[kSetup];
    for (const Turn& turn : turns) {
      if (turn.index >= first && turn.index < end) lines.push_back(turn.op);
    }
    Block& changed = edits.emplace_back(program).blocks[kSetup];
    const auto at = [&](std::size_t index) {
      return changed.begin() + static_cast<std::ptrdiff_t>(index);
    };
    changed.insert(changed.erase(at(first), at(end)), lines.begin(), lines.end());
  }
}

}  // namespace

std::vector<Program> with_fewer_calls(const Program& program) {
  std::vector<Program> edits;
  if (!has_calls(program)) return edits;
  add_lower_repeats(program, edits);
  add_lower_keys(program, edits);
  add_shorter_lists(program, edits);
  add_short_repeats_spelt_out(program, edits);
  renumber_fresh_values(edits.emplace_back(program));
  std::erase(edits, program);
  return edits;
}

Program on_one_thread(Program program) {
  const BlockId thread = add_thread(program);
  Block& setup = program.blocks[kSetup];
  // Only the set-up can give an object a script.
  const auto last_fixed = std::ranges::find_if(setup.rbegin(), setup.rend(), script_of).base();
  program.blocks[thread].assign(last_fixed, setup.end());
  setup.erase(last_fixed, setup.end());
  for (Op& op : program.blocks[thread]) op.in_drain = false;
  return program;
}

}  // namespace refrace
