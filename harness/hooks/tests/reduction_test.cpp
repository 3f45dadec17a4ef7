// The complete search, against one with no reduction.
#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "hooks/hook.hpp"
#include "random_programs.hpp"
#include "sched/exhaustive.hpp"
#include "searches.hpp"

namespace refrace::test {
namespace {

using Threads = std::vector<std::vector<Statement>>;
using Does = Statement::Kind;

struct SmallProgram {
  Threads threads;
  Perform perform = with_built_ins;
};

// Every schedule that switches only before an atomic, a lock or a call, with any stale loads and
// one spurious failure. A thread that spins must give way, or there would be no end to them.
class Unreduced final : public Strategy {
 public:
  explicit Unreduced(ChoicePath& path) : search_(kUnbounded, path) {}

  Choice choose_thread(const Offer& offer) override {
    if (offer.reason == Offer::Reason::Stop) return search_.choose_thread(offer);
    const std::uint64_t acts = this_thread.synchronisations;
    const bool is_before_act = std::exchange(acts_[offer.at.thread], acts) != acts;
    if (offer.reason == Offer::Reason::Yield) return {offer.by_default};
    return is_before_act ? search_.choose_thread(offer) : Choice{offer.at.thread};
  }
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override {
    if (kind == Decision::Kind::Fail && has_failed_) return 0;
    const std::uint32_t value = search_.choose_value(at, kind, options);
    has_failed_ |= kind == Decision::Kind::Fail && value != 0;
    return value;
  }
  bool advance() { return search_.advance(); }

 private:
  Exhaustive search_;
  std::array<std::uint64_t, 4> acts_{};
  bool has_failed_ = false;
};

// A bit for each pair of calls of which the first ended before the second began.
using CallOrder = std::uint64_t;

struct Behaviours {
  bool has_race = false;
  // With each the orders of the calls in which it came about with no stale load.
  std::map<Values, std::set<CallOrder>> outcomes;
  std::uint64_t executions = 0;
};

class Observer {
 public:
  explicit Observer(const SmallProgram& program)
      : program_(program), seen_(program.threads.size()) {
    for (std::size_t thread = 0, first_call = 0; thread < seen_.size(); ++thread) {
      bodies_.emplace_back([this, thread, first_call] { run_thread(thread, first_call); });
      first_call += std::ranges::count(program.threads[thread], true, &Statement::ends_call);
    }
  }

  Behaviours unreduced() {
    static auto* const path = new ChoicePath;
    Machine machine(bodies_, [this](const Race&) { found_.has_race = true; });
    for (bool more = true; more;) {
      Unreduced strategy(*path);
      execute(machine, strategy);
      more = strategy.advance();
    }
    return std::exchange(found_, {});
  }

  template <class Search = Reduction>
  Behaviours reduced() {
    Machine machine(bodies_, [this](const Race&) { found_.has_race = true; });
    Search strategy(reduction_state(), {});
    run_reduced(strategy, [&] { execute(machine, strategy); });
    return std::exchange(found_, {});
  }

 private:
  static constexpr std::size_t kMostCalls = 8;

  void run_thread(std::size_t thread, std::size_t call) {
    Scheduler& scheduler = *current_scheduler();
    const bool has_calls = program_.threads[thread].back().ends_call;
    bool is_in_call = false;
    int last = 0;
    for (const Statement& statement : program_.threads[thread]) {
      if (has_calls && !std::exchange(is_in_call, true)) {
        before_synchronising();
        order_ |= ended_ << call * kMostCalls;
        if (scheduler.watcher() != nullptr) scheduler.watcher()->call_begins();
      }
      const bool is_skipped = statement.only_after_zero && last != 0;
      if (const int value = is_skipped ? -1 : run_statement(statement, memory_, program_.perform);
          value >= 0) {
        seen_[thread].push_back(value);
        // A plain read may race, and then must steer nothing.
        if (statement.kind != Does::ReadPlainly) last = value;
      }
      if (!statement.ends_call) continue;
      is_in_call = false;
      ended_ |= CallOrder{1} << call++;
      if (scheduler.watcher() != nullptr) scheduler.watcher()->call_ends(true);
    }
  }

