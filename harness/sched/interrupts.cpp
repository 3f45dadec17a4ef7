// How a signal's handler comes to run on its thread, whatever that thread is doing. One that is
// idle runs for the handler alone, which is called an errand. Runner::call_on is another.
#include "memory/sanitizer.hpp"
#include "sched/scheduler.hpp"

namespace refrace {

void Scheduler::interrupt(ThreadId id, void (*handle)()) {
  ScheduledThread& thread = at(id);
  if (watcher_ != nullptr) watcher_->reached_all_threads();
  thread.interruption = handle;
  if (blocked_.has(id)) {
    make_runnable(thread, Woken::Interrupted);
  } else if (thread.idle && !on_errand_.has(id)) {
    on_errand_.add(id);
    runnable_.add(id);
  }
}

void Scheduler::call_on(ThreadId thread, void (*errand)()) {
  at(thread).errand = errand;
  if (on_errand_.has(thread)) return;
  // It may be waiting for the errand that asks for this one.
  if (thread == 0) wake(&on_errand_, 1);
  on_errand_.add(thread);
  runnable_.add(thread);
}

void Scheduler::take_interruptions() {
  while (void (*handle)() = std::exchange(running().interruption, nullptr)) handle();
}

void Scheduler::rouse(ScheduledThread& thread) {
  thread.idle = false;
  if (!on_errand_.has(thread.id)) runnable_.add(thread.id);
}

void Scheduler::run_errands() {
  ScheduledThread& thread = running();
  take_interruptions();
  while (on_errand_.has(thread.id)) {
    while (void (*errand)() = std::exchange(thread.errand, nullptr)) {
      errand();
      sanitizer::release(&thread.stopped);
    }
    on_errand_.remove(thread.id);
    wake(&on_errand_, 1);
    if (!thread.idle || thread.ended) return;
    switch_to(stop_running());
    take_interruptions();
  }
}

void Scheduler::await_errands() {
  while (!on_errand_.empty()) {
    if (on_errand_.has(running().id)) {
      run_errands();
    } else {
      block({&on_errand_});
    }
  }
}

}  // namespace refrace
