#include <algorithm>

#include "generate/generate.hpp"
#include "generate/swarm.hpp"
#include "program/calls.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostMutatedOps = 64;
constexpr std::uint32_t kMostMutatedThreads = 4;
constexpr std::uint32_t kMostMutatedScripts = 4;

struct Mutation {
  Program& program;
  Random& random;
  Builder& builder;

  BlockId any_block() { return random.below(program.blocks.size()); }
  Block::iterator any_op(Block& block) { return block.begin() + random.below(block.size()); }

  bool insert_op() {
    const BlockId block = any_block();
    return program.size() < kMostMutatedOps &&
           builder.add_random_op(block, random.between(0, program.blocks[block].size()));
  }

  bool remove_op() {
    Block& block = program.blocks[any_block()];
    if (block.empty()) return false;
    block.erase(any_op(block));
    return true;
  }

  bool change_operand() {
    const BlockId block = any_block();
    if (program.blocks[block].empty() || program.size() >= kMostMutatedOps) return false;
    builder.change_operand(block, random.below(program.blocks[block].size()));
    return true;
  }

  bool reorder() {
    Block& block = program.blocks[any_block()];
    if (block.size() < 2) return false;
    const auto first = any_op(block);
    std::iter_swap(first, any_op(block));
    return true;
  }

  bool repeat_op() {
    Block& block = program.blocks[any_block()];
    if (block.empty() || program.size() >= kMostMutatedOps) return false;
    Op copy = *any_op(block);
    if (std::uint32_t* script = script_argument(copy)) *script = 0;
    block.insert(block.begin() + random.between(0, block.size()), copy);
    return true;
  }

  // Leaves the threads, or the cells, as the only owners.
  bool drop_leftovers() {
    const std::size_t before = program.size();
    if (before < kMostMutatedOps) builder.drop_leftovers(any_block(), 80);
    return program.size() != before;
  }

  bool new_thread() {
    if (program.threads >= kMostMutatedThreads || program.size() >= kMostMutatedOps) return false;
    const BlockId thread = add_thread(program);
    append_ops(builder, program, thread, random.between(1, 2));
    builder.drop_leftovers(thread, 50);
    return true;
  }

  bool new_script() {
    if (program.scripts() >= kMostMutatedScripts || program.size() >= kMostMutatedOps) return false;
    add_random_script(builder, program, random);
    return true;
  }

  bool remove_thread_or_script() {
    const BlockId block = any_block();
    if (block != kSetup) remove_block(program, block);
    return block != kSetup;
  }

  // Makes concurrent what was sequential.
  bool move_op() {
    const BlockId from = any_block();
    const BlockId to = any_block();
    if (from == to || program.blocks[from].empty()) return false;
    Program moved = program;
    const auto op = any_op(moved.blocks[from]);
    Block& destination = moved.blocks[to];
    destination.insert(destination.begin() + random.between(0, destination.size()), *op);
    moved.blocks[from].erase(op);
    if (!is_valid(moved)) return false;
    program = std::move(moved);
    return true;
  }
};

constexpr struct {
  std::uint32_t weight;
  bool (Mutation::*apply)();
} kMutations[] = {
    {30, &Mutation::insert_op}, {18, &Mutation::remove_op}, {14, &Mutation::change_operand},
    {6, &Mutation::reorder},    {5, &Mutation::repeat_op},  {8, &Mutation::drop_leftovers},
    {5, &Mutation::new_thread}, {9, &Mutation::new_script}, {5, &Mutation::remove_thread_or_script},
    {5, &Mutation::move_op},
};

bool apply_random_mutation(Mutation& mutation) {
  std::uint32_t total = 0;
  for (const auto& entry : kMutations) total += entry.weight;
  std::uint32_t roll = mutation.random.below(total);
  for (const auto& entry : kMutations) {
    if (roll < entry.weight) return (mutation.*entry.apply)();
    roll -= entry.weight;
  }
  return false;
}

// A child inherits no expected result, which its changes may have made wrong, and seldom a large
// count, which would make every descendant slow.
void forget_parent(Program& program, Random& random) {
  constexpr std::uint32_t kCheapCount = 600;
  constexpr std::uint32_t kCheapRepeats = 70;
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      op.expected.reset();
      const auto& operands = op.info().operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].role == Role::Count && op.arguments[i] > kCheapCount &&
            random.percent(90)) {
          op.arguments[i] = random.between(1, 20);
        }
        if (operands[i].role == Role::Times && op.arguments[i] > kCheapRepeats &&
            random.percent(70)) {
          op.arguments[i] = random.between(1, 20);
        }
      }
    }
  }
}

}  // namespace

void mutate(Program& program, Random& random, const OpSet& allowed) {
  forget_parent(program, random);
  const OpSet favoured = random.percent(40)                         ? program.ops_used()
                         : has_calls(program) && random.percent(85) ? declared_ops()
                                                                    : pick_swarm(random, allowed);
  Builder builder(program, random, allowed, favoured);
  Mutation mutation{program, random, builder};
  std::uint32_t wanted = random.percent(60) ? 1 : random.between(2, 4);
  for (int tries = 0; tries < 20 && wanted > 0; ++tries) {
    if (apply_random_mutation(mutation)) --wanted;
  }
  tidy(program);
}

}  // namespace refrace
