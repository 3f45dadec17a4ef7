#include "shrink/shrink.hpp"

#include <algorithm>
#include <unordered_set>

#include "program/calls.hpp"
#include "shrink/call_edits.hpp"
#include "shrink/simplify.hpp"

namespace refrace {
namespace {

void remove_ops(OpsFile& file, BlockId block, std::size_t first, std::size_t count) {
  Block& ops = file.program.blocks[block];
  ops.erase(ops.begin() + static_cast<std::ptrdiff_t>(first),
            ops.begin() + static_cast<std::ptrdiff_t>(first + count));
  // Thread 0 has the set-up and the drain, where it can fail spuriously, say.
  if (file.program.is_script(block)) return;
  for (Decision& decision : file.schedule) {
    Position& at = decision.at;
    if (at.thread != block || at.op >= Position::kNoOp || at.op < first) continue;
    if (at.op >= first + count) {
      at.op -= count;
    } else {
      at = {at.thread, first < ops.size() ? static_cast<std::uint16_t>(first) : Position::kEnd, 0};
    }
  }
}

void remove_thread_or_script(OpsFile& file, BlockId block) {
  if (file.program.is_thread(block)) {
    std::erase_if(file.schedule, [&](const Decision& decision) {
      return decision.at.thread == block || (decision.switches() && decision.value == block);
    });
    for (Decision& decision : file.schedule) {
      if (decision.at.thread > block) --decision.at.thread;
      if (decision.switches() && decision.value > block) --decision.value;
    }
  }
  remove_block(file.program, block);
}

void forget_results(OpsFile& file) {
  for (Block& block : file.program.blocks) {
    for (Op& op : block) op.expected.reset();
  }
}

class Shrinker {
 public:
  Shrinker(OpsFile failing, const StillFails& still_fails)
      : best_(std::move(failing)), still_fails_(still_fails) {}

  OpsFile run() && {
    // An expected result holds only for the program as it was written, so a finding that needs one
    // keeps every operation.
    if (!program().states_results() || attempt(forget_results)) shrink_program();
    simplify_schedule();
    return std::move(best_);
  }

 private:
  const Program& program() const { return best_.program; }

  void shrink_program() {
    // Each kind of cut is tried only once the bigger ones have run dry.
    while (cut_blocks() || cut_ops() || bypass_copies() || bypass_scripts() || bypass_cells() ||
           cut_pairs() || make_sequential() || lower_numbers() || simplify_sources() ||
           simplify_ops() || simplify_calls() || join_threads()) {
    }
    if (program().threads == 0 && has_calls(program())) {
      attempt([](OpsFile& file) { file.program = on_one_thread(file.program); });
    }
  }

  template <class Edit>
  bool attempt(Edit edit, Effort effort = Effort::SearchSchedules) {
    OpsFile candidate = best_;
    edit(candidate);
    put_calls_in_order(candidate.program);
    if (!is_valid(candidate.program)) return false;
    rename_variables(candidate.program);
    OpsFile key = candidate;
    if (effort == Effort::SearchSchedules) key.schedule.clear();
    if (!tried_.insert(print_ops(key)).second) return false;
    auto failing = still_fails_(candidate, effort);
    // A schedule that was cut must not grow back.
    if (!failing ||
        (effort == Effort::ScheduleAsGiven && failing->schedule.size() > best_.schedule.size())) {
      return false;
    }
    best_ = std::move(*failing);
    return true;
  }

  bool cut_blocks() {
    bool cut = false;
    for (auto block = static_cast<BlockId>(program().blocks.size() - 1); block != kSetup; --block) {
      cut |= attempt([&](OpsFile& file) { remove_thread_or_script(file, block); });
    }
    return cut;
  }

  bool cut_ops() {
    bool cut = false;
    for (auto block = static_cast<BlockId>(program().blocks.size()); block-- > 0;) {
      const auto size = [&] { return program().blocks[block].size(); };
      for (std::size_t run = std::max<std::size_t>(size() / 2, 1); run > 0; run /= 2) {
        for (std::size_t end = size(); end >= run; end -= run) {
          cut |= attempt([&](OpsFile& file) { remove_ops(file, block, end - run, run); });
        }
      }
    }
    return cut;
  }

  // Removes `b = clone a` and lets a stand for b; a `drop a` that this strands goes with it.
  bool bypass_copies() {
    for (BlockId block = 0; block < program().blocks.size(); ++block) {
      for (std::size_t index = 0; index < program().blocks[block].size(); ++index) {
        const Op op = program().blocks[block][index];
        if (!op.info().has_result()) continue;
        const KindId kind = op.info().operands[0].kind;
        for (std::uint32_t source = 0; source < op.arguments[0]; ++source) {
          if (program().variables[source].kind == kind && bypass(block, index, source)) return true;
        }
      }
    }
    return false;
  }

