#include "program/generate.hpp"

#include <algorithm>

#include "program/builder.hpp"

namespace refrace {
namespace {

constexpr std::size_t kMostMutatedOps = 64;
constexpr std::uint32_t kMostMutatedThreads = 4;
constexpr std::uint32_t kMostMutatedScripts = 4;

bool share_a_subject(const OpInfo& a, const OpInfo& b) {
  const auto common_need = std::ranges::find_first_of(a.needs, b.needs) != a.needs.end();
  return common_need || std::ranges::any_of(a.operands, [&](const Operand& left) {
           return left.is_variable() && kind_info(left.kind).hold != Hold::Strong &&
                  std::ranges::any_of(b.operands, [&](const Operand& right) {
                    return right.is_variable() && right.kind == left.kind;
                  });
         });
}

// A few operations, most of those that work on the same things, and a sprinkling of the rest.
OpSet pick_swarm(Random& random, const OpSet& allowed) {
  if (random.percent(10)) return allowed;
  std::vector<OpCode> codes;
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (allowed[code] && op_info(code).weight != 0) codes.push_back(static_cast<OpCode>(code));
  }
  OpSet swarm;
  if (codes.empty()) return swarm;
  const std::size_t sprinkled = random.between(0, 4);
  for (std::uint32_t themes = random.between(1, 3); themes > 0; --themes) {
    const OpCode theme = random.pick(codes);
    swarm.set(theme);
    for (const OpCode code : codes) {
      if (share_a_subject(op_info(theme), op_info(code)) && random.percent(60)) swarm.set(code);
    }
  }
  for (const OpCode code : codes) {
    const OpInfo& info = op_info(code);
    const bool basic =
        info.needs.empty() && !info.operands.empty() &&
        std::ranges::all_of(info.operands, [](const Operand& operand) {
          return operand.is_variable() && kind_info(operand.kind).hold == Hold::Strong;
        });
    if ((basic && random.percent(35)) || random.below(codes.size()) < sprinkled) swarm.set(code);
  }
  return swarm;
}

void append_ops(Builder& builder, Program& program, BlockId block, std::uint32_t count) {
  for (; count > 0; --count) builder.add_random_op(block, program.blocks[block].size());
}

void add_random_script(Builder& builder, Program& program, Random& random) {
  append_ops(builder, program, add_script(program), random.between(1, 3));
  builder.attach_script(program.scripts());
}

// Empty blocks and scripts without an object do nothing, and only crowd the corpus.
void tidy(Program& program) {
  for (auto block = static_cast<BlockId>(program.blocks.size() - 1); block != kSetup; --block) {
    const bool orphan =
        program.is_script(block) && std::ranges::none_of(program.blocks[kSetup], [&](const Op& op) {
          return script_of(op) == block - program.threads;
        });
    if (orphan || program.blocks[block].empty()) remove_block(program, block);
  }
  rename_variables(program);
}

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
    {5, &Mutation::new_thread}, {4, &Mutation::new_script}, {5, &Mutation::remove_thread_or_script},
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
  for (Block& block : program.blocks) {
    for (Op& op : block) {
      op.expected.reset();
      const auto& operands = op.info().operands;
      for (std::size_t i = 0; i < operands.size(); ++i) {
        if (operands[i].role == Role::Count && op.arguments[i] > kCheapCount &&
            random.percent(90)) {
          op.arguments[i] = random.between(1, 20);
        }
      }
    }
  }
}

template <class Filter>
OpSet ops_where(Filter filter) {
  OpSet ops;
  for (std::size_t code = 0; code < op_count(); ++code) ops[code] = filter(op_info(code));
  return ops;
}

// For two threads on one object, with nothing else that owns it.
Builder sparing_builder(Program& program, Random& random, const OpSet& allowed,
                        const OpSet& favoured) {
  Builder builder(program, random, allowed, favoured);
  builder.set_new_object_percent(0);
  builder.set_own_object_percent(0);
  builder.set_new_cell_percent(0);
  return builder;
}

void end_duel(Builder& builder, Program& program, Random& random) {
  if (random.percent(55)) builder.hand_over_leftovers(90);
  builder.drop_leftovers(kSetup, 100);
  for (BlockId thread = 1; thread <= program.threads; ++thread) {
    if (random.percent(40)) builder.drop_leftovers(thread, 100);
  }
  tidy(program);
}

