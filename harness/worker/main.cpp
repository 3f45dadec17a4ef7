// A worker: the engine linked with one target. It starts no thread and runs no program itself, but
// forks for each job, so that every job meets the target in the same fresh state.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <csignal>
#include <cstdio>

#include "declared/operations.hpp"
#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "hooks/threads/threads.hpp"
#include "sched/switcher.hpp"
#include "worker/job.hpp"

namespace refrace {
namespace {

void describe(Description& description) {
  description.name.assign(binding::trait("name").value_or(""));
  std::string entries;
  for (const std::string_view name : binding::names()) entries.append(name).append(" ");
  description.entries.assign(entries);
  description.supported = binding::supported_ops();
  description.fibers = fibers_available();
  description.starts_threads = target_started_a_thread();
  description.stock_instrumentation = has_stock_instrumentation();
  try {
    declared_lock_free();
    std::string lines;
    for (const Declaration& declaration : declarations_of_target())
      lines += declaration.text() + "\n";
    description.declarations.assign(lines);
  } catch (const std::invalid_argument& mistake) {
    description.mistake.assign(mistake.what());
  }
}

[[noreturn]] void serve(Record& record) {
  const pid_t server = getpid();
  for (;;) {
    tell_driver(Signal::Idle);
    await_from_driver(Signal::Start);
    const pid_t job = fork();
    if (job == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != server) _exit(0);
      run_job(record);
    }
    record.job_process = job;
    if (job < 0) {
      record.fault.cause.assign("a worker could not fork");
      record.job_end = JobEnd::Failed;
    } else {
      TEMP_FAILURE_RETRY(waitpid(job, &record.wait_status, 0));
    }
    record.job_process = 0;
  }
}

}  // namespace
}  // namespace refrace

// A test has a main() of its own. The linker gives this one its place.
extern "C" int __wrap_main() {
  using namespace refrace;
  void* shared = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, kRecordFd, 0);
  if (shared == MAP_FAILED) {
    std::fputs("This is a worker of refrace, which starts it.\n", stderr);
    return 2;
  }
  Record& record = *static_cast<Record*>(shared);
  refrace_bind_target();
  end_start_up();
  describe(record.description);
  list_modules(record);
  // The unwinder sets itself up now, and not under the scheduler while a sanitizer is reporting.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NO_REASON; }, nullptr);
  watch_heap();
  serve(record);
}