  void execute(Machine& machine, Strategy& strategy) {
    memory_ = {};
    order_ = ended_ = 0;
    machine.run(strategy);
    Values values;
    for (Values& own : seen_) {
      values.insert(values.end(), own.begin(), own.end());
      values.push_back(-1);
      own.clear();
    }
    values.insert(values.end(), memory_.atomics.begin(), memory_.atomics.end());
    std::set<CallOrder>& orders = found_.outcomes[values];
    if (!machine.saw_stale_value()) orders.insert(order_);
    ++found_.executions;
  }

  const SmallProgram& program_;
  std::vector<Body> bodies_;
  SharedMemory memory_;
  std::vector<Values> seen_;
  CallOrder ended_ = 0;
  CallOrder order_ = 0;
  Behaviours found_;
};

// After a race the values mean nothing. A stricter order of the calls stands for a looser one.
bool agree(const Behaviours& reduced, const Behaviours& unreduced) {
  if (reduced.has_race || unreduced.has_race) return reduced.has_race == unreduced.has_race;
  return std::ranges::equal(
      reduced.outcomes, unreduced.outcomes, [](const auto& ours, const auto& all) {
        return ours.first == all.first && std::ranges::all_of(all.second, [&](CallOrder order) {
                 return std::ranges::any_of(ours.second,
                                            [&](CallOrder own) { return (order & ~own) == 0; });
               });
      });
}

class ProgramMaker {
 public:
  explicit ProgramMaker(std::uint64_t seed) : random_(seed) {}

  // Two threads with up to 8 steps in all, or three with up to 6.
  SmallProgram make() && {
    const bool has_three = random_.percent(30);
    program_.threads.resize(has_three ? 3 : 2);
    const bool has_calls = random_.percent(25);
    if (random_.percent(15)) program_.perform = with_volatile;
    int steps = (has_three ? 6 : 8) - (has_calls ? 2 : 0);
    const bool waits = !has_three && random_.percent(20);
    steps -= waits ? 4 : 0;
    for (std::size_t turn = 0; steps > 0 || turn < program_.threads.size(); ++turn) {
      const std::size_t thread =
          turn < program_.threads.size() ? turn : random_.below(program_.threads.size());
      steps -= add_statement(program_.threads[thread], !has_three && !waits);
    }
    if (waits) add_wait();
    for (auto& statements : program_.threads) {
      if (!has_calls) break;
      statements[random_.below(statements.size())].ends_call |= !has_three;
      statements.back().ends_call = true;
    }
    return std::move(program_);
  }

 private:
  Order order_for(Use use) {
    std::vector<Order> orders = weaker_orders(use, SeqCst);
    orders.push_back(SeqCst);
    return random_.pick(orders);
  }

  Instruction access() {
    const int at = static_cast<int>(random_.below(2));
    if (random_.percent(40)) return load(at, order_for(Use::Load));
    if (random_.percent(65)) return store(at, ++written_, order_for(Use::Store));
    if (random_.percent(50)) return swap(at, ++written_, order_for(Use::Update));
    const int expected = static_cast<int>(random_.between(0, written_));
    return cas(at, expected, ++written_, order_for(Use::Update));
  }

  // Returns about how many steps it takes.
  int add_statement(std::vector<Statement>& to, bool may_spin) {
    const std::uint32_t roll = random_.below(100);
    Statement statement{Does::Atomic, access(), random_.percent(15)};
    int steps = 1;
    if (roll < 10) {
      statement.instruction = fence(order_for(Use::Fence));
    } else if (roll < 18) {
      statement.kind = random_.percent(40)   ? Does::TryOnce
                       : random_.percent(60) ? Does::Increment
                                             : Does::CountTries;
      steps = statement.kind == Does::TryOnce ? 2 : 3;
    } else if (roll < 32) {
      statement.kind = may_spin && random_.percent(40) ? Does::UnderSpinLock
                       : random_.percent(70)           ? Does::UnderMutex
                                                       : Does::UnderTriedMutex;
      steps = 3;
    } else if (roll < 44) {
      statement.kind = random_.percent(50) ? Does::WritePlainly : Does::ReadPlainly;
      steps = 0;
    }
    to.push_back(statement);
    return steps;
  }

