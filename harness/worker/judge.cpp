#include "worker/judge.hpp"

#include "declared/waits.hpp"
#include "worker/job.hpp"

namespace refrace {

Judge::Judge(Record& record, Execution& execution)
    : record_(record),
      execution_(execution),
      calls_(execution, record.in_oracle, record.log.heartbeat),
      traits_(binding::traits()) {}

std::optional<Verdict> Judge::objection(bool disturbed, std::uint64_t budget) {
  const Checker::Result of_calls = calls_.check(disturbed, budget);
  if (of_calls == Checker::Result::Unexplained) return calls_.verdict();
  auto of_pointers = Checker::Result::Explained;
  const bool has_pointers = !execution_.plan().has_calls || execution_.plan().numbered_objects != 0;
  if (has_pointers && execution_.runner().saw_stale_value()) {
    // Real time no longer orders the operations. Their lifetimes have been checked as they ran.
    ++record_.statistics.stale_histories;
  } else if (has_pointers) {
    traits_.delays_releases |= execution_.runner().has_met_own_threads();
    of_pointers = pointers_.check(record_.history, traits_, budget);
  }
  if (of_pointers == Checker::Result::Unexplained) return pointers_.verdict();
  if (of_calls == Checker::Result::Unchecked || of_pointers == Checker::Result::Unchecked) {
    ++record_.statistics.unchecked_histories;
  }
  return std::nullopt;
}

void Judge::end_with_hang(Verdict verdict) {
  const WaitState waits = state_of_waits();
  if (waits == WaitState::Forsaken) {
    ++record_.statistics.forsaken_waits;
    end_job(record_, JobEnd::Restart);
  }
  if (waits == WaitState::OnlyWaiters && verdict.kind != FindingKind::NotLockFree) {
    verdict = {FindingKind::Deadlock, "a call waits for ever, though it is ready: {stuck}"};
  }
  end_job(record_, verdict);
}

}  // namespace refrace
