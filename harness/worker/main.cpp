// A worker: the engine linked with one target. It starts no thread and runs no program itself, but
// forks for each job, so that every job meets the target in the same fresh state. A thread does
// not survive a fork, so if a static initialiser starts one, each job runs the program anew.
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <cstdio>

#include "declared/operations.hpp"
#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "hooks/threads/threads.hpp"
#include "sched/switcher.hpp"
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

// Set in a worker, for the jobs that run its program anew.
constexpr const char* kIsJobVariable = "REFRACE_IS_JOB";

Record* shared_record() {
  static constinit void* shared = nullptr;
  if (shared == nullptr)
    shared = mmap(nullptr, sizeof(Record), PROT_READ | PROT_WRITE, MAP_SHARED, kRecordFd, 0);
  return shared == MAP_FAILED ? nullptr : static_cast<Record*>(shared);
}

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
  const bool runs_anew = record.description.starts_threads;
  std::string path(record.modules[0].path.view());
  const std::array<char*, 2> arguments = {path.data(), nullptr};
  if (runs_anew) setenv(kIsJobVariable, "1", 1);
  for (;;) {
    tell_driver(Signal::Idle);
    await_from_driver(Signal::Start);
    const pid_t job = fork();
    if (job == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      if (getppid() != server) _exit(0);
      if (!runs_anew) run_job(record);
      execv("/proc/self/exe", arguments.data());
      _exit(1);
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

void before_unscheduled_thread() {
  if (std::getenv(kIsJobVariable) != nullptr && std::getenv(kFreeThreadsVariable) == nullptr) {
    scheduler_of(*shared_record()).begin_aside();
  }
}

}  // namespace refrace

// A test has a main() of its own. The linker gives this one its place.
extern "C" int __wrap_main() {
  using namespace refrace;
  if (shared_record() == nullptr) {
    std::fputs("This is a worker of refrace, which starts it.\n", stderr);
    return 2;
  }
  Record& record = *shared_record();
  const bool is_job = std::getenv(kIsJobVariable) != nullptr;
  unsetenv(kIsJobVariable);
  if (Scheduler* scheduler = Scheduler::instance()) scheduler->end_aside();
  refrace_bind_target();
  end_start_up();
  if (!is_job) describe(record.description);
  list_modules(record);
  // The unwinder sets itself up now, and not under the scheduler while a sanitizer is reporting.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_NO_REASON; }, nullptr);
  watch_heap();
  if (is_job) run_job(record);
  serve(record);
}
