#include "generate/builder.hpp"

#include <algorithm>
#include <utility>

#include "generate/op_shape.hpp"
#include "program/calls.hpp"
#include "program/limits.hpp"

namespace refrace {
namespace {

constexpr int kDeepestProvision = 4;

// For each handle the object that it comes from, counted from 1; 0 where that depends on the run.
std::vector<std::uint32_t> origins_of(const Program& program) {
  std::vector<std::uint32_t> origins(program.variables.size());
  std::uint32_t objects = 0;
  for (const Block& block : program.blocks) {
    for (const Op& op : block) {
      const OpInfo& info = op.info();
      if (!info.has_result()) continue;
      const bool derived = derives(info, info.operands[0].kind) && info.operands.size() > 1 &&
                           info.operands[1].is_variable();
      origins[op.arguments[0]] = info.creates_object ? ++objects
                                 : derived           ? origins[op.arguments[1]]
                                                     : 0;
    }
  }
  return origins;
}

// The key of the first entry that the set-up writes.
std::optional<std::uint32_t> first_key(const Program& program) {
  for (const Op& op : program.blocks[kSetup]) {
    if (!writes_an_entry(op.info())) continue;
    const auto& operands = op.info().operands;
    return op
        .arguments[std::ranges::find(operands, Role::Number, &Operand::role) - operands.begin()];
  }
  return std::nullopt;
}

// The handle that the set-up first puts into the cell.
std::optional<std::uint32_t> first_content(const Program& program, std::uint32_t cell) {
  for (const Op& op : program.blocks[kSetup]) {
    const auto& operands = op.info().operands;
    if (operands.size() == 2 && converts(op.info(), operands[1].kind) && op.arguments[0] == cell) {
      return op.arguments[1];
    }
  }
  return std::nullopt;
}

}  // namespace

Builder::Builder(Program& program, Random& random, const OpSet& allowed, const OpSet& favoured)
    : program_(program), random_(random), allowed_(allowed), favoured_(favoured & allowed) {}

template <class Filter>
std::optional<OpCode> Builder::pick_op(const OpSet& among, Filter filter) {
  std::optional<OpCode> picked;
  std::uint32_t total = 0;
  for_each_code(among, [&](OpCode code) {
    const OpInfo& info = op_info(code);
    if (info.weight == 0 || !filter(info)) return;
    total += info.weight;
    if (random_.below(total) < info.weight) picked = code;
  });
  return picked;
}

std::uint32_t Builder::new_variable(KindId kind) {
  program_.variables.push_back({kind, {}});
  return static_cast<std::uint32_t>(program_.variables.size() - 1);
}

Builder::Variables Builder::full_handles(const Cursor& at, std::optional<KindId> kind) const {
  boost::container::small_vector<char, kUsualVariables> full(program_.variables.size());
  const auto run = [&](std::span<const Op> ops) {
    for (const Op& op : ops) {
      for_each_variable(op, [&](const Operand& operand, std::uint32_t variable) {
        if (operand.role == Role::Consumed) full[variable] = 0;
      });
      if (op.info().has_result()) full[op.arguments[0]] = 1;
    }
  };
  if (at.block != kSetup) {
    run(program_.blocks[kSetup]);
    for (std::uint32_t variable = 0; variable < full.size(); ++variable) {
      if (!kind_info(program_.variables[variable].kind).lent_by.empty()) full[variable] = 0;
    }
  }
  run(std::span(program_.blocks[at.block]).first(at.position));

  for (BlockId other = 1; at.block != kSetup && other < program_.blocks.size(); ++other) {
    if (other == at.block) continue;
    for (const Op& op : program_.blocks[other]) {
      for_each_variable(op, [&](const Operand&, std::uint32_t variable) { full[variable] = 0; });
    }
  }

  Variables handles;
  for (std::uint32_t variable = 0; variable < full.size(); ++variable) {
    if (full[variable] != 0 && (!kind || program_.variables[variable].kind == *kind)) {
      handles.push_back(variable);
    }
  }
  return handles;
}

// Before the set-up starts to give handles up, so that all its objects are still there to share.
Builder::Cursor Builder::setup_cursor() {
  const Block& setup = program_.blocks[kSetup];
  const auto first_loss =
      std::ranges::find_if(setup, [](const Op& op) { return has_role(op.info(), Role::Consumed); });
  return {kSetup, static_cast<std::size_t>(first_loss - setup.begin())};
}

std::optional<std::uint32_t> Builder::provide(Cursor& at, KindId kind, int depth) {
  if (depth > kDeepestProvision) return std::nullopt;
  if (!kind_info(kind).lent_by.empty()) return provide_guard(at, kind, depth);
  const bool in_place =
      at.block == kSetup || (program_.is_thread(at.block) && random_.percent(own_object_percent_));
  Cursor source = in_place ? at : setup_cursor();
  const bool none_yet = full_handles(source, kind).empty();
  const bool fresh = none_yet || random_.percent(new_object_percent_);
  const auto gives = [&](const OpInfo& info) {
    return derives(info, kind) && (fresh ? info.creates_object : takes(info, kind));
  };
  auto code = pick_op(allowed_, gives);
  // An unusual object, such as an immortal, hides what the program could do to an ordinary one.
  if (code && fresh) {
    code = std::ranges::max(*code, pick_op(allowed_, gives).value_or(*code), {},
                            [](OpCode drawn) { return op_info(drawn).weight; });
  }
  // Weak handles and their like are made from other kinds.
  if (!code || (!op_info(*code).creates_object && random_.percent(20))) {
    const auto converts = pick_op(
        allowed_, [&](const OpInfo& info) { return derives(info, kind) && !takes(info, kind); });
    if (converts) code = converts;
  }
  if (!code) return std::nullopt;
  const std::uint32_t variable = new_variable(kind);
  const bool placed = place(source, *code, variable, depth + 1);
  if (in_place) at = source;
  return placed ? std::optional(variable) : std::nullopt;
}

std::optional<std::uint32_t> Builder::provide_guard(Cursor& at, KindId kind, int depth) {
  const auto code = pick_op(allowed_, [&](const OpInfo& info) {
    return info.has_result() && info.operands[0].kind == kind;
  });
  if (!code) return std::nullopt;
  const std::uint32_t guard = new_variable(kind);
  return place(at, *code, guard, depth + 1) ? std::optional(guard) : std::nullopt;
}

// What the cell holds, just now or at the start; or something made from that, such as an alias.
std::optional<std::uint32_t> Builder::provide_compared(Cursor& at, KindId kind,
                                                       std::uint32_t cell) {
  const auto load = pick_op(allowed_, [&](const OpInfo& info) {
    return converts(info, program_.variables[cell].kind) && info.operands[0].kind == kind &&
           info.needs.empty();
  });
  if (!load) return std::nullopt;
  Cursor in_setup = setup_cursor();
  Cursor& source = at.block == kSetup || random_.percent(40) ? at : in_setup;
  const auto add = [&](OpCode code, std::uint32_t from) {
    const std::uint32_t handle = new_variable(kind);
    Block& block = program_.blocks[source.block];
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(source.position++),
                 {.code = code, .arguments = {handle, from}});
    return handle;
  };
  const std::uint32_t loaded = add(*load, cell);
  const auto variant = pick_op(allowed_, [&](const OpInfo& info) {
    return derives(info, kind) && info.operands.size() == 2 && takes(info, kind) &&
           !info.needs.empty();
  });
  return variant && random_.percent(20) ? add(*variant, loaded) : loaded;
}

