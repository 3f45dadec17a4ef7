// The job that runs one program under every schedule, or all within a bound, and counts its
// outcomes.
#include <algorithm>
#include <map>

#include "program/calls.hpp"
#include "sched/exhaustive.hpp"
#include "worker/complete_search.hpp"
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

class Explorer {
 public:
  explicit Explorer(Record& record)
      : record_(record),
        request_(record.request.explore),
        state_(record.exploration),
        text_(given_programs().at(0)),
        file_(parse_ops(text_)),
        session_(record) {
    file_.conditions.weak_memory = file_.program.threads < WeakMemory::kThreads;
    file_.conditions = session_.permitted(file_.conditions);
    session_.load(file_.program, text_);
    session_.on_execution([this] { read_outcome(); });
  }

  void run() {
    if (request_.random) sample();
    if (record_.request.complete) return search_completely();
    if (state_.under_way) state_.finished = !Exhaustive::advance(state_.path);
    if (state_.finished) return;
    if (request_.fresh || state_.keeps_state) return try_one_schedule();
    while (!state_.finished) try_schedule_twice();
    session_.settle();
  }

 private:
  // A line that ran several times has one result, which lists them.
  void join_repeats() {
    std::map<std::pair<std::uint16_t, std::uint16_t>, std::vector<std::int64_t>> by_line;
    std::erase_if(results_, [&](const OpResult& result) {
      if (times_of(file_.program.blocks[result.block][result.index]) == 1) return false;
      by_line[{result.block, result.index}].push_back(result.value);
      return true;
    });
    for (const auto& [line, values] : by_line) {
      const OpInfo& info = file_.program.blocks[line.first][line.second].info();
      results_.push_back(
          {line.first, line.second, value_of_text(print_results_in_turn(info, values))});
    }
  }

  void read_outcome() {
    results_.clear();
    set_up_threw_ = false;
    for (const Call& call : record_.history.recorded_calls()) {
      if (call.index == Call::kImplicit) continue;
      set_up_threw_ |= call.block == kSetup && call.result == kThrewBadAlloc;
      const OpInfo& info = op_info(call.code);
      const bool shows_nothing = info.declaration != nullptr
                                     ? kind_of_value(call.result) == ResultKind::Nothing
                                     : info.yields == Yields::Nothing && info.result_words.empty();
      if (shows_nothing && call.result != kThrewBadAlloc) continue;
      results_.push_back({call.block, call.index, call.result});
    }
    join_repeats();
    std::ranges::sort(results_);
    digest_ = 0;
    for (const OpResult& result : results_) {
      digest_ = mix(mix(digest_, std::uint64_t{result.block} << 16 | result.index), result.value);
    }
    steps_ = session_.scheduler().steps();
    offers_ = session_.scheduler().offers();
  }

  void count_outcome() {
    // It has been judged, but its threads did not start from the state that the program describes.
    if (set_up_threw_) return;
    ++state_.schedules;
    for (Exploration::Tally& tally : std::span(state_.outcomes).first(state_.outcome_count)) {
      if (tally.digest != digest_) continue;
      ++tally.schedules;
      return;
    }
    const auto size = static_cast<std::uint32_t>(results_.size());
    if (state_.outcome_count == state_.outcomes.size() ||
        state_.result_count + size > state_.results.size()) {
      ++state_.unlisted;
      return;
    }
    std::ranges::copy(results_, state_.results.begin() + state_.result_count);
    state_.outcomes[state_.outcome_count] = {digest_, 1, state_.result_count, size};
    state_.result_count += size;
    for (const OpResult& result : results_) {
      if (is_call(file_.program.blocks[result.block][result.index])) state_.texts.add(result.value);
    }
    ++state_.outcome_count;
  }

  // Returns a digest of all that the execution did.
  std::uint64_t execute(Strategy& strategy) {
    state_.under_way = true;
    session_.execute(strategy, file_.conditions, record_.statistics.executions);
    state_.under_way = false;
    return mix(digest_, steps_);
  }

  // The next execution repeats only a prefix of this one, and would miss a cache that was filled
  // after it. A second run of the whole schedule shows that, and gives TSan a second look too.
  void try_schedule_twice() {
    Exhaustive first(request_.bounds, state_.path);
    const std::uint64_t digest = execute(first);
    if (!first.repeated_prefix()) begin_again();
    Exhaustive second(request_.bounds, state_.path);
    if (execute(second) != digest || second.digest() != first.digest()) begin_again();
    count_outcome();
    state_.finished = !second.advance();
  }

  [[noreturn]] void begin_again() {
    state_.keeps_state = true;
    state_.schedules = state_.unlisted = state_.outcome_count = state_.result_count = 0;
    state_.path.size = 0;
    end_job(record_, JobEnd::Restart);
  }

  void try_one_schedule() {
    Exhaustive strategy(request_.bounds, state_.path);
    execute(strategy);
    state_.unrepeatable |= !strategy.repeated_prefix();
    count_outcome();
    state_.finished = !strategy.advance();
    if (!state_.finished) end_job(record_, JobEnd::Restart);
    session_.settle();
  }

  std::uint64_t digest_of_default_schedule() {
    Guided by_default({});
    return execute(by_default);
  }

  // The default schedule shows a cache that any execution fills, as a second run of each would.
  void search_completely() {
    Reduction reduction(record_.complete.reduction,
                        {.tracks_plain_accesses = binding::trait("speculative_reads").has_value()});
    CompleteSearch search(record_, reduction, OnStray::UseNewProcesses);
    const bool has_one_process = !record_.request.fresh_processes && !record_.complete.keeps_state;
    const std::uint64_t at_first = has_one_process ? digest_of_default_schedule() : 0;
    const auto look_for_state = [&] {
      if (has_one_process && digest_of_default_schedule() != at_first)
        search.begin_again_in_new_processes();
    };
    look_for_state();
    search.run([&](Reduction& strategy, bool reuses_heap) {
      Conditions conditions = file_.conditions;
      conditions.reuses_heap = reuses_heap;
      session_.execute(strategy, conditions, 0);
      count_outcome();
      return true;
    });
    look_for_state();
    session_.settle();
    record_.complete.job_is_done = true;
  }

  [[noreturn]] void sample() {
    for (Random random(record_.request.seed);;) {
      RandomWalk walk(random.next());
      execute(walk);
      count_outcome();
      Pct pct(random.next(), file_.program.threads, offers_);
      execute(pct);
      count_outcome();
    }
  }

  Record& record_;
  const ExploreRequest& request_;
  Exploration& state_;
  std::string text_;
  OpsFile file_;
  Session session_;
  // Of the last execution.
  std::vector<OpResult> results_;
  bool set_up_threw_ = false;
  std::uint64_t digest_ = 0;
  std::uint64_t steps_ = 0;
  std::uint32_t offers_ = 0;
};

const Job kExplore("explore", [](Record& record) { Explorer(record).run(); });

}  // namespace
}  // namespace refrace
