#include "declared/waits.hpp"

#include <algorithm>
#include <utility>

#include "declared/order_search.hpp"
#include "declared/subject.hpp"

namespace refrace {
namespace {

constexpr std::uint64_t kWaitBudget = 3000;
constexpr std::uint32_t kMostWakes = 1024;
constexpr std::uint32_t kMostWakesInDoubt = 8;

enum class Need : std::uint8_t { None, Wake, Unknown };

enum class Doing : std::uint8_t { Work, Wait, Nothing };

// Guarded by Execution::Lock.
struct Waits {
  Oracle* oracle = nullptr;
  std::array<Doing, kMaxThreads + 1> doing{};
  std::array<Request, kMaxThreads + 1> waiting_in{};
  std::array<Op, kMaxThreads + 1> wake_calls{};
  std::uint32_t busy_threads = 0;
  std::uint32_t returns = 0;
  std::uint32_t wakes = 0;
  bool forsaken = false;
  std::optional<SpareValues> spare;
  // Those that the oracle can be in after so many calls.
  std::vector<Oracle::Node> states;
  std::size_t settled_calls = 0;
};
constinit Waits waits;

// What the oracle is asked about, copied since other threads may run meanwhile.
struct Snapshot {
  explicit Snapshot(Execution& execution)
      : log(call_log()),
        unheld(execution.ledger().times_unheld()),
        ordering(execution.runner().saw_stale_value() ? Ordering::HappensBefore
                                                      : Ordering::RealTime) {}

  // Among those in which the calls that have ended can have left it.
  OrderSearch::Result find_state(const std::function<bool(Oracle::Node)>& is_wanted) const {
    auto result = OrderSearch::Result::None;
    bool has_order = false;
    // A failure mostly has no effect, but one that is no accident may.
    for (const Duty of_excused : {Duty::LeftOut, Duty::Optional}) {
      Puzzle puzzle(log, unheld, ordering, of_excused);
      for (std::size_t place = 0; place < log.size(); ++place) {
        if (log[place].request.operation->takes_const) puzzle.duties[place] = Duty::LeftOut;
      }
      result = OrderSearch(*waits.oracle, kWaitBudget).find(puzzle, [&](Oracle::Node state) {
        has_order = true;
        return is_wanted(state);
      });
      if (has_order || result != OrderSearch::Result::None) break;
    }
    return result;
  }

  Need need_of(std::span<const Request> waiters) const {
    bool has_order = false;
    const auto result = find_state([&](Oracle::Node state) {
      has_order = true;
      return std::ranges::none_of(
          waiters, [&](const Request& waiter) { return waits.oracle->is_ready(state, waiter); });
    });
    if (result == OrderSearch::Result::Found) return Need::Wake;
    // With no order at all, a waiter has had its effect and must return. Or else calls with stale
    // loads have each seen an order of their own.
    const bool is_sure =
        result == OrderSearch::Result::None && (has_order || ordering == Ordering::RealTime);
    return is_sure ? Need::None : Need::Unknown;
  }

