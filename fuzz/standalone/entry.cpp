// The engine as a plain libFuzzer target, for services that bring their own libFuzzer and run no
// driver of ours. It stands in for main.cpp and job.cpp: a finding aborts, and libFuzzer saves the
// input, which `refrace replay` can explain.
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <stdexcept>

#include "declared/operations.hpp"
#include "fuzz/fuzzer.hpp"
#include "fuzz/standalone/alarm.hpp"
#include "hooks/kernel/time.hpp"
#include "hooks/process.hpp"
#include "hooks/threads/threads.hpp"
#include "hooks/unseen_code.hpp"
#include "sched/this_thread.hpp"
#include "worker/job.hpp"

namespace refrace {
namespace {

constinit Record* record = nullptr;
constinit Fuzzer* fuzzer = nullptr;

[[noreturn]] void die(const std::string& message) {
  const Unscheduled unscheduled;
  std::fputs(("refrace: " + message + "\n").c_str(), stderr);
  std::abort();
}

// The link puts the sanitizers first and then the engine, of which this file is the last. There is
// no driver to look into any other code, so it may synchronise for all that we know.
CodeRange classify(std::uintptr_t address) {
  const CodeRange ours{reinterpret_cast<std::uintptr_t>(&__executable_start),
                       reinterpret_cast<std::uintptr_t>(&classify)};
  if (ours.contains(address)) return ours;
  std::fputs(
      "refrace: the target calls code that was built without refrace's pass. Executions that enter "
      "it have no race check and no stale loads.\n",
      stderr);
  return {address, address + 1, Sight::Blind};
}

}  // namespace

void end_job(Record&, const Verdict& verdict) {
  die(std::string(name_of(verdict.kind)) + ". `refrace replay` explains the input that is saved.");
}

// An execution that cannot be judged and cannot go on is no crash, and this process cannot restart.
void end_job(Record&, JobEnd) {
  std::fputs("refrace: a call waits for ever, and no thread is free to wake it.\n", stderr);
  std::_Exit(0);
}

void obey_request(Record&) {}

extern "C" {

int LLVMFuzzerInitialize(int*, char***) {
  refrace_bind_target();
  end_start_up();
  if (target_started_a_thread()) {
    die("a static initialiser of the target's started a thread, which only `refrace check` can "
        "schedule. Start it on first use, or in the adapter's `Process`");
  }
  record = new Record();
  try {
    std::vector<OpCode> codes(declarations_of_target().size());
    std::iota(codes.begin(), codes.end(), op_count());
    adopt_operations(codes);
  } catch (const std::invalid_argument& mistake) {
    die(mistake.what());
  }
  on_refusal([](const char* reason) { die(reason); });
  on_misuse([](const char* cause, const CallStack&) { die(cause); });
  watch_unseen_code(record->unseen, classify);
  watch_heap();
  const bool has_pass = !has_stock_instrumentation();
  record->request.checks_races = has_pass;
  // There is no driver to tell an assertion that assumed too much from a finding.
  record->request.generous_timeouts = false;
  const std::string name(binding::trait("name").value_or(""));
  fuzzer = new Fuzzer(*record, {}, {.target = name, .profile = has_pass ? "full" : "memory"});
  return 0;
}

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  // libFuzzer sets its handler after LLVMFuzzerInitialize().
  [[maybe_unused]] static const bool once = (hear_alarms_on_fibers(), true);
  // These steer the search, and a saved input must run alone as it ran here.
  record->statistics.counts = {};
  try {
    return fuzzer->run(as_text(data, size)) ? 0 : -1;
  } catch (const std::runtime_error& error) {
    die(error.what());
  }
}

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t most,
                                    unsigned seed) {
  return fuzzer->mutate_in_place(data, size, most, seed);
}

// LeakSanitizer cannot see what the engine's own heap points to. The session finds leaks itself.
int __lsan_is_turned_off() { return 1; }

// libFuzzer's own handlers take a lock, at which the scheduler would run another thread.
const char* __asan_default_options() { return "handle_abort=1:handle_sigill=1:handle_sigtrap=1"; }

}  // extern "C"

}  // namespace refrace