  void add_wait() {
    constexpr Does kWaits[] = {Does::Await, Does::AwaitWithBackOff, Does::AwaitUnderMutex};
    const Does wait = random_.pick(kWaits);
    const auto insert = [&](std::vector<Statement>& into, const Statement& statement) {
      into.insert(into.begin() + random_.below(into.size() + 1), statement);
    };
    const std::size_t waiter = random_.below(2);
    insert(program_.threads[waiter], {wait, load(X, order_for(Use::Load))});
    insert(program_.threads[1 - waiter],
           {wait == Does::AwaitUnderMutex ? Does::SignalUnderMutex : Does::Signal,
            store(X, 1, order_for(Use::Store))});
  }

  Random random_;
  SmallProgram program_;
  int written_ = 0;
};

constexpr int kRandomPrograms = 2000;

TEST(Reduced, RandomProgramsHaveTheBehavioursOfAnUnreducedSearch) {
  std::uint64_t reduced_executions = 0;
  std::uint64_t all_executions = 0;
  int with_races = 0;
  for (int seed = 0; seed < kRandomPrograms; ++seed) {
    const SmallProgram program = ProgramMaker(seed).make();
    Observer observer(program);
    const Behaviours all = observer.unreduced();
    const Behaviours reduced = observer.reduced();
    ASSERT_TRUE(agree(reduced, all)) << seed;
    reduced_executions += reduced.executions;
    all_executions += all.executions;
    with_races += all.has_race ? 1 : 0;
  }
  EXPECT_GT(with_races, kRandomPrograms / 20);
  EXPECT_LT(with_races, kRandomPrograms / 2);
  EXPECT_LT(10 * reduced_executions, all_executions);
  RecordProperty("reduced", std::to_string(reduced_executions));
  RecordProperty("unreduced", std::to_string(all_executions));
}

template <class Wrong>
bool is_caught() {
  for (int seed = 0; seed < kRandomPrograms; ++seed) {
    const SmallProgram program = ProgramMaker(seed).make();
    Observer observer(program);
    // That search is the dear one, and the test above compares it with this.
    if (!agree(observer.reduced<Wrong>(), observer.reduced())) {
      return !agree(observer.reduced<Wrong>(), observer.unreduced());
    }
  }
  return false;
}

struct StoresCommute : Reduction {
  using Reduction::Reduction;
  void observed(const Access& access) override {
    Access as_load = access;
    as_load.act = Act::Load;
    Reduction::observed(access.act == Act::Store ? as_load : access);
  }
};
struct FailedExchangesTouchNothing : Reduction {
  using Reduction::Reduction;
  void observed(const Access& access) override {
    if (access.act != Act::FailedCas) Reduction::observed(access);
  }
};
struct CallsCommute : Reduction {
  using Reduction::Reduction;
  void call_begins() override {}
};

TEST(Reduced, AWrongRuleOfIndependenceIsCaught) {
  EXPECT_TRUE(is_caught<StoresCommute>());
  EXPECT_TRUE(is_caught<FailedExchangesTouchNothing>());
  EXPECT_TRUE(is_caught<CallsCommute>());
}

std::uint64_t executions_of(Does kind, std::size_t sections) {
  const SmallProgram program{Threads(2, std::vector<Statement>(sections, {kind, fence(Acquire)}))};
  return Observer(program).reduced().executions;
}

TEST(Reduced, ASpuriousFailureThatIsOnlyRetriedCostsNothing) {
  const auto alone = [](Does kind) {
    const SmallProgram program{{{{kind, load(X)}}, {{kind, load(Y)}}}};
    return Observer(program).reduced().executions;
  };
  EXPECT_EQ(alone(Does::Increment), 1);
  EXPECT_EQ(alone(Does::CountTries), 3);
}

// Four sections on each of two threads have 70 orders.
TEST(Reduced, ALockCostsAFewExecutionsForEachOrderOfItsSections) {
  EXPECT_LT(executions_of(Does::UnderMutex, 4), 3 * 70);
  EXPECT_LT(executions_of(Does::UnderSpinLock, 4), 4 * 70);
}

}  // namespace
}  // namespace refrace::test