  CallLog log;
  std::vector<Unheld> unheld;
  Ordering ordering;
};

// While one call follows another. There are none if they are too many, or if it has lost track.
void settle_states(Execution& execution) {
  constexpr std::size_t kMostStates = 64;
  const CallLog& log = call_log();
  std::vector<Oracle::Node>& states = waits.states;
  const auto unsettled = std::span(log).subspan(waits.settled_calls);
  waits.settled_calls = log.size();
  if (std::ranges::any_of(unsettled, [](const LoggedCall& call) {
        return call.phase == Phase::Threads ||
               call.request.operation->declaration().involves_pointers();
      })) {
    states.clear();
    const auto result = Snapshot(execution).find_state([&](Oracle::Node state) {
      states.push_back(state);
      return states.size() > kMostStates;
    });
    if (result != OrderSearch::Result::None) states.clear();
    return;
  }
  for (const LoggedCall& call : unsettled) {
    if (!call.counts() || is_excused(call, log, Ordering::RealTime)) continue;
    for (const Oracle::Node state : std::exchange(states, {})) {
      if (!waits.oracle->is_ready(state, call.request)) continue;
      const Oracle::Answer answer = waits.oracle->ask(state, call.request, call.result);
      if (answer.is_right) states.push_back(answer.next);
    }
  }
}

std::optional<ThreadId> thread_for(const Execution& execution, const Operation& wake) {
  if (const std::uint32_t role = wake.declaration().habits.role; role != 0) {
    const ThreadId owner = owner_of_role(execution.program(), role);
    return waits.doing[owner] == Doing::Nothing ? std::optional(owner) : std::nullopt;
  }
  for (ThreadId thread = 0; thread <= execution.last_thread(); ++thread) {
    if (waits.doing[thread] == Doing::Nothing) return thread;
  }
  return std::nullopt;
}

// It has the waiter's keys at first, and then all others in turn.
Op wake_call_for(const Execution& execution, const Request& waiter) {
  if (!waits.spare) waits.spare.emplace(execution.program(), SpareValues::kPastRepeats);
  std::vector<std::uint32_t> keys;
  for (std::size_t i = 0; i < waiter.parameters().size(); ++i) {
    if (waiter.parameters()[i].kind == detail::ParameterKind::Key)
      keys.push_back(waiter.arguments[i]);
  }
  Op op{.code = waiter.operation->woken_by->code};
  std::size_t keys_used = 0;
  const auto& operands = op.info().operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    std::uint32_t& argument = op.arguments[i];
    if (operands[i].role == Role::Fresh) argument = waits.spare->next();
    if (operands[i].role == Role::List) argument = waits.spare->next_for_list();
    if (operands[i].role == Role::Times) argument = 1;
    if (operands[i].role != Role::Number) continue;
    const std::uint32_t range = operands[i].maximum + 1;
    const bool follows = keys_used < keys.size() && waits.wakes < kMostWakes / 16;
    argument = follows ? keys[keys_used++] % range : mix(waits.wakes, i) % range;
  }
  return op;
}

// The waiters take turns, since one may be waiting for another.
std::optional<ThreadId> assign_wake(const Execution& execution, std::span<const Request> waiters) {
  for (std::size_t i = 0; i < waiters.size() && waits.wakes < kMostWakes; ++i) {
    const Request& waiter = waiters[(waits.wakes + i) % waiters.size()];
    const std::optional<ThreadId> helper = thread_for(execution, *waiter.operation->woken_by);
    if (!helper) continue;
    waits.wake_calls[*helper] = wake_call_for(execution, waiter);
    waits.doing[*helper] = Doing::Work;
    ++waits.wakes;
    return helper;
  }
  return std::nullopt;
}

// Returns the thread that is to make a wake call, and that counts as busy in the caller's place.
std::optional<ThreadId> fall_idle(Execution& execution, Doing next) {
  // A waiter that was stopped on its way in may hold a lock which every `Shared` uses, and so the
  // oracle too.
  if (!execution.runner().parallel() && waits.busy_threads == 1 && !has_reference()) {
    execution.runner().let_others_settle();
  }
  for (;;) {
    std::vector<Request> waiters;
    std::optional<Snapshot> snapshot;
    std::uint32_t returns = 0;
    execution.runner().consult_shared_records();
    {
      const Execution::Lock lock(execution);
      waits.doing[Execution::current_thread()] = next;
      for (ThreadId thread = 0; thread <= execution.last_thread(); ++thread) {
        if (waits.doing[thread] == Doing::Wait) waiters.push_back(waits.waiting_in[thread]);
      }
      if (waits.busy_threads > 1 || waiters.empty()) {
        --waits.busy_threads;
        return std::nullopt;
      }
      snapshot.emplace(execution);
      returns = waits.returns;
    }
    const Need need = snapshot->need_of(waiters);
    const Execution::Lock lock(execution);
    // A waiter that has returned meanwhile may change anything.
    if (returns != waits.returns) continue;
    // Each wake makes the next question harder, so few are made on a doubt.
    const bool helps =
        need == Need::Wake || (need == Need::Unknown && waits.wakes < kMostWakesInDoubt);
    const auto helper = helps ? assign_wake(execution, waiters) : std::nullopt;
    waits.forsaken = need != Need::None && !helper;
    if (!helper) --waits.busy_threads;
    return helper;
  }
}

void make_wake_call() {
  Execution& execution = *Execution::instance();
  const Op op = waits.wake_calls[Execution::current_thread()];
  execution.run_unwritten(op);
  become_free(execution);
}

bool is_helped(const Execution& execution) {
  return execution.is_concurrent() && execution.plan().has_waiting_calls;
}

}  // namespace

