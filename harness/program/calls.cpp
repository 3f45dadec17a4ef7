#include "program/calls.hpp"

#include <algorithm>
#include <set>

#include "program/limits.hpp"
#include "program/random.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kBitsInList = 10;

// Replaces each fresh value by change(value, the largest that fits), or drops it from a list for 0.
template <class Change>
void change_fresh_values(Op& op, Change change) {
  const auto& operands = op.info().operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].role == Role::Fresh) op.arguments[i] = change(op.arguments[i], kLargestFresh);
    if (operands[i].role != Role::List) continue;
    std::vector<std::uint32_t> values = unpack_list(op.arguments[i]);
    for (std::uint32_t& value : values) value = change(value, kLargestInList);
    std::erase(values, 0);
    op.arguments[i] = pack_list(values);
  }
}

std::vector<std::uint32_t> sorted_fresh_values(const Program& program) {
  std::vector<std::uint32_t> all;
  for (const Block& block : program.blocks) {
    for (const Op& op : block) std::ranges::copy(fresh_values_of(op), std::back_inserter(all));
  }
  std::ranges::sort(all);
  return all;
}

void make_fresh_values_differ(Program& program) {
  const std::vector<std::uint32_t> all = sorted_fresh_values(program);
  if ((all.empty() || all[0] != 0) && std::ranges::adjacent_find(all) == all.end()) return;
  std::set<std::uint32_t> taken(all.begin(), all.end());
  std::set<std::uint32_t> seen = {0};
  Random random(mix(all.size(), all.back()));
  const auto renew = [&](std::uint32_t value, std::uint32_t largest) {
    constexpr int kMostTries = 64;
    // Short ones are easier to read.
    const std::uint32_t range = std::clamp<std::uint32_t>(4 * all.size(), 99, largest);
    for (int tries = 0; !seen.insert(value).second; ++tries) {
      if (tries == kMostTries && largest == kLargestInList) return 0U;
      const std::uint32_t drawn = random.between(1, range);
      if (taken.insert(drawn).second) value = drawn;
    }
    return value;
  };
  for (Block& block : program.blocks) {
    for (Op& op : block) change_fresh_values(op, renew);
  }
}

// The end of the lines that take turns with this one.
std::size_t end_of_turns(const Block& block, std::size_t first) {
  std::size_t end = first + 1;
  while (times_of(block[first]) > 1 && end < block.size() && times_of(block[end]) == kInTurn &&
         block[end].in_drain == block[first].in_drain) {
    ++end;
  }
  return end;
}

}  // namespace

std::vector<std::uint32_t> unpack_list(std::uint32_t operand) {
  std::vector<std::uint32_t> values;
  for (; operand != 0; operand >>= kBitsInList) values.push_back(operand & kLargestInList);
  return values;
}

std::uint32_t pack_list(const std::vector<std::uint32_t>& values) {
  std::uint32_t operand = 0;
  for (std::size_t i = 0; i < values.size(); ++i) operand |= values[i] << i * kBitsInList;
  return operand;
}

bool has_calls(const Program& program) {
  return std::ranges::any_of(
      program.blocks, [](const Block& block) { return std::ranges::any_of(block, is_call); });
}

bool has_waiting_calls(const Program& program) {
  const auto waits = [](const Op& op) {
    return is_call(op) && op.info().declaration->habits.waits;
  };
  return std::ranges::any_of(std::span(program.blocks).subspan(1),
                             [&](const Block& block) { return std::ranges::any_of(block, waits); });
}

std::uint32_t* times_argument(Op& op) {
  const auto& operands = op.info().operands;
  if (operands.empty() || operands.back().role != Role::Times) return nullptr;
  return &op.arguments[operands.size() - 1];
}

std::uint32_t times_of(const Op& op) {
  const std::uint32_t* times = times_argument(const_cast<Op&>(op));
  return times != nullptr ? *times : 1;
}

std::vector<std::uint32_t> fresh_values_of(const Op& op) {
  std::vector<std::uint32_t> values;
  Op copy = op;
  change_fresh_values(copy, [&](std::uint32_t value, std::uint32_t) {
    values.push_back(value);
    return value;
  });
  return values;
}

