#include "testing/test_run.hpp"

#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "hooks/kernel/descriptors.hpp"
#include "hooks/leftovers.hpp"
#include "hooks/threads/destructors.hpp"
#include "hooks/threads/threads.hpp"
#include "testing/outside.hpp"
#include "worker/job.hpp"
#include "worker/races.hpp"

extern "C" {
// The driver defines it for a test that has GoogleTest's EXPECT_FATAL_FAILURE or its kin.
[[gnu::weak]] void refrace_expects_failures();
}

namespace refrace {
namespace {

constexpr std::int64_t kMostHeapOfTest = std::int64_t{2} << 30;

constinit TestRun* the_run = nullptr;
constinit Record* shared_record = nullptr;

// The child of a death test, say. It has only the one thread, and no say in the verdict.
void leave_the_schedule() {
  this_thread.scheduled = nullptr;
  this_thread.kernel_id = 0;
  if (mmap(shared_record, sizeof(Record), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED,
           kRecordFd, 0) == MAP_FAILED)
    std::abort();
}

}  // namespace

TestRun::TestRun(Record& record, std::string_view text, std::vector<std::string> arguments)
    : record_(record),
      file_(parse_ops(text)),
      words_(std::move(arguments)),
      scheduler_(record.log, [this](Stuck stuck) { end_stuck(stuck); }) {
  the_run = this;
  shared_record = &record;
  record.program.assign(text);
  words_.emplace(words_.begin(), record.modules[0].path.view());
  prepare_google_test();
  // What it prints last must be in the log if it crashes.
  if (record.request.trace) std::setvbuf(stdout, nullptr, _IOLBF, 0);
  scheduler_.memory().on_race([&record](const Race& race) { report_race(record, race); });
  heap_watcher = &leaks_;
  on_heap_ceiling([] { refuse("one run of the test takes more than 2 GiB of the heap"); });
  pthread_atfork(nullptr, nullptr, leave_the_schedule);
  process_state_ = digest_of_process_state();
}

// By the environment, since a main() of the user's need not hand its arguments on.
void TestRun::prepare_google_test() const {
  for (const char* variable : {"GTEST_REPEAT", "GTEST_SHUFFLE", "GTEST_OUTPUT", "GTEST_FLAGFILE",
                               "GTEST_TOTAL_SHARDS", "GTEST_SHARD_INDEX", "XML_OUTPUT_FILE",
                               "TEST_PREMATURE_EXIT_FILE", "GTEST_THROW_ON_FAILURE"}) {
    unsetenv(variable);
  }
  // A type's name may have the characters that part a filter's patterns.
  std::string filter = file_.test == kWholeProgram ? "*" : file_.test;
  std::ranges::replace_if(filter, [](char c) { return c == ':' || c == '-'; }, '?');
  setenv("GTEST_FILTER", filter.c_str(), 1);
  setenv("GTEST_BRIEF", "1", 1);
  setenv("GTEST_COLOR", "no", 1);
  // Or an ASSERT that returns past a running thread would show as what follows from that.
  setenv("GTEST_BREAK_ON_FAILURE", &refrace_expects_failures == nullptr ? "1" : "0", 1);
}

TestRun* TestRun::current() { return this_thread.scheduled != nullptr ? the_run : nullptr; }

bool TestRun::offers_weak_memory() const {
  return record_.request.liberties.weak_memory && !sanitizer::detects_races();
}

void TestRun::run_main(ScheduledThread& self) {
  const bool returned = run_until_thread_exit([] {
    TestRun& run = *the_run;
    const int count = static_cast<int>(run.words_.size());
    // What C promises of a program that has not seeded them.
    std::srand(1);
    optind = 1;
    for (const Image::Function initialise : Image::initialisers()) {
      initialise(count, run.arguments_.data(), environ);
    }
    run.exit(__real_main(count, run.arguments_.data(), environ), Exit::Normal, nullptr);
  });
  if (returned) std::abort();
  run_key_destructors();
  self.scheduler->await_own_threads(nullptr);
  the_run->exit(0, Exit::Normal, nullptr);
}

int TestRun::at_exit(Exit way, std::function<void(int)> handler) {
  exit_handlers_.emplace_back(way, std::move(handler));
  // As glibc's lock does, this orders the making of a static before its destructor.
  scheduler_.memory().release(&exit_handlers_);
  sanitizer::release(&exit_handlers_);
  return 0;
}

// The other threads go on meanwhile, as they would.
void TestRun::exit(int status, Exit way, void* pc) {
  if (status % 256 != 0) {
    record_.fault.stack = pc != nullptr ? stack_from(pc) : CallStack{};
    std::fflush(stdout);
    end_job(record_, {FindingKind::TestFailed, "it exits with status " + std::to_string(status)});
  }
  before_synchronising();
  if (way == Exit::Normal) run_thread_local_destructors();
  while (!exit_handlers_.empty()) {
    scheduler_.memory().acquire(&exit_handlers_);
    sanitizer::acquire(&exit_handlers_);
    const auto [for_way, handler] = std::move(exit_handlers_.back());
    exit_handlers_.pop_back();
    if (for_way == way) handler(status);
  }
  while (way == Exit::Normal && finalisers_left_ != 0) {
    Image::finalisers()[--finalisers_left_](0, nullptr, nullptr);
  }
  before_synchronising();
  may_leak_ = way != Exit::Normal;
  // What the frames of main() have left there is no pointer any more.
  if (pc == nullptr) this_thread.scheduled->own.stack_top = nullptr;
  scheduler_.end_test();
}

void TestRun::judge_exit() {
  scheduler_.release_freed_blocks();
  leaks_.begin();
  scheduler_.abandon_threads([&](std::span<const std::byte> memory) { leaks_.mark_from(memory); });
  leaks_.mark_from(Image::data());
  leaks_.mark_from(Image::zeroed_data());
  leaks_.mark_from(values_passed_to_threads());
  if (const void* leaked = leaks_.finish(); leaked != nullptr && !may_leak_) {
    end_job(record_, {.kind = FindingKind::Leak,
                      .cause = "at its exit, nothing points to a block that was never freed",
                      .leaked = leaked});
  }
}

bool TestRun::execute(Strategy& strategy, const Conditions& conditions, bool generous_timeouts) {
  const JobRequest& request = record_.request;
  Statistics& statistics = record_.statistics;
  ++statistics.executions;
  statistics.weak_executions += conditions.weak_memory ? 1 : 0;
  statistics.thread_executions += fibers_available() ? 0 : 1;
  record_.conditions = conditions;
  record_.unseen.begin_execution();
  if (++record_.runs > 1) image_.restore();
  scheduler_.set_up({.strategy = &strategy,
                     .conditions = conditions,
                     .trace_clock = request.trace ? &record_.log.switches : nullptr,
                     .stop_at_access = request.debugger_stop.access,
                     .checks_races = request.checks_races,
                     .liberties = request.liberties,
                     .generous_timeouts = request.generous_timeouts && generous_timeouts,
                     .is_test = true});
  arguments_.clear();
  for (std::string& word : words_) arguments_.push_back(word.data());
  arguments_.push_back(nullptr);
  finalisers_left_ = Image::finalisers().size();

  record_.in_target = true;
  {
    const HeapCeiling ceiling(kMostHeapOfTest);
    scheduler_.run_test(run_main);
  }
  if (request.trace) std::fflush(stdout);
  const bool had_many = scheduler_.last_thread() >= WeakMemory::kThreads;
  judge_exit();
  const bool cleared = Leftovers::clear_all();
  record_.in_target = false;

  statistics.with_too_many_threads += conditions.weak_memory && had_many ? 1 : 0;
  if (conditions.weak_memory && scheduler_.last_thread() != 0) {
    statistics.with_too_many_locations += scheduler_.memory().met_too_many_locations() ? 1 : 0;
    statistics.with_too_many_writes += scheduler_.memory().dropped_an_old_value() ? 1 : 0;
  }
  statistics.interleavings.add(
      mix(std::hash<std::string>()(file_.test), scheduler_.coverage().digest()));
  return cleared && digest_of_process_state() == process_state_ && !has_foreign_statics();
}

void TestRun::note_stuck_threads(bool only_blocked) {
  Fault& fault = record_.fault;
  scheduler_.visit_threads([&](ScheduledThread& thread) {
    const bool is_blocked = scheduler_.is_blocked(thread);
    if (only_blocked && (!is_blocked || scheduler_.has_deadline(thread))) return;
    const StuckThread stuck{thread.id, is_blocked, is_blocked && awaits_descriptors(thread),
                            stack_from(nullptr)};
    const auto is_alike = [&](const StuckThread& other) {
      return std::ranges::equal(std::span(other.stack.return_addresses).first(other.stack.depth),
                                std::span(stuck.stack.return_addresses).first(stuck.stack.depth));
    };
    if (fault.stuck_count < fault.stuck.size() &&
        std::ranges::none_of(std::span(fault.stuck).first(fault.stuck_count), is_alike)) {
      fault.stuck[fault.stuck_count++] = stuck;
    }
  });
}

void TestRun::end_stuck(Stuck stuck) {
  if (stuck == Stuck::TooManyThreads) refuse(kTooManyThreads);
  note_stuck_threads(stuck == Stuck::Deadlock);
  const Unscheduled unscheduled;
  if (stuck == Stuck::TooManySteps) {
    static_assert(kMaxTestSteps == 10'000'000);
    refuse("one run of the test takes more than 10,000,000 steps, which is refrace's limit");
  }
  const auto threads = std::span(record_.fault.stuck).first(record_.fault.stuck_count);
  const bool polls = stuck == Stuck::Livelock ||
                     std::ranges::count(threads, true, &StuckThread::awaits_descriptors) != 0;
  if (may_be_signalled() || (polls && has_descriptor_to_outside())) {
    refuse("the test waits for something outside its threads, which refrace cannot schedule");
  }
  if (stuck == Stuck::Deadlock) end_job(record_, {FindingKind::Deadlock, "threads wait for ever"});
  if (record_.unseen.blind)
    refuse("the test spins, and may do so in code that is not instrumented");
  end_job(record_, {FindingKind::Livelock, "threads keep running and nothing changes"});
}

}  // namespace refrace
