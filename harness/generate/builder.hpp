// Adds operations to a program so that they are likely to do something: a handle that an operation
// needs is taken from those at hand, or else made for it in the set-up.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "program/program.hpp"
#include "program/random.hpp"

namespace refrace {

class Builder {
 public:
  // Operations that it picks freely come from `favoured`, and those it needs from `allowed`.
  Builder(Program& program, Random& random, const OpSet& allowed, const OpSet& favoured);

  // Inserts a random operation; returns false when its operands cannot be had.
  bool add_random_op(BlockId block, std::size_t position);
  // Puts this one at the end of the block. Returns null when its operands cannot be had.
  Op* append(BlockId block, OpCode code);
  // Has the thread pass its one reference to and fro between a strong handle and another form,
  // giving up the old each time. Counts then stay at their edges while they change.
  void add_relay(BlockId thread, std::uint32_t hops);
  // Has the thread put a second object into a cell, and then give up the first. The cell names a
  // live object all the while.
  void add_succession(BlockId thread);
  // Ends each handle that the block leaves full, with this chance.
  void drop_leftovers(BlockId block, std::uint32_t percent);
  // Has a thread end each handle that the set-up leaves full: with this chance if no thread has
  // another to its object, and else less often.
  void hand_over_leftovers(std::uint32_t percent);
  // Gives the script to an object of the set-up.
  void attach_script(std::uint32_t script);
  // Picks one operand of an operation afresh.
  void change_operand(BlockId block, std::size_t position);

  // The chance that a needed handle names a new object instead of one that exists.
  void set_new_object_percent(std::uint32_t percent) { new_object_percent_ = percent; }
  // The chance of a new cell where one exists.
  void set_new_cell_percent(std::uint32_t percent) { new_cell_percent_ = percent; }

  // The chance that a thread makes what it needs itself, as counts that are biased to their maker
  // require.
  void set_own_object_percent(std::uint32_t percent) { own_object_percent_ = percent; }
  // Draws keys evenly from 0 up to this one. Otherwise most operations meet on a single key.
  void spread_keys(std::uint32_t largest) { largest_key_ = largest; }

 private:
  static constexpr std::size_t kUsualVariables = 32;
  using Variables = boost::container::small_vector<std::uint32_t, kUsualVariables>;

  // The place of the next insertion. It moves on past whatever is inserted there.
  struct Cursor {
    BlockId block;
    std::size_t position;
  };

  template <class Filter>
  std::optional<OpCode> pick_op(const OpSet& among, Filter filter);
  // `fixed` is the variable of the first operand of its kind.
  bool place(Cursor& at, OpCode code, std::optional<std::uint32_t> fixed, int depth);
  std::optional<std::uint32_t> pick_input(Cursor& at, KindId kind, int depth);
  std::optional<std::uint32_t> provide(Cursor& at, KindId kind, int depth);
  std::optional<std::uint32_t> pick_owner(Cursor& at, KindId kind, int depth);
  std::optional<std::uint32_t> provide_guard(Cursor& at, KindId kind, int depth);
  std::optional<std::uint32_t> provide_compared(Cursor& at, KindId kind, std::uint32_t cell);
  std::uint32_t pick_cell(Cursor& at, KindId kind, int depth);
  std::uint32_t pick_result(const Cursor& at, KindId kind);
  std::uint32_t pick_number(const Operand& operand);
  std::uint32_t pick_argument_of_call(const Operand& operand);
  std::uint32_t pick_key(const Operand& operand);
  // The handles of a kind that are probably full there, and that the block may name.
  Variables full_handles(const Cursor& at, std::optional<KindId> kind) const;
  std::optional<OpCode> pick_plain_make();
  Cursor setup_cursor();
  std::uint32_t new_variable(KindId kind);

  Program& program_;
  Random& random_;
  OpSet allowed_;
  OpSet favoured_;
  std::uint32_t new_object_percent_ = 25;
  std::uint32_t new_cell_percent_ = 12;
  std::uint32_t own_object_percent_ = 15;
  std::optional<std::uint32_t> largest_key_;
};

}  // namespace refrace