std::size_t count_calls(const Program& program) {
  std::size_t count = 0;
  for (const Block& block : program.blocks) {
    for (std::size_t first = 0, end = 0; first < block.size(); first = end) {
      end = end_of_turns(block, first);
      if (is_call(block[first])) count += (end - first) * std::max(times_of(block[first]), 1U);
    }
  }
  return count;
}

void put_calls_in_order(Program& program) {
  if (!has_calls(program)) return;
  for (BlockId block = 0; block < program.blocks.size(); ++block) {
    if (program.is_script(block)) std::erase_if(program.blocks[block], is_call);
    for (Op& op : program.blocks[block]) op.in_drain &= block == kSetup && is_call(op);
  }
  Block& setup = program.blocks[kSetup];
  Block drain;
  std::ranges::copy_if(setup, std::back_inserter(drain), &Op::in_drain);
  std::erase_if(setup, [](const Op& op) { return op.in_drain; });
  setup.insert(setup.end(), drain.begin(), drain.end());
  make_fresh_values_differ(program);
  while (count_calls(program) > kMaxCalls) {
    for (Block& block : program.blocks) {
      for (Op& op : block) {
        if (times_of(op) > 1) *times_argument(op) /= 2;
      }
    }
  }
}

void renumber_fresh_values(Program& program) {
  const std::vector<std::uint32_t> all = sorted_fresh_values(program);
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      change_fresh_values(op, [&](std::uint32_t value, std::uint32_t) -> std::uint32_t {
        return std::ranges::lower_bound(all, value) - all.begin() + 1;
      });
    }
  }
}

ThreadId owner_of_role(const Program& program, std::uint32_t role) {
  const auto has_role = [&](const Op& op) {
    return is_call(op) && op.info().declaration->habits.role == role;
  };
  for (BlockId thread = 1; thread <= program.threads; ++thread) {
    if (std::ranges::any_of(program.blocks[thread], has_role)) return static_cast<ThreadId>(thread);
  }
  return 0;
}

std::vector<std::vector<Turn>> unroll(const Program& program) {
  std::optional<SpareValues> spare;
  std::vector<std::vector<Turn>> all;
  for (const Block& block : program.blocks) {
    std::vector<Turn>& turns = all.emplace_back();
    turns.reserve(block.size());
    for (std::size_t first = 0, end = 0; first < block.size(); first = end) {
      end = end_of_turns(block, first);
      for (std::uint32_t lap = 0; lap < std::max(times_of(block[first]), 1U); ++lap) {
        if (lap == 1 && !spare) spare.emplace(program);
        for (std::size_t index = first; index < end; ++index) {
          turns.push_back({lap == 0 ? block[index] : repeated(block[index], lap, *spare),
                           static_cast<std::uint16_t>(index), lap != 0 || index != first});
          if (std::uint32_t* times = times_argument(turns.back().op)) *times = 1;
        }
      }
    }
  }
  return all;
}

SpareValues::SpareValues(const Program& program, std::uint32_t skipped)
    : taken_(sorted_fresh_values(program)), drawn_(skipped) {}

std::uint32_t SpareValues::next_for_list() {
  while (last_for_list_ > 1) {
    if (!std::ranges::binary_search(taken_, --last_for_list_)) return last_for_list_;
  }
  return 0;
}

std::uint32_t SpareValues::next() {
  // Multiplying by an odd number, and folding high bits into low ones, permute the 15-bit numbers.
  while (drawn_ < kLargestFresh) {
    std::uint32_t value = ++drawn_ * 20'251 & kLargestFresh;
    value ^= value >> 7;
    // The small ones are left to the lines, so that editing those changes none of these.
    if (value > kLargestInList && !std::ranges::binary_search(taken_, value)) return value;
  }
  return 0;
}

Op repeated(Op op, std::uint32_t lap, SpareValues& spare) {
  const auto& operands = op.info().operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (operands[i].role == Role::Fresh) op.arguments[i] = spare.next();
    if (operands[i].role == Role::Number) {
      op.arguments[i] = (op.arguments[i] + lap) % (operands[i].maximum + 1);
    }
  }
  return op;
}

}  // namespace refrace