  bool bypass(BlockId block, std::size_t index, std::uint32_t source) {
    const std::uint32_t copy = program().blocks[block][index].arguments[0];
    const Op drop{.code = op_that_ends(program().variables[source].kind), .arguments = {source}};
    for (const bool without_drop : {true, false}) {
      const auto edit = [&](OpsFile& file) {
        remove_ops(file, block, index, 1);
        const Block& ops = file.program.blocks[block];
        const auto stranded = std::ranges::find(ops, drop);
        if (without_drop && stranded != ops.end())
          remove_ops(file, block, stranded - ops.begin(), 1);
        replace_variable(file.program, copy, source);
      };
      if (attempt(edit)) return true;
    }
    return false;
  }

  // A script may only serve to kill another object, whose script does the harm. Its own object can
  // then run that one instead.
  bool bypass_scripts() {
    for (std::uint32_t kept = 1; kept <= program().scripts(); ++kept) {
      for (std::uint32_t cut = 1; cut <= program().scripts(); ++cut) {
        const auto edit = [&](OpsFile& file) {
          Program& changed = file.program;
          std::swap(changed.blocks[changed.script_block(kept)],
                    changed.blocks[changed.script_block(cut)]);
          remove_block(changed, changed.script_block(kept));
        };
        if (kept != cut && attempt(edit)) return true;
      }
    }
    return false;
  }

  // A reference that the set-up parks somewhere, for a thread to release, can be dropped directly.
  bool bypass_cells() {
    for (std::size_t parks = 0; parks < program().blocks[kSetup].size(); ++parks) {
      std::optional<Op> drop;
      for_each_variable(program().blocks[kSetup][parks],
                        [&](const Operand& operand, std::uint32_t handle) {
                          if (operand.role == Role::Consumed)
                            drop = {.code = op_that_ends(operand.kind), .arguments = {handle}};
                        });
      for (BlockId thread = 1; drop && thread <= program().threads; ++thread) {
        for (std::size_t index = 0; index < program().blocks[thread].size(); ++index) {
          const auto edit = [&](OpsFile& file) {
            file.program.blocks[thread][index] = *drop;
            remove_ops(file, kSetup, parks, 1);
          };
          if (attempt(edit)) return true;
        }
      }
    }
    return false;
  }

  // Gets a handle by the plainest copy instead, so that the chain which led to it can go.
  bool simplify_sources() {
    for (BlockId block = 0; block < program().blocks.size(); ++block) {
      for (std::size_t index = 0; index < program().blocks[block].size(); ++index) {
        const Op op = program().blocks[block][index];
        if (!op.info().has_result() || op.info().creates_object) continue;
        const KindId kind = op.info().operands[0].kind;
        const std::optional<OpCode> copy = op_that_copies(kind);
        for (std::uint32_t source = 0; copy && op.code != *copy && source < op.arguments[0];
             ++source) {
          const auto edit = [&](OpsFile& file) {
            file.program.blocks[block][index] = {.code = *copy,
                                                 .arguments = {op.arguments[0], source}};
          };
          if (program().variables[source].kind == kind && attempt(edit)) return true;
        }
      }
    }
    return false;
  }

  // Uses an operation that needs less, such as `clear` for `store`, so that what it needed can go.
  bool simplify_ops() {
    for (BlockId block = 0; block < program().blocks.size(); ++block) {
      for (std::size_t index = 0; index < program().blocks[block].size(); ++index) {
        for (std::size_t code = 0; code < op_count(); ++code) {
          Program changed = program();
          if (simplify_op(changed, block, index, static_cast<OpCode>(code)) &&
              attempt([&](OpsFile& file) { file.program = std::move(changed); })) {
            return true;
          }
        }
      }
    }
    return false;
  }

  bool simplify_calls() {
    return std::ranges::any_of(with_fewer_calls(program()), [&](const Program& smaller) {
      return attempt([&](OpsFile& file) { file.program = smaller; });
    });
  }

  // Calls need no handles, so those that follow each other can be on one thread.
  bool join_threads() {
    if (program().threads < 3 || !has_calls(program())) return false;
    for (BlockId from = program().threads; from >= 1; --from) {
      for (BlockId to = 1; to <= program().threads; ++to) {
        const auto edit = [&](OpsFile& file) {
          std::vector<Block>& blocks = file.program.blocks;
          blocks[to].insert(blocks[to].end(), blocks[from].begin(), blocks[from].end());
          remove_thread_or_script(file, from);
        };
        if (to != from && attempt(edit)) return true;
      }
    }
    return false;
  }

  // A count that one operation raises and another lowers is only right with both or neither.
  bool cut_pairs() {
    constexpr std::size_t kMostOps = 12;
    if (program().size() > kMostOps) return false;
    std::vector<std::pair<BlockId, std::size_t>> places;
    for (BlockId block = 0; block < program().blocks.size(); ++block) {
      for (std::size_t i = 0; i < program().blocks[block].size(); ++i)
        places.emplace_back(block, i);
    }
    for (std::size_t second = places.size(); second-- > 1;) {
      for (std::size_t first = 0; first < second; ++first) {
        const auto edit = [&](OpsFile& file) {
          remove_ops(file, places[second].first, places[second].second, 1);
          remove_ops(file, places[first].first, places[first].second, 1);
        };
        if (related(places[first], places[second]) && attempt(edit)) return true;
      }
    }
    return false;
  }