std::optional<std::uint32_t> Builder::pick_input(Cursor& at, KindId kind, int depth) {
  const Variables handles = full_handles(at, kind);
  const std::uint32_t another_percent = at.block == kSetup ? new_object_percent_ / 2 : 12;
  if (handles.empty() || random_.percent(another_percent)) {
    if (const auto provided = provide(at, kind, depth)) return provided;
  }
  if (handles.empty()) return std::nullopt;
  // What an operation has just given is the most telling thing to use next.
  return random_.percent(35) ? handles.back() : random_.pick(handles);
}

// Keyed operations meet only on one owner, and matter most where its entry is already there. So
// they mostly get the owner of the entry that the set-up writes, as a cell mostly starts out full.
std::optional<std::uint32_t> Builder::pick_owner(Cursor& at, KindId kind, int depth) {
  const Block& setup = program_.blocks[kSetup];
  const auto writes = [&](const OpInfo& info) {
    return writes_an_entry(info) && info.operands[0].kind == kind;
  };
  const auto entry = [&] {
    return std::ranges::find_if(setup, [&](const Op& op) { return writes(op.info()); });
  };
  // A script that named its holder would close a cycle.
  if (!program_.is_thread(at.block) || random_.percent(15)) return pick_input(at, kind, depth);
  if (const auto code = pick_op(pick_op(favoured_, writes) ? favoured_ : allowed_, writes);
      code && entry() == setup.end()) {
    Cursor in_setup = setup_cursor();
    place(in_setup, *code, std::nullopt, depth + 1);
  }
  if (entry() == setup.end()) return pick_input(at, kind, depth);

  const std::uint32_t owner = entry()->arguments[0];
  const auto after_entry = entry() - setup.begin() + 1;
  const std::vector<std::uint32_t> origins = origins_of(program_);
  for (const std::uint32_t handle : full_handles(at, kind)) {
    if (origins[handle] == origins[owner]) return handle;
  }
  const auto copy = pick_op(allowed_, [&](const OpInfo& info) {
    return derives(info, kind) && info.operands.size() == 2 && takes(info, kind) &&
           info.needs.empty();
  });
  if (!copy) return pick_input(at, kind, depth);
  const std::uint32_t handle = new_variable(kind);
  program_.blocks[kSetup].insert(setup.begin() + after_entry,
                                 {.code = *copy, .arguments = {handle, owner}});
  return handle;
}