// One operation against one or two that work on the same thing.
Program generate_duel(Random& random, const OpSet& allowed) {
  Program program;
  const BlockId first = add_thread(program);
  const BlockId second = add_thread(program);
  Builder builder = sparing_builder(program, random, allowed, allowed);
  if (builder.add_random_op(first, 0)) {
    const OpInfo& theme = program.blocks[first].back().info();
    const OpSet related =
        ops_where([&](const OpInfo& info) { return share_a_subject(theme, info); }) & allowed;
    Builder rival =
        sparing_builder(program, random, allowed, related.count() > 1 ? related : allowed);
    append_ops(rival, program, second, random.percent(65) ? 1 : 2);
  }
  end_duel(builder, program, random);
  return program;
}

// One question about an object, against a reference to it that changes form meanwhile.
Program generate_relay(Random& random, const OpSet& allowed) {
  Program program;
  const BlockId asker = add_thread(program);
  const BlockId relay = add_thread(program);
  Builder builder = sparing_builder(program, random, allowed, allowed);
  builder.add_relay(relay, random.percent(20) ? 1 : random.between(2, 3));
  const OpSet questions = ops_where([&](const OpInfo& info) {
    return info.yields != Yields::Nothing &&
           std::ranges::any_of(info.operands, [&](const Operand& operand) {
             return operand.is_variable() && operand.role != Role::Result &&
                    std::ranges::count(program.variables, operand.kind, &Variable::kind) != 0;
           });
  });
  Builder asking =
      sparing_builder(program, random, allowed, random.percent(85) ? questions : allowed);
  append_ops(asking, program, asker, random.percent(70) ? 1 : 2);
  end_duel(builder, program, random);
  return program;
}

}  // namespace

Program generate(Random& random, const OpSet& allowed, std::uint32_t threads) {
  if (threads == 0 && random.percent(45)) {
    return random.percent(50) ? generate_duel(random, allowed) : generate_relay(random, allowed);
  }
  Program program;
  Builder builder(program, random, allowed, pick_swarm(random, allowed));
  if (threads == 0) {
    const std::uint32_t roll = random.below(100);
    threads = roll < 18 ? 1 : roll < 73 ? 2 : roll < 97 ? 3 : 4;
  }
  // Tables go wrong with many entries and one thread; counts with one object and several.
  const bool long_program = threads == 1 && random.percent(50);
  builder.set_new_object_percent(long_program ? 50 : random.percent(60) ? 5 : 35);
  builder.set_own_object_percent(threads > 1 && random.percent(22) ? 85 : 0);
  builder.set_new_cell_percent(long_program ? 35 : 8);
  const std::uint32_t most_ops = long_program ? 30 : threads == 1 ? 6 : random.between(2, 4);

  for (std::uint32_t i = 0; i < threads; ++i) {
    append_ops(builder, program, add_thread(program), random.between(1, most_ops));
  }
  // Re-entry goes wrong where a script uses what the operation that sets it off is using.
  Builder alike(program, random, allowed, program.ops_used());
  alike.set_new_object_percent(60);
  for (int i = 0; i < 3 && random.percent(threads == 1 ? 50 : 20); ++i) {
    add_random_script(random.percent(60) ? alike : builder, program, random);
  }
  for (int i = 0; i < 3 && random.percent(35); ++i) {
    builder.add_random_op(kSetup, program.blocks[kSetup].size());
  }
  // A handle that the set-up keeps hides most of what the threads could do to its object.
  if (random.percent(50)) builder.hand_over_leftovers(60);
  builder.drop_leftovers(kSetup, 90);
  const std::uint32_t drop_percent = random.percent(55) ? 90 : 50;
  for (BlockId block = 1; block <= threads; ++block) builder.drop_leftovers(block, drop_percent);
  tidy(program);
  return program;
}

void mutate(Program& program, Random& random, const OpSet& allowed) {
  forget_parent(program, random);
  const OpSet favoured = random.percent(40) ? program.ops_used() : pick_swarm(random, allowed);
  Builder builder(program, random, allowed, favoured);
  Mutation mutation{program, random, builder};
  std::uint32_t wanted = random.percent(60) ? 1 : random.between(2, 4);
  for (int tries = 0; tries < 20 && wanted > 0; ++tries) {
    if (apply_random_mutation(mutation)) --wanted;
  }
  tidy(program);
}

}  // namespace refrace
