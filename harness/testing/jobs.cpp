// The jobs of a worker that has a test in place of an adapter.
#include <sys/mman.h>

#include <refrace/detail/abi.hpp>

#include "testing/test_search.hpp"
#include "worker/complete_search.hpp"
#include "worker/job.hpp"

extern "C" [[gnu::weak]] void* google_test() asm("_ZN7testing8UnitTest11GetInstanceEv");

namespace refrace {
namespace {

// Shared with the worker, and so with its later jobs.
constinit Knowledge* shared_knowledge = nullptr;

// Follows a schedule, and notes what a run of it is like.
class Probe final : public Strategy {
 public:
  explicit Probe(const Schedule& schedule) : guided(schedule) {}

  Choice choose_thread(const Offer& offer) override { return guided.choose_thread(offer); }
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override {
    return guided.choose_value(at, kind, options);
  }
  void thread_started(ThreadId thread, const ThreadName& name) override {
    guided.thread_started(thread, name);
    ++seen.threads;
  }
  void observe(ThreadId thread, const Access& access) override {
    seen.digest = mix(seen.digest + thread, site_of(access.pc) + static_cast<unsigned>(access.act));
  }

  Guided guided;
  TestProbe seen;
};

[[noreturn]] void search(Record& record, TestRun& run, std::uint64_t executions) {
  const JobRequest& request = record.request;
  const std::uint64_t subject = mix(std::hash<std::string_view>()(record.program.view()),
                                    request.most_decisions.value_or(kMaxDecisions));
  if (shared_knowledge->subject != subject)
    madvise(shared_knowledge, sizeof(Knowledge), MADV_REMOVE);
  shared_knowledge->subject = subject;
  for (TestSearch search(record, run, *shared_knowledge); record.runs < executions;) {
    obey_request(record);
    const bool is_clear = search.execute() && !request.fresh_processes;
    if (!is_clear && record.runs < executions) end_job(record, JobEnd::Restart);
  }
  end_job(record, JobEnd::Clean);
}

void search_test_completely(Record& record, TestRun& run) {
  Reduction reduction(record.complete.reduction, {});
  CompleteSearch(record, reduction, OnStray::UseNewProcesses)
      .run([&](Reduction& strategy, bool reuses_heap) {
        obey_request(record);
        return run.execute(strategy,
                           {.weak_memory = run.offers_weak_memory(), .reuses_heap = reuses_heap});
      });
  record.complete.job_is_done = true;
}

void search_test(Record& record) {
  TestRun run(record, given_programs().at(0));
  if (record.request.complete) return search_test_completely(record, run);
  search(record, run, UINT64_MAX);
}

// Only a process's first execution is as a run of the test itself would be, so a second is there
// only to be compared with it.
void replay_test(Record& record) {
  const JobRequest& request = record.request;
  TestRun run(record, record.input.view());
  if (request.guided_runs == 0) search(record, run, request.random_runs);
  Conditions conditions = run.file().conditions;
  conditions.weak_memory &= run.offers_weak_memory();
  for (TestProbe& seen : std::span(record.probes).first(request.probes_twice ? 2 : 1)) {
    Probe probe(run.file().schedule);
    probe.seen.is_clear = run.execute(probe, conditions);
    seen = probe.seen;
    if (const auto missed = probe.guided.diverged_at()) {
      record.diverged_at = *missed;
      end_job(record, JobEnd::Diverged);
    }
    if (!seen.is_clear) return;
  }
}

void list_tests(Record& record) {
  TestRun run(record, record.input.view(), {"--gtest_list_tests"});
  Guided by_default({});
  run.execute(by_default, {});
}

}  // namespace

// test.ld puts it in the place of an adapter's refrace_bind_target().
extern "C" void refrace_bind_test() {
  void* shared = mmap(nullptr, sizeof(Knowledge), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (shared == MAP_FAILED) std::abort();
  shared_knowledge = static_cast<Knowledge*>(shared);
  refrace_declare_trait("refrace_test", "");
  if (&__real_main != nullptr) refrace_declare_trait("main", "");
  if (&google_test != nullptr) refrace_declare_trait("google_test", "");
  const Job searches("test", search_test);
  const Job replays("replay", replay_test);
  const Job lists("list-tests", list_tests);
}

}  // namespace refrace