std::uint32_t Builder::pick_cell(Cursor& at, KindId kind, int depth) {
  Variables cells;
  for (std::uint32_t variable = 0; variable < program_.variables.size(); ++variable) {
    if (program_.variables[variable].kind == kind) cells.push_back(variable);
  }
  if (!cells.empty() && !random_.percent(new_cell_percent_)) return random_.pick(cells);

  const std::uint32_t cell = new_variable(kind);
  const auto fills = pick_op(allowed_, [&](const OpInfo& info) {
    return takes(info, kind) && takes_a_handle(info) && !info.has_result() &&
           !has_role(info, Role::Consumed);
  });
  if (fills && at.block != kSetup && random_.percent(80) && !random_.percent(own_object_percent_)) {
    Cursor in_setup = setup_cursor();
    place(in_setup, *fills, cell, depth + 1);
  }
  return cell;
}

std::uint32_t Builder::pick_result(const Cursor& at, KindId kind) {
  if (random_.percent(15)) {
    const Variables handles = full_handles(at, kind);
    if (!handles.empty()) return random_.pick(handles);
  }
  return new_variable(kind);
}

// Counts change representation, and tables grow, just past powers of two.
std::uint32_t Builder::pick_number(const Operand& operand) {
  if (operand.role == Role::Word) return random_.between(0, operand.maximum);
  if (operand.role == Role::Number) {
    const std::uint32_t spread = random_.percent(55) ? 0 : random_.percent(70) ? 3 : 40;
    return random_.between(0, std::min(spread, operand.maximum));
  }
  const std::uint32_t roll = random_.below(100);
  const std::uint32_t bits = roll < 55             ? random_.between(1, 3)
                             : roll < 80           ? random_.between(4, 7)
                             : roll < 93           ? 8
                             : roll < 98           ? random_.between(9, 12)
                             : random_.percent(25) ? 15
                                                   : 16;
  const std::uint32_t near = (1U << bits) + random_.below(8);
  return std::clamp(near > 4 ? near - 4 : near, 1U, operand.maximum);
}

// Values that come twice are told apart afterwards.
std::uint32_t Builder::pick_argument_of_call(const Operand& operand) {
  constexpr std::uint32_t kLargestShort = 99;
  if (operand.role == Role::Times) return 1;
  if (operand.role == Role::Fresh) return random_.between(1, kLargestShort);
  if (operand.role == Role::List) {
    std::vector<std::uint32_t> values(random_.percent(8) ? 0 : random_.between(1, kLongestList));
    for (std::uint32_t& value : values) value = random_.between(1, kLargestShort);
    return pack_list(values);
  }
  const Block& block = random_.pick(program_.blocks);
  if (!block.empty() && random_.percent(85)) {
    const Op& other = random_.pick(block);
    const auto& operands = other.info().operands;
    const auto key = std::ranges::find(operands, Role::Number, &Operand::role);
    if (key != operands.end())
      return other.arguments[key - operands.begin()] % (operand.maximum + 1);
  }
  return pick_number(operand);
}

std::uint32_t Builder::pick_key(const Operand& operand) {
  if (largest_key_) return random_.between(0, std::min(*largest_key_, operand.maximum));
  const auto used = random_.percent(60) ? first_key(program_) : std::nullopt;
  return used ? std::min(*used, operand.maximum) : pick_number(operand);
}

