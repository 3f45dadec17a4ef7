#include "stress/free_session.hpp"

#include "exec/family.hpp"
#include "hooks/process.hpp"
#include "program/random.hpp"
#include "worker/job.hpp"

namespace refrace {
namespace {

std::string text_of(const Program& program) { return print_ops({.program = program}); }

}  // namespace

FreeSession::FreeSession(Record& record)
    : record_(record),
      runner_(record, [this] { report_hang(); }),
      execution_(record.history, record.statistics.counts,
                 [this](const Verdict& verdict) { fail(verdict); }),
      judge_(record, execution_) {
  record.log.decision_count = record.log.last_thread = 0;
  record.log.trace.clear();
  record.free_run.hung_count = 0;
  record.free_run.leak_only_suspected = false;
}

void FreeSession::claim_the_word() {
  // Of threads that fail at once, the first has the word. Relaxed: the others read nothing.
  if (failed_.test_and_set(std::memory_order_relaxed)) sleep_forever();
  FreeRunner::halt();
}

void FreeSession::fail(const Verdict& verdict) {
  claim_the_word();
  end_job(record_, verdict);
}

void FreeSession::report_hang() {
  claim_the_word();
  const auto hung = std::span(record_.free_run.hung).first(record_.free_run.hung_count);
  if (std::ranges::any_of(hung, &HungThread::spinning)) {
    judge_.end_with_hang(
        {FindingKind::Livelock, "threads keep running and nothing completes: {stuck}"});
  }
  judge_.end_with_hang({FindingKind::Deadlock, "no thread can run: {stuck}"});
}

void FreeSession::load(const Program& program, const Program& pattern) {
  execution_.load(program);
  judge_.begin_program();
  record_.program.assign(text_of(program));
  record_.pattern.assign(text_of(pattern));
  ++record_.statistics.programs;
}

std::int64_t FreeSession::execute(const Round& round, std::uint32_t layout) {
  obey_request(record_);
  ++record_.statistics.executions;
  ++record_.statistics.thread_executions;
  record_.conditions = {.real_threads = round.threads_exit, .layout = layout};
  record_.unseen.begin_execution();
  record_.log.generous_timeout = false;
  record_.log.first_minute = 0;
  runner_.set_up(round);
  const std::int64_t blocks = live_heap_blocks();
  {
    const HeapCeiling ceiling(record_.request.most_heap());
    record_.in_target = true;
    execution_.run(layout, runner_);
    // Its own threads go on between executions.
    record_.in_target = runner_.has_met_own_threads();
  }
  ++record_.runs;
  count_execution();
  return live_heap_blocks() - blocks;
}

// Nothing sees the order of the atomics here, so an interleaving is an order of calls and returns.
void FreeSession::count_execution() {
  const History& history = record_.history;
  std::uint64_t digest = record_.statistics.programs;
  std::array<std::uint32_t, kMaxThreads + 1> depths{};
  std::uint32_t threads_in_calls = 0;
  bool contended = false;
  for (const Event& event : history.recorded_events()) {
    const bool begins = event.kind == Event::Kind::Begin;
    if (!begins && event.kind != Event::Kind::End) continue;
    const OpCode code = history.calls[event.subject].code;
    if (code == exit_op()) continue;
    digest = mix(digest, std::uint64_t{code} << 9 | event.thread << 1 | (begins ? 1 : 0));
    if (begins && depths[event.thread]++ == 0) contended |= ++threads_in_calls > 1;
    if (!begins && --depths[event.thread] == 0) --threads_in_calls;
  }
  record_.statistics.interleavings.add(digest);
  record_.statistics.contended_executions += contended ? 1 : 0;
}

std::optional<Verdict> FreeSession::objection() {
  // Dozens of calls in flight can have more orders than are worth a round's time.
  constexpr std::uint64_t kMostDeadEnds = 10'000;
  return judge_.objection(false, kMostDeadEnds);
}

}  // namespace refrace
