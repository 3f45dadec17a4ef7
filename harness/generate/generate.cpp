#include "generate/generate.hpp"

#include <algorithm>

#include "generate/call_programs.hpp"
#include "generate/op_shape.hpp"
#include "generate/swarm.hpp"
#include "program/declaration.hpp"

namespace refrace {
namespace {

template <class Filter>
OpSet ops_where(const OpSet& among, Filter filter) {
  OpSet ops;
  for_each_code(among, [&](OpCode code) { ops[code] = filter(op_info(code)); });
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

void finish_sparing(Builder& builder, Program& program, Random& random) {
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
        ops_where(allowed, [&](const OpInfo& info) { return share_a_subject(theme, info); });
    Builder rival =
        sparing_builder(program, random, allowed, related.count() > 1 ? related : allowed);
    append_ops(rival, program, second, random.percent(65) ? 1 : 2);
  }
  finish_sparing(builder, program, random);
  return program;
}

// One question about an object, against a reference to it that changes form or hands meanwhile.
Program generate_relay(Random& random, const OpSet& allowed) {
  Program program;
  const BlockId asker = add_thread(program);
  const BlockId relay = add_thread(program);
  Builder builder = sparing_builder(program, random, allowed, allowed);
  if (random.percent(20)) builder.add_succession(relay);
  if (program.blocks[relay].empty()) {
    builder.add_relay(relay, random.percent(20) ? 1 : random.between(2, 3));
  }
  const OpSet questions = ops_where(allowed, [&](const OpInfo& info) {
    return info.yields != Yields::Nothing &&
           std::ranges::any_of(info.operands, [&](const Operand& operand) {
             return operand.is_variable() && operand.role != Role::Result &&
                    std::ranges::count(program.variables, operand.kind, &Variable::kind) != 0;
           });
  });
  Builder asking =
      sparing_builder(program, random, allowed, random.percent(85) ? questions : allowed);
  append_ops(asking, program, asker, random.percent(70) ? 1 : 2);
  finish_sparing(builder, program, random);
  return program;
}

// One owner's table, filled and emptied under several keys. A table changes shape only when it has
// entries side by side, which the other programs avoid so that their threads meet.
Program generate_table(Random& random, const OpSet& allowed) {
  Program program;
  const OpSet writers = ops_where(allowed, writes_an_entry);
  const OpSet keyed =
      ops_where(allowed, [&](const OpInfo& info) { return is_keyed(info) && random.percent(80); });
  const std::uint32_t largest_key = random.between(2, 16);
  const BlockId first = add_thread(program);
  Builder filling = sparing_builder(program, random, allowed, writers);
  filling.spread_keys(largest_key);
  append_ops(filling, program, first, random.between(2, largest_key));

  Builder changing = sparing_builder(program, random, allowed, keyed);
  changing.spread_keys(largest_key);
  append_ops(changing, program, first, random.between(2, largest_key));
  if (random.percent(15)) append_ops(changing, program, add_thread(program), random.between(1, 3));
  finish_sparing(changing, program, random);
  return program;
}

Program generate_for_pointers(Random& random, const OpSet& allowed, std::uint32_t threads) {
  if (threads == 0 && random.percent(8) && ops_where(allowed, writes_an_entry).any()) {
    return generate_table(random, allowed);
  }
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

}  // namespace

Program generate(Random& random, const OpSet& allowed, std::uint32_t threads) {
  const OpSet for_pointers = allowed & ~declared_ops();
  if (for_pointers != allowed && (for_pointers.none() || random.percent(70))) {
    return generate_calls(random, allowed, threads);
  }
  return generate_for_pointers(random, for_pointers, threads);
}

}  // namespace refrace
