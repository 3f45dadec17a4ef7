#include "generate/call_programs.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

#include "generate/op_shape.hpp"
#include "generate/swarm.hpp"
#include "program/calls.hpp"

namespace refrace {
namespace {

// Just past 1,024, the largest size that is common for a block or a table.
constexpr std::uint32_t kLongestFill = 1100;
// A fill of this size costs about as much as the rest of a program.
constexpr std::uint32_t kCheapSize = 12;

const Declaration& declared(OpCode code) { return *op_info(code).declaration; }

bool can_repeat(OpCode code) {
  Op op{.code = code};
  return times_argument(op) != nullptr;
}

// It may well add something.
bool fills(OpCode code) {
  const Declaration& op = declared(code);
  return op.habits.changes && (op.takes_fresh_values() || op.takes(Takes::Key));
}

// It may well remove something.
bool empties(OpCode code) {
  return declared(code).habits.changes && !declared(code).takes_fresh_values();
}

// How many keys it has; 0 if it takes none.
std::uint32_t keys_of(OpCode code) {
  for (const DeclaredParameter& parameter : declared(code).parameters) {
    if (parameter.takes == Takes::Key) return parameter.keys;
  }
  return 0;
}

std::vector<OpCode> codes_in(const OpSet& ops) {
  std::vector<OpCode> codes;
  for_each_code(ops, [&](OpCode code) { codes.push_back(code); });
  return codes;
}

class CallBuilder {
 public:
  CallBuilder(Random& random, const OpSet& allowed)
      : random_(random),
        all_(codes_in(allowed & declared_ops())),
        pointer_ops_(allowed & ~declared_ops()),
        builder_(program_, random, allowed, pointer_ops_) {
    pick_favourites();
    hot_keys_ = {0};
  }

  void add_setup() {
    const std::uint32_t roll = random_.below(100);
    const std::optional<OpCode> filler = pick_filler();
    if (roll >= 64 && filler) {
      const std::uint32_t size = pick_size(*filler);
      const std::optional<OpCode> taker = pick_where(all_, empties);
      if (const Shrinking* point = taker ? pick_shrinking(*taker) : nullptr) {
        fill(point->filler, point->filled);
        add(kSetup, *taker, 0, std::max(point->taken, 2U) - random_.below(2));
      } else if (roll < 84 || !taker) {
        fill(*filler, size);
      } else if (roll < 93) {
        rotate(*filler, *taker, size);
      } else {
        fill(*filler, size);
        const std::uint32_t left = random_.percent(70) ? random_.below(3) : random_.below(size);
        add(kSetup, *taker, 0, size - std::min(left, size - 1));
      }
    }
    pick_hot_keys();
    if (roll < 22 || (roll >= 64 && filler && random_.percent(75))) return;
    for (std::uint32_t left = random_.between(1, 4); left > 0; --left) {
      add(kSetup, filler && random_.percent(70) ? *filler : random_.pick(favourites_));
    }
  }

  void add_threads(std::uint32_t threads) {
    share_out_roles(threads);
    // One call is held up while another thread changes much, and perhaps changes it back.
    const bool is_duel = random_.percent(35);
    const std::uint32_t most_calls = random_.between(2, threads > 2 ? 3 : 4);
    for (std::uint32_t made = 0; made < threads; ++made) {
      const std::uint32_t calls = !is_duel    ? random_.between(1, most_calls)
                                  : made == 1 ? random_.between(2, 6)
                                              : 1;
      add_calls(add_thread(program_), calls, random_.percent(25));
    }
  }

  void add_lone_thread(std::uint32_t calls) {
    pick_hot_keys();
    while (random_.percent(70)) hot_keys_.push_back(random_.below(16));
    share_out_roles(1);
    add_calls(add_thread(program_), calls, false);
  }

  void fill(OpCode filler, std::uint32_t size) {
    add(kSetup, filler, 0, size);
    filled_ = size;
  }

  void add_drain() {
    const auto shows_much = [](OpCode code) {
      return declared(code).habits.answers && !declared(code).takes_fresh_values();
    };
    const auto shows_anything = [](OpCode code) {
      return declared(code).habits.answers && !declared(code).takes(Takes::Strong);
    };
    const std::uint32_t values = count_values_given();
    const std::size_t first = program_.blocks[kSetup].size();
    std::optional<OpCode> last;
    for (std::uint32_t passes = random_.between(1, 2); passes > 0; --passes) {
      std::optional<OpCode> code = pick_where(all_, shows_much);
      if (!code || random_.percent(5)) code = pick_where(all_, shows_anything);
      if (!code || std::exchange(last, code) == code) continue;
      if (keys_of(*code) == 0) {
        add(kSetup, *code, 0, empties(*code) ? values + 1 : 1);
        // One that takes a value out, of all that there are, shows the most.
        if (!empties(*code) &&
            pick_where(all_, [&](OpCode other) { return shows_much(other) && empties(other); })) {
          passes = std::max(passes, 2U);
        }
        continue;
      }
      for (const std::uint32_t key : hot_keys_) add(kSetup, *code, key, 1);
      if (filled_ > 1) add(kSetup, *code, 0, std::min(filled_, keys_of(*code)));
    }
    for (Op& op : std::span(program_.blocks[kSetup]).subspan(first)) op.in_drain = true;
  }