bool Builder::place(Cursor& at, OpCode code, std::optional<std::uint32_t> fixed, int depth) {
  Op op{.code = code};
  const auto& operands = op.info().operands;
  std::optional<std::size_t> open_result;
  std::optional<std::uint32_t> first_handle;
  const auto same_origin = [&](std::uint32_t a, std::uint32_t b) {
    const std::vector<std::uint32_t> origins = origins_of(program_);
    return origins[a] == origins[b];
  };
  for (std::size_t i = 0; i < operands.size(); ++i) {
    const Operand& operand = operands[i];
    if (operand.role == Role::Script) continue;
    if (!operand.is_variable() && is_call(op)) {
      op.arguments[i] = pick_argument_of_call(operand);
    } else if (!operand.is_variable()) {
      const bool is_key = operand.role == Role::Number && is_keyed(op.info());
      op.arguments[i] = is_key ? pick_key(operand) : pick_number(operand);
    } else if (fixed && program_.variables[*fixed].kind == operand.kind) {
      op.arguments[i] = *std::exchange(fixed, std::nullopt);
    } else if (operand.role == Role::Result) {
      open_result = i;
    } else if (kind_info(operand.kind).shared) {
      op.arguments[i] = pick_cell(at, operand.kind, depth);
      if (random_.percent(70)) first_handle = first_content(program_, op.arguments[i]);
    } else if (operand.may_be_empty && random_.percent(12)) {
      op.arguments[i] = new_variable(operand.kind);
    } else if (operand.is_compared) {
      const auto input = random_.percent(75)
                             ? provide_compared(at, operand.kind, op.arguments[i - 1])
                             : pick_input(at, operand.kind, depth);
      if (!input) return false;
      op.arguments[i] = *input;
    } else {
      const bool is_owner = !first_handle && is_keyed(op.info());
      auto input =
          is_owner ? pick_owner(at, operand.kind, depth) : pick_input(at, operand.kind, depth);
      // Two handles in one operation, such as an owner and its value, should mostly differ; and so
      // should a cell's new value and its old one.
      const bool is_taken = i > 0 && operands[i - 1].is_compared && input == op.arguments[i - 1];
      if (is_taken ||
          (input && first_handle && same_origin(*input, *first_handle) && random_.percent(90))) {
        const auto usual = std::exchange(new_object_percent_, 95);
        if (const auto other = provide(at, operand.kind, depth)) input = other;
        new_object_percent_ = usual;
      }
      if (!input) return false;
      op.arguments[i] = *input;
      if (!first_handle) first_handle = input;
    }
  }
  if (open_result) op.arguments[0] = pick_result(at, operands[0].kind);
  Block& block = program_.blocks[at.block];
  block.insert(block.begin() + static_cast<std::ptrdiff_t>(at.position++), op);
  return true;
}

bool Builder::add_random_op(BlockId block, std::size_t position) {
  const auto code = pick_op(favoured_, [](const OpInfo&) { return true; });
  Cursor at{block, position};
  return code && place(at, *code, std::nullopt, 0);
}

Op* Builder::append(BlockId block, OpCode code) {
  Cursor at{block, program_.blocks[block].size()};
  return place(at, code, std::nullopt, 0) ? &program_.blocks[block].back() : nullptr;
}

std::optional<OpCode> Builder::pick_plain_make() {
  return pick_op(allowed_, [](const OpInfo& info) {
    return info.creates_object && info.needs.empty() && info.has_result();
  });
}

void Builder::add_succession(BlockId thread) {
  const auto make = pick_plain_make();
  if (!make) return;
  const KindId strong = op_info(*make).operands[0].kind;
  const auto fill = pick_op(allowed_, [&](const OpInfo& info) {
    return converts(info, strong) && kind_info(info.operands[0].kind).shared;
  });
  if (!fill || !allowed_[op_that_ends(strong)]) return;
  const std::uint32_t cell = new_variable(op_info(*fill).operands[0].kind);
  const std::uint32_t first = new_variable(strong);
  const std::uint32_t second = new_variable(strong);
  Block& setup = program_.blocks[kSetup];
  setup.push_back({.code = *make, .arguments = {first}});
  setup.push_back({.code = *make, .arguments = {second}});
  setup.push_back({.code = *fill, .arguments = {cell, first}});
  program_.blocks[thread].push_back({.code = *fill, .arguments = {cell, second}});
  program_.blocks[thread].push_back({.code = op_that_ends(strong), .arguments = {first}});
}

