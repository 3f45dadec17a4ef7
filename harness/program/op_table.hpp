// The vocabulary of programs. Families fill these tables before main() starts, and declared
// operations join them later. The parser, printer, generator and shrinker read them, and name no
// operation themselves.
#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace refrace {

using KindId = std::uint8_t;
using OpCode = std::uint16_t;
inline constexpr std::size_t kMaxOpCodes = 512;
inline constexpr std::size_t kMaxOperands = 4;
using OpSet = std::bitset<kMaxOpCodes>;

// The reference that a handle has to the object it names, where the model should track it unaided.
enum class Hold : std::uint8_t { None, Strong, Weak };

// A type of variable.
struct KindInfo {
  std::string_view name;                // as in messages: "weak handle"
  std::vector<std::string_view> names;  // for generated variables; no two kinds share one
  std::string_view adapter_type;        // the adapter's type that backs it, or empty for none
  bool shared = false;                  // a cell, which every thread may name; else a handle
  Hold hold = Hold::None;
  bool keeps_alive = false;  // a script that has one can close a retain cycle
  // For a guard, the kind of cell that it is made from. It lasts only within its maker's block.
  std::string_view lent_by = {};
};

enum class Role : std::uint8_t {
  Result,    // the handle left of `=`; only ever the first operand
  Read,      // a handle that stays as it is, or a cell
  Consumed,  // a handle that is empty afterwards
  Number,    // a small number, such as a key
  Count,     // how often to repeat
  Word,      // one of a few keywords
  Script,    // the destructor script of a new object; optional, and only ever the last operand
  Fresh,     // an Item or a Number, which differs from every other in the program
  List,      // up to three of those, packed
  Times,     // how often to make a declared call; only ever the last operand
};

struct Operand {
  Role role;
  KindId kind = 0;
  std::uint32_t maximum = 0;
  std::vector<std::string_view> words = {};
  bool may_be_empty = false;  // the operation runs all the same
  bool is_compared = false;   // with what the cell before it holds

  bool is_variable() const { return role <= Role::Consumed; }
};

// How an operation's result reads in text.
enum class Yields : std::uint8_t { Nothing, Object, Boolean, Number, Value };

// The result of any operation that an allocation was made to fail in, and that threw.
inline constexpr std::int64_t kThrewBadAlloc = std::numeric_limits<std::int64_t>::min();

struct Declaration;

struct OpInfo {
  std::string_view name;  // rows may share a name if their operands' kinds differ
  std::vector<Operand> operands;
  Yields yields = Yields::Nothing;
  std::vector<std::string_view> needs = {};  // adapter entries, beyond those of its operands' kinds
  std::uint32_t weight = 10;                 // in generation; 0 is never generated
  // Results that have a name, such as a fatal cause: the value -1 is the first, -2 the second.
  std::vector<std::string_view> result_words = {};
  bool creates_object = false;
  bool ends_variable = false;     // what the harness runs on a leftover variable of this kind
  bool internal = false;          // recorded by the harness, and not part of the language
  bool must_synchronise = false;  // a target with no atomic or lock in these was not instrumented
  bool fits_under_guard = false;  // even without `writes_under_guard`
  bool blocks = false;            // it may wait for another thread, so never runs under a guard
  bool needs_script = false;      // it does nothing in a program that has none
  Declaration* declaration = nullptr;  // for an operation that an adapter declares

  bool has_result() const { return !operands.empty() && operands[0].role == Role::Result; }
};

namespace detail {
// The rows of the two tables, which every step of an execution looks up.
inline constinit const KindInfo* kind_rows = nullptr;
inline constinit const OpInfo* op_rows = nullptr;
}  // namespace detail

// The kinds of the general families.
inline constexpr std::string_view kStrong = "strong handle";
inline constexpr std::string_view kWeak = "weak handle";

// The id of the kind with this name. It may be asked for before the kind is defined.
KindId kind_id(std::string_view name);
void define_kind(KindInfo info);
inline const KindInfo& kind_info(KindId kind) { return detail::kind_rows[kind]; }
std::size_t kind_count();

OpCode add_op(OpInfo info);
// The codes that this skips get internal rows.
void put_op(OpCode code, OpInfo info);
inline const OpInfo& op_info(OpCode code) { return detail::op_rows[code]; }
std::size_t op_count();
// The rows with this name that a program may use.
std::vector<OpCode> ops_named(std::string_view name);
OpCode op_that_ends(KindId kind);

inline Operand result(std::string_view kind) { return {Role::Result, kind_id(kind)}; }
inline Operand reads(std::string_view kind) { return {Role::Read, kind_id(kind)}; }
inline Operand consumes(std::string_view kind) { return {Role::Consumed, kind_id(kind)}; }
inline Operand number_up_to(std::uint32_t maximum) { return {Role::Number, 0, maximum}; }
inline Operand count_up_to(std::uint32_t maximum) { return {Role::Count, 0, maximum}; }
inline Operand optional_script() { return {Role::Script}; }
inline Operand one_of(std::vector<std::string_view> words) {
  const auto last = static_cast<std::uint32_t>(words.size() - 1);
  return {Role::Word, 0, last, std::move(words)};
}

}  // namespace refrace