  // Before the drain, whose lines must come last.
  void give_up_handles() {
    if (pointer_ops_.none()) return;
    if (program_.threads != 0 && random_.percent(50)) builder_.hand_over_leftovers(60);
    builder_.drop_leftovers(kSetup, 90);
    for (BlockId thread = 1; thread <= program_.threads; ++thread) {
      builder_.drop_leftovers(thread, 70);
    }
  }

  Program finish() && {
    tidy(program_);
    return std::move(program_);
  }

 private:
  template <class Filter>
  std::optional<OpCode> pick_where(const std::vector<OpCode>& codes, Filter filter) {
    std::optional<OpCode> picked;
    std::uint32_t seen = 0;
    for (const OpCode code : codes) {
      if (filter(code) && random_.below(++seen) == 0) picked = code;
    }
    return picked;
  }

  // A swarm, in which an operation stands several times to weigh more.
  void pick_favourites() {
    const bool takes_all = all_.size() <= 2 || random_.percent(25);
    const std::uint32_t percent = std::clamp<std::uint32_t>(300 / all_.size(), 15, 70);
    for (const OpCode code : all_) {
      if (!takes_all && !random_.percent(percent)) continue;
      const Habits& habits = declared(code).habits;
      const std::uint32_t weight = habits.changes ? random_.between(2, 4) : habits.answers ? 2 : 1;
      favourites_.insert(favourites_.end(), weight, code);
    }
    const auto changes = [](OpCode code) { return declared(code).habits.changes; };
    if (std::ranges::none_of(favourites_, changes)) {
      favourites_.insert(favourites_.end(), 2, pick_where(all_, changes).value_or(all_[0]));
    }
  }

  std::optional<OpCode> pick_filler() {
    const bool needs_values = random_.percent(90) && std::ranges::any_of(all_, [](OpCode code) {
                                return fills(code) && declared(code).takes_fresh_values();
                              });
    const auto suits = [&](OpCode code) {
      return needs_values ? fills(code) && declared(code).takes_fresh_values() : fills(code);
    };
    const std::optional<OpCode> filler = pick_where(all_, suits);
    return filler ? filler : pick_where(all_, empties);
  }

  // Mostly just below a size at which it has been seen to change shape, or else a power of two. A
  // large one costs as much as many small ones, and so is rarer.
  std::uint32_t pick_size(OpCode filler) {
    const std::vector<std::uint32_t>& points = declared(filler).habits.turning_points;
    for (;;) {
      const bool is_known = !points.empty() && random_.percent(75);
      const std::uint32_t point =
          is_known ? random_.pick(points) * (random_.percent(85) ? 1 : 2) : 2U << random_.below(10);
      if (random_.below(point) >= (is_known ? 4 : 1) * kCheapSize) continue;
      const std::uint32_t below = random_.percent(75) ? random_.between(1, 2) : random_.below(5);
      const std::uint32_t size = std::min(std::max(point + 1, below + 1) - below, kLongestFill);
      return keys_of(filler) != 0 ? std::min(size, keys_of(filler)) : size;
    }
  }

  const Shrinking* pick_shrinking(OpCode taker) {
    const std::vector<Shrinking>& points = declared(taker).habits.shrinkings;
    if (points.empty() || random_.percent(60)) return nullptr;
    const Shrinking& point = random_.pick(points);
    return random_.below(point.filled) < 2 * kCheapSize ? &point : nullptr;
  }

  // Moves a ring's positions on, or uses up a block, while the size stays small.
  void rotate(OpCode filler, OpCode taker, std::uint32_t laps) {
    if (!can_repeat(filler) || !can_repeat(taker)) return fill(filler, laps);
    for (std::uint32_t left = random_.below(3); left > 0 && laps > 2; --left, --laps) {
      add(kSetup, filler, laps);
    }
    if (add(kSetup, filler, 0, std::max(laps, 2U))) add(kSetup, taker, 0, kInTurn);
    filled_ = keys_of(filler) != 0 ? laps : 0;
    rotated_ = std::max(laps, 2U);
  }

  // Those next to the end of a fill are new or not, and those a power of two apart share a bucket.
  void pick_hot_keys() {
    std::uint32_t range = 1;
    for (const OpCode code : all_) range = std::max(range, keys_of(code));
    hot_keys_.clear();
    for (std::uint32_t left = random_.between(1, 3); left > 0; --left) {
      const std::uint32_t roll = random_.below(100);
      const std::uint32_t key =
          roll < 35 && !hot_keys_.empty()
              ? hot_keys_.back() + (1U << random_.below(std::bit_width(range)))
          : roll < 65 ? filled_ + random_.below(2)
          : roll < 90 ? random_.below(filled_ + 2)
                      : random_.below(range);
      if (std::ranges::count(hot_keys_, key % range) == 0) hot_keys_.push_back(key % range);
    }
  }