void Builder::add_relay(BlockId thread, std::uint32_t hops) {
  const auto make = pick_plain_make();
  if (!make) return;
  const KindId strong = op_info(*make).operands[0].kind;
  const auto away = pick_op(allowed_, [&](const OpInfo& info) { return converts(info, strong); });
  if (!away) return;
  const KindId other = op_info(*away).operands[0].kind;
  const bool in_cell = kind_info(other).shared;
  const auto back = pick_op(allowed_, [&](const OpInfo& info) {
    return converts(info, other) && info.operands[0].kind == strong;
  });
  const auto end_other =
      in_cell ? pick_op(allowed_, [&](const OpInfo& info) { return empties_a_cell(info, other); })
              : op_that_ends(other);
  Cursor in_setup = setup_cursor();
  std::optional<std::uint32_t> held = provide(in_setup, strong, 0);
  if (!back || !end_other || !held) return;

  const std::uint32_t cell = new_variable(other);
  // What the set-up does gives the object a past, such as a side table.
  const std::uint32_t hops_in_setup = random_.percent(50) ? 2 : random_.below(2);
  for (std::uint32_t hop = 0; hop < hops_in_setup + hops; ++hop) {
    Block& block = program_.blocks[hop < hops_in_setup ? kSetup : thread];
    const bool leaves = hop % 2 == 0;
    const std::uint32_t next = !leaves   ? new_variable(strong)
                               : in_cell ? cell
                                         : new_variable(other);
    block.push_back({.code = leaves ? *away : *back, .arguments = {next, *held}});
    const OpCode end = leaves ? op_that_ends(strong) : *end_other;
    if (allowed_[end] && !has_role(block.back().info(), Role::Consumed)) {
      block.push_back({.code = end, .arguments = {*held}});
    }
    held = next;
  }
}

void Builder::drop_leftovers(BlockId block, std::uint32_t percent) {
  const std::vector<BlockId> owners = owners_of_variables(program_);
  Variables handles = full_handles({block, program_.blocks[block].size()}, std::nullopt);
  if (random_.percent(50)) std::ranges::reverse(handles);
  for (const std::uint32_t handle : handles) {
    const OpCode drop = op_that_ends(program_.variables[handle].kind);
    if (owners[handle] == block && allowed_[drop] && op_info(drop).weight != 0 &&
        random_.percent(percent)) {
      program_.blocks[block].push_back({.code = drop, .arguments = {handle}});
    }
  }
}

// An object that only a weak cell names would otherwise be dead before any thread could look.
void Builder::hand_over_leftovers(std::uint32_t percent) {
  const std::vector<BlockId> owners = owners_of_variables(program_);
  const std::vector<std::uint32_t> origins = origins_of(program_);
  const Variables handles = full_handles({kSetup, program_.blocks[kSetup].size()}, std::nullopt);
  const auto keeps_alive = [&](std::uint32_t handle) {
    return kind_info(program_.variables[handle].kind).keeps_alive;
  };
  for (const std::uint32_t handle : handles) {
    const OpCode drop = op_that_ends(program_.variables[handle].kind);
    if (owners[handle] != kSetup || !allowed_[drop] || op_info(drop).weight == 0) continue;
    const bool last =
        keeps_alive(handle) && std::ranges::none_of(handles, [&](std::uint32_t other) {
          return owners[other] != kSetup && keeps_alive(other) && origins[other] == origins[handle];
        });
    if (!random_.percent(last ? percent : percent / 4)) continue;
    Block& thread = program_.blocks[random_.between(1, program_.threads)];
    const std::size_t position = random_.percent(60) ? thread.size() : random_.below(thread.size());
    thread.insert(thread.begin() + static_cast<std::ptrdiff_t>(position),
                  {.code = drop, .arguments = {handle}});
  }
}

void Builder::attach_script(std::uint32_t script) {
  std::vector<std::uint32_t*> open;
  for (Op& op : program_.blocks[kSetup]) {
    std::uint32_t* argument = script_argument(op);
    if (argument != nullptr && *argument == 0) open.push_back(argument);
  }
  if (!open.empty()) *random_.pick(open) = script;
}

void Builder::change_operand(BlockId block, std::size_t position) {
  Op op = program_.blocks[block][position];
  const auto& operands = op.info().operands;
  if (operands.empty()) return;
  const std::size_t i = random_.below(operands.size());
  const Operand& operand = operands[i];
  Cursor at{block, position};
  if (operand.role == Role::Script) return;
  if (operand.role == Role::Count && random_.percent(50)) {
    op.arguments[i] = std::clamp(op.arguments[i] + random_.below(5), 3U, operand.maximum + 2) - 2;
  } else if (operand.role == Role::Times) {
    op.arguments[i] = std::clamp(op.arguments[i] + random_.below(5), 3U, kMaxTimes + 2) - 2;
  } else if (!operand.is_variable()) {
    op.arguments[i] = is_call(op) ? pick_argument_of_call(operand) : pick_number(operand);
  } else if (kind_info(operand.kind).shared) {
    op.arguments[i] = pick_cell(at, operand.kind, 0);
  } else if (const auto handle = pick_input(at, operand.kind, 0)) {
    op.arguments[i] = *handle;
  }
  program_.blocks[block][at.position] = op;
}

}  // namespace refrace