void consult_for_waits(Oracle& oracle) { waits.oracle = &oracle; }

void start_waits(Execution& execution) {
  const std::uint32_t threads = execution.program().threads;
  std::fill_n(waits.doing.begin() + 1, threads, Doing::Work);
  waits.doing[0] = Doing::Nothing;
  waits.busy_threads = threads;
  waits.wakes = 0;
  waits.forsaken = false;
  waits.spare.reset();
  waits.states = {Oracle::kStart};
  waits.settled_calls = 0;
}

bool may_begin_waiting_call(Execution& execution, const Request& request) {
  if (execution.is_concurrent()) {
    // A thread that waits for a slot would count as busy for ever.
    const auto waits_for_a_slot = [&](OpCode code) {
      return op_info(code).declaration == nullptr && execution.ops_used()[code];
    };
    const std::uint32_t role = request.operation->woken_by->declaration().habits.role;
    const bool wakes_itself =
        role != 0 && owner_of_role(execution.program(), role) == request.thread;
    if (std::ranges::any_of(ops_named("wait"), waits_for_a_slot)) return false;
    if (!wakes_itself) return true;
    if (execution.program().threads > 1) return false;
  }
  settle_states(execution);
  // Several states take turns on the one live oracle, which replays all the calls for each. The
  // bound is on what that may cost, not on what it did, so that a replay makes the same calls.
  constexpr std::size_t kMostReplayed = 256;
  if (waits.states.size() > 1 && waits.states.size() * call_log().size() > kMostReplayed) {
    waits.states.clear();
  }
  return !waits.states.empty() && std::ranges::all_of(waits.states, [&](Oracle::Node state) {
    return waits.oracle->is_ready(state, request);
  });
}

void begin_wait(Execution& execution, const Request& request) {
  if (!is_helped(execution)) return;
  waits.waiting_in[request.thread] = request;
  if (const auto helper = fall_idle(execution, Doing::Wait)) {
    execution.runner().call_on(*helper, make_wake_call);
  }
}

void end_wait(Execution& execution) {
  if (!is_helped(execution)) return;
  execution.runner().consult_shared_records();
  waits.doing[Execution::current_thread()] = Doing::Work;
  ++waits.busy_threads;
  ++waits.returns;
}

void become_free(Execution& execution) {
  if (!is_helped(execution)) return;
  while (const auto helper = fall_idle(execution, Doing::Nothing)) {
    if (*helper != Execution::current_thread()) {
      return execution.runner().call_on(*helper, make_wake_call);
    }
    const Op op = waits.wake_calls[*helper];
    execution.run_unwritten(op);
  }
}

void finish_waits() {
  waits.oracle->rest();
  waits.forsaken = false;
}

WaitState state_of_waits() {
  if (waits.busy_threads != 0 || std::ranges::count(waits.doing, Doing::Wait) == 0) {
    return WaitState::Other;
  }
  return waits.forsaken ? WaitState::Forsaken : WaitState::OnlyWaiters;
}

}  // namespace refrace
