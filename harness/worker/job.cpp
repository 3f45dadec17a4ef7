#include "worker/job.hpp"

#include <link.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <stdexcept>
#include <utility>

#include "declared/operations.hpp"
#include "hooks/process.hpp"
#include "hooks/unseen_code.hpp"
#include "memory/sanitizer.hpp"
#include "sched/this_thread.hpp"
#include "worker/weakened_orders.hpp"

// There in a build for llvm-cov.
extern "C" [[gnu::weak]] int __llvm_profile_write_file();

namespace refrace {
namespace {

std::map<std::string_view, void (*)(Record&)>& jobs() {
  static auto* by_name = new std::map<std::string_view, void (*)(Record&)>;
  return *by_name;
}

// Not _exit(), which the sanitizers take as their cue to report and to wait for threads.
[[noreturn]] void leave() {
  for (;;) syscall(SYS_exit_group, 0);
}

// A target may keep memory without leaking it, in a cache for each thread, say, when our threads
// never exit. A fresh fork sheds that.
bool grown_too_large(const Record& record) {
  constexpr std::uint64_t kBetweenChecks = 64;
  constexpr std::int64_t kMostResident = std::int64_t{800} << 20;
  if (record.runs == 0) return false;
  // What the target sets up once is no growth.
  static const std::int64_t heap_at_first = live_heap_bytes();
  const std::int64_t most_heap = record.request.most_heap();
  const bool heap_grew = live_heap_bytes() - heap_at_first > most_heap;
  if (!heap_grew && record.statistics.executions % kBetweenChecks != 0) return false;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024 > (heap_grew ? most_heap : kMostResident);
}

// A search has other programs to try. A replay for the user has not.
[[noreturn]] void give_up_execution(Record& record) {
  ++record.statistics.too_large;
  if (!record.request.trace) end_job(record, JobEnd::Restart);
  record.fault.cause.assign("one run of this program takes more than " +
                            std::to_string(record.request.most_heap() >> 20) + " MiB of the heap");
  end_job(record, JobEnd::Failed);
}

int note_module(dl_phdr_info* info, std::size_t, void* argument) {
  Record& record = *static_cast<Record*>(argument);
  if (record.module_count == record.modules.size()) return 1;
  Module& module = record.modules[record.module_count++];
  const bool is_executable = info->dlpi_name[0] == '\0';
  module.path.assign(is_executable ? std::filesystem::read_symlink("/proc/self/exe").native()
                                   : info->dlpi_name);
  module.base = module.end = info->dlpi_addr;
  for (const auto& segment : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
    if (segment.p_type == PT_LOAD) module.end = module.base + segment.p_vaddr + segment.p_memsz;
  }
  return 0;
}

}  // namespace

void list_modules(Record& record) {
  record.module_count = 0;
  dl_iterate_phdr(note_module, &record);
}

Job::Job(std::string_view name, void (*run)(Record&)) { jobs()[name] = run; }

void run_job(Record& record) {
  static Record* current = nullptr;
  current = &record;
  on_refusal([](const char* reason) {
    current->fault.cause.assign(reason);
    end_job(*current, JobEnd::Failed);
  });
  on_double_free(
      [] { end_job(*current, {FindingKind::DoubleFree, "one block of memory is freed twice"}); });
  on_heap_ceiling([] { give_up_execution(*current); });
  on_misuse([](const char* cause, const CallStack& stack) {
    current->fault.stack = stack;
    end_job(*current, {FindingKind::Crash, cause});
  });
  std::atexit([] { current->fault.noticed = stack_from(nullptr); });
  watch_unseen_code(record.unseen, [](std::uintptr_t address) {
    // The target may have loaded more.
    list_modules(*current);
    current->unseen.question = {.begin = address};
    tell_driver(Signal::Classify);
    await_from_driver(Signal::Continue);
    return current->unseen.question;
  });
  if (record.order_table.in_use) take_orders_from(record.order_table);
  try {
    adopt_operations(record.description.declared_codes);
    jobs().at(record.request.job.view())(record);
  } catch (const std::exception& error) {
    record.fault.cause.assign(error.what());
    end_job(record, JobEnd::Failed);
  }
  end_job(record, JobEnd::Clean);
}

void end_job(Record& record, JobEnd end) {
  record.job_end = end;
  if (end == JobEnd::Clean && &__llvm_profile_write_file != nullptr) {
    __llvm_profile_write_file();
  }
  leave();
}

void end_job(Record& record, const Verdict& verdict) {
  record.fault.kind = verdict.kind;
  record.fault.cause.assign(verdict.cause);
  record.fault.call = verdict.call;
  record.fault.object = verdict.object;
  record.fault.noticed = stack_from(nullptr);
  record.fault.allocation =
      verdict.leaked != nullptr ? sanitizer::allocation_stack(verdict.leaked) : CallStack{};
  end_job(record, JobEnd::Finding);
}

void obey_request(Record& record) {
  constexpr std::uint64_t kFirstSlice = 16;
  const JobRequest& request = record.request;
  const std::uint64_t done = record.statistics.executions;
  static std::uint64_t slice_began = done;
  // The first slices are short, or a slow target would spend all its time in one profile.
  if (request.slice != 0 &&
      done - slice_began >= std::min(request.slice, slice_began + kFirstSlice)) {
    slice_began = done;
    tell_driver(Signal::Paused);
    await_from_driver(Signal::Continue);
  }
  // Relaxed: see Record::stop.
  if (record.stop.load(std::memory_order_relaxed) ||
      (request.executions != 0 && done >= request.executions)) {
    end_job(record, JobEnd::Clean);
  }
  if (std::exchange(record.log.clock_is_old, false) || grown_too_large(record)) {
    end_job(record, JobEnd::Restart);
  }
}

std::vector<std::string> given_programs() {
  struct stat file{};
  fstat(kProgramsFd, &file);
  std::string all(static_cast<std::size_t>(file.st_size), '\0');
  if (pread(kProgramsFd, all.data(), all.size(), 0) != file.st_size) {
    throw std::runtime_error("a worker could not read its programs");
  }
  std::vector<std::string> programs;
  for (std::size_t start = 0; start < all.size(); start += programs.back().size() + 1) {
    programs.emplace_back(all.c_str() + start);
  }
  return programs;
}

// Not write() and read(), which TSan takes to order the threads that call them.
void tell_driver(Signal signal) {
  const Unscheduled unscheduled;
  if (TEMP_FAILURE_RETRY(syscall(SYS_write, kControlFd, &signal, std::size_t{1})) != 1) leave();
}

// Any other byte was meant for a job that has since been killed.
void await_from_driver(Signal signal) {
  const Unscheduled unscheduled;
  for (Signal heard{}; heard != signal;) {
    if (TEMP_FAILURE_RETRY(syscall(SYS_read, kControlFd, &heard, std::size_t{1})) != 1) leave();
  }
}

}  // namespace refrace
