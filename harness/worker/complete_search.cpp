#include "worker/complete_search.hpp"

#include "worker/job.hpp"

namespace refrace {

bool CompleteSearch::has_new_processes() const {
  return record_.request.fresh_processes ||
         (state_.keeps_state && on_stray_ == OnStray::UseNewProcesses);
}

void CompleteSearch::begin() {
  state_.finished = state_.reuses_heap = false;
  state_.attempts = state_.strays = 0;
  state_.reduction.threads_met = state_.reduction.heap_could_be_reused = false;
  begin_pass();
}

void CompleteSearch::begin_again_in_new_processes() {
  state_.keeps_state = true;
  begin();
  end_job(record_, JobEnd::Restart);
}

void CompleteSearch::begin_pass() {
  state_.reduction.path.clear();
  state_.reduction.locations.clear();
}

void CompleteSearch::end_pass() {
  if (!state_.reuses_heap) state_.met_threads = state_.reduction.threads_met;
  state_.finished = state_.reuses_heap || !state_.reduction.heap_could_be_reused;
  if (state_.finished) return;
  state_.reuses_heap = true;
  begin_pass();
}

bool CompleteSearch::goes_on_after_stray() {
  constexpr std::uint32_t kMostAttempts = 4;
  constexpr std::uint32_t kMostStrays = 256;
  if (has_new_processes()) {
    state_.reduction.add_gap(Gap::Unrepeatable);
  } else if (on_stray_ == OnStray::UseNewProcesses) {
    begin_again_in_new_processes();
  } else if (++state_.attempts <= kMostAttempts) {
    begin_pass();
    return false;
  } else {
    state_.keeps_state = true;
  }
  state_.finished = ++state_.strays == kMostStrays;
  return !state_.finished;
}

void CompleteSearch::conclude_execution() {
  ReductionState& last = state_.reduction;
  last.has_begun = false;
  const bool has_strayed = std::exchange(last.has_strayed, false);
  // Whatever is left of such a search is as long again.
  state_.finished = std::exchange(last.was_too_long, false);
  if (std::exchange(last.has_learnt, false)) return begin_pass();
  if (state_.finished || (has_strayed && !goes_on_after_stray())) return;
  if (!last.path.advance()) end_pass();
}

void CompleteSearch::run(const Execute& execute) {
  // The last job has ended within an execution, and with no finding.
  if (state_.reduction.has_begun) conclude_execution();
  for (bool is_fit = true; !state_.finished;) {
    if (!is_fit || (has_new_processes() && record_.runs != 0)) end_job(record_, JobEnd::Restart);
    reduction_.begin_execution();
    is_fit = execute(reduction_, state_.reuses_heap);
    reduction_.end_execution();
    conclude_execution();
  }
}

}  // namespace refrace