  void share_out_roles(std::uint32_t threads) {
    std::uint32_t next = random_.below(threads);
    for (const OpCode code : all_) {
      const std::uint32_t role = declared(code).habits.role;
      if (role == 0 || role_owners_.contains(role)) continue;
      role_owners_[role] = 1 + (random_.percent(90) ? next++ : random_.below(threads)) % threads;
    }
  }

  void add_calls(BlockId thread, std::uint32_t calls, bool all_alike) {
    const auto may_call = [&](OpCode code) {
      const std::uint32_t role = declared(code).habits.role;
      return role == 0 || role_owners_[role] == thread;
    };
    std::optional<OpCode> code;
    for (; calls > 0; --calls) {
      if (!code || !all_alike) code = pick_where(favourites_, may_call);
      if (!code) code = pick_where(all_, may_call);
      if (!code) return;
      add(thread, *code);
      if (pointer_ops_.none()) continue;
      if (random_.percent(35)) builder_.drop_leftovers(thread, 80);
      if (random_.percent(20)) append_ops(builder_, program_, thread, 1);
    }
  }

  // With no `key`, each is a hot one.
  bool add(BlockId block, OpCode code, std::optional<std::uint32_t> key = std::nullopt,
           std::uint32_t times = 1) {
    if (!can_repeat(code) && times > 1) {
      constexpr std::uint32_t kMostLines = 12;
      for (std::uint32_t lap = 0; lap < std::min(times, kMostLines); ++lap) {
        add(block, code, key.value_or(0) + lap);
      }
      return true;
    }
    Op* op = builder_.append(block, code);
    if (op == nullptr) return false;
    const auto& operands = op->info().operands;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      if (operands[i].role == Role::Times) op->arguments[i] = times;
      if (operands[i].role != Role::Number) continue;
      const std::uint32_t range = operands[i].maximum + 1;
      // A second key may be a value, which should differ from call to call.
      const bool is_first = i == 0 || operands[i - 1].role != Role::Number;
      op->arguments[i] = key && is_first                       ? *key % range
                         : random_.percent(is_first ? 92 : 50) ? random_.pick(hot_keys_) % range
                                                               : random_.below(range);
    }
    return true;
  }

  std::uint32_t count_values_given() const {
    std::uint32_t count = 0;
    for (const Block& block : program_.blocks) {
      for (const Op& op : block) {
        if (!is_call(op) || !fills(op.code)) continue;
        count += times_of(op) * std::max<std::size_t>(fresh_values_of(op).size(), 1);
      }
    }
    return std::min(count - std::min(count, rotated_), kLongestFill + 16);
  }

  Random& random_;
  std::vector<OpCode> all_;
  OpSet pointer_ops_;
  Program program_;
  Builder builder_;
  std::vector<OpCode> favourites_;
  std::vector<std::uint32_t> hot_keys_;
  std::map<std::uint32_t, BlockId> role_owners_;
  std::uint32_t filled_ = 0;
  std::uint32_t rotated_ = 0;
};

}  // namespace

Program generate_calls(Random& random, const OpSet& allowed, std::uint32_t threads) {
  if (threads == 0) {
    const std::uint32_t roll = random.below(100);
    threads = roll < 5 ? 1 : roll < 63 ? 2 : roll < 95 ? 3 : 4;
  }
  CallBuilder builder(random, allowed);
  builder.add_setup();
  if (threads == 1) {
    builder.add_lone_thread(random.between(1, 24));
  } else {
    builder.add_threads(threads);
  }
  builder.give_up_handles();
  if (random.percent(85)) builder.add_drain();
  return std::move(builder).finish();
}

std::vector<Program> opening_programs(Random& random, const OpSet& allowed) {
  constexpr std::uint32_t kSequentialPrograms = 40;
  std::vector<Program> programs;
  const auto finish = [&](CallBuilder& builder) {
    builder.give_up_handles();
    builder.add_drain();
    programs.push_back(std::move(builder).finish());
  };
  for (std::uint32_t calls = 1; calls <= kSequentialPrograms; ++calls) {
    CallBuilder builder(random, allowed);
    builder.add_lone_thread(calls);
    finish(builder);
  }
  for (const OpCode code : codes_in(allowed & declared_ops())) {
    if (!declared(code).habits.changes) continue;
    for (const std::uint32_t size : {kLongestFill, kLongestFill / 4, kLongestFill / 16}) {
      CallBuilder builder(random, allowed);
      builder.fill(code, keys_of(code) != 0 ? std::min(keys_of(code), size) : size);
      finish(builder);
    }
  }
  return programs;
}

}  // namespace refrace