  bool related(std::pair<BlockId, std::size_t> a, std::pair<BlockId, std::size_t> b) const {
    // One may take out what the other has put in.
    bool common = is_call(program().blocks[a.first][a.second]) &&
                  is_call(program().blocks[b.first][b.second]);
    for_each_variable(program().blocks[a.first][a.second], [&](const Operand&, std::uint32_t left) {
      for_each_variable(program().blocks[b.first][b.second],
                        [&](const Operand&, std::uint32_t right) { common |= left == right; });
    });
    return common;
  }

  // What need not race is easier to read in the set-up, or in the drain.
  bool make_sequential() {
    if (program().threads < 2) return false;
    for (BlockId thread = 1; thread <= program().threads; ++thread) {
      if (program().blocks[thread].empty()) continue;
      const auto edit = [&](OpsFile& file) {
        file.program.blocks[kSetup].push_back(file.program.blocks[thread][0]);
        remove_ops(file, thread, 0, 1);
      };
      if (attempt(edit)) return true;
      if (!is_call(program().blocks[thread].back())) continue;
      const auto to_drain = [&](OpsFile& file) {
        Block& setup = file.program.blocks[kSetup];
        const Block& ops = file.program.blocks[thread];
        setup.insert(std::ranges::find_if(setup, &Op::in_drain), ops.back())->in_drain = true;
        remove_ops(file, thread, ops.size() - 1, 1);
      };
      if (attempt(to_drain)) return true;
    }
    return false;
  }

  bool lower_numbers() {
    bool lowered = false;
    for (BlockId block = 0; block < program().blocks.size(); ++block) {
      for (std::size_t index = 0; index < program().blocks[block].size(); ++index) {
        const auto& operands = program().blocks[block][index].info().operands;
        for (std::size_t i = 0; i < operands.size(); ++i) {
          const Role role = operands[i].role;
          if (role != Role::Count && role != Role::Number && role != Role::Times) continue;
          lowered |= lower_number(block, index, i, role == Role::Number ? 0 : 1);
        }
      }
    }
    return lowered;
  }

  bool lower_number(BlockId block, std::size_t index, std::size_t operand, std::uint32_t least) {
    const auto current = [&] { return program().blocks[block][index].arguments[operand]; };
    const std::uint32_t before = current();
    for (std::uint32_t guess = least; guess < current(); guess = least + (current() - least) / 2) {
      const auto edit = [&](OpsFile& file) {
        file.program.blocks[block][index].arguments[operand] = guess;
      };
      if (!attempt(edit)) least = guess + 1;
    }
    return current() < before;
  }

  void simplify_schedule() {
    const auto simplify = [&](auto edit) { return attempt(edit, Effort::ScheduleAsGiven); };
    if (best_.conditions.real_threads) {
      simplify([](OpsFile& file) { file.conditions.real_threads = false; });
    }
    if (best_.conditions.reuses_heap) {
      simplify([](OpsFile& file) { file.conditions.reuses_heap = false; });
    }
    if (best_.conditions.plain_steps) {
      simplify([](OpsFile& file) { file.conditions.plain_steps = false; });
    }
    if (best_.conditions.minute != 0) simplify([](OpsFile& file) { file.conditions.minute = 0; });
    if (best_.conditions.layout != 0) simplify([](OpsFile& file) { file.conditions.layout = 0; });
    for (std::size_t run = best_.schedule.size(); run > 0; run = run > 3 ? run / 2 : run - 1) {
      for (std::size_t end = best_.schedule.size(); end >= run; end -= run > 3 ? run : 1) {
        if (end > best_.schedule.size()) continue;
        simplify([&](OpsFile& file) {
          const auto last = file.schedule.begin() + static_cast<std::ptrdiff_t>(end);
          file.schedule.erase(last - static_cast<std::ptrdiff_t>(run), last);
        });
      }
    }
    if (!best_.test.empty()) join_switches();
    if (best_.conditions.weak_memory && std::ranges::none_of(best_.schedule, &Decision::is_weak)) {
      simplify([](OpsFile& file) { file.conditions.weak_memory = false; });
    }
  }

  // Where one thread runs only to hand over to another, that one can run at once.
  void join_switches() {
    for (std::size_t second = best_.schedule.size(); second-- > 1;) {
      if (second >= best_.schedule.size() || best_.schedule[second].kind != Decision::Kind::Run ||
          best_.schedule[second - 1].kind != Decision::Kind::Run) {
        continue;
      }
      const auto edit = [&](OpsFile& file) {
        file.schedule[second - 1].value = file.schedule[second].value;
        file.schedule[second - 1].path_of_next = file.schedule[second].path_of_next;
        file.schedule.erase(file.schedule.begin() + static_cast<std::ptrdiff_t>(second));
      };
      attempt(edit, Effort::ScheduleAsGiven);
    }
  }

  OpsFile best_;
  const StillFails& still_fails_;
  std::unordered_set<std::string> tried_;
};

}  // namespace

OpsFile shrink(OpsFile failing, const StillFails& still_fails) {
  return Shrinker(std::move(failing), still_fails).run();
}

}  // namespace refrace
