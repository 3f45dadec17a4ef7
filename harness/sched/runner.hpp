// What an execution needs from whatever runs its threads: the scheduler, or real parallelism.
#pragma once

#include <cstdint>

#include "memory/weak_memory.hpp"
#include "program/schedule.hpp"
#include "sched/step_watcher.hpp"

namespace refrace {

class Runner {
 public:
  class Threads {
   public:
    virtual void run_thread(ThreadId thread) = 0;
    // On that thread, after its thread-local destructors if it is a real one.
    virtual void thread_ended(ThreadId thread) = 0;

   protected:
    ~Threads() = default;
  };

  virtual ~Runner() = default;

  // Runs thread 0 to its end. Threads 1 to `count` start when it first resumes them.
  virtual void run(Threads& threads, std::uint32_t count) = 0;
  // On thread 0: lets these threads run until each has parked or ended. What it did before happens
  // before what they do, and that before what it does next. There are no other such edges.
  virtual void resume(ThreadId first, ThreadId last) = 0;
  virtual void park() = 0;
  // Has a thread that has parked, or thread 0 while it is in resume(), call `errand` meanwhile.
  // That orders nothing, and resume() waits for it too.
  virtual void call_on(ThreadId thread, void (*errand)()) = 0;

  // The calling thread moves on to this operation of its block, or to Position::kEnd.
  virtual void enter_op(std::uint16_t index) = 0;
  // A point at which another thread may run.
  virtual void step() = 0;
  // Gives way until every other thread has blocked, or has given way itself.
  virtual void let_others_settle() = 0;
  // On thread 0: gives the threads that the target has started a turn, and perhaps the time for
  // their next. Returns whether a further one could do anything.
  virtual bool let_own_threads_work(bool time_passes) = 0;
  // In this process.
  virtual bool has_met_own_threads() const = 0;
  // Something was completed: the thread is in no livelock.
  virtual void progress() = 0;
  // Whether the calling thread is in an operation declared lock-free. Returns the old value.
  virtual bool set_lock_free(bool lock_free) = 0;
  // Whether the allocation that returns to `pc`, which may fail, does.
  virtual bool fails_allocation(void* pc) = 0;

  // Moves the calling thread's own time on, and gives what happens before that under weak memory.
  // Without weak memory it is all zeros.
  virtual WeakMemory::Clock tick() = 0;
  // In this run, so that real time no longer orders what the threads do.
  virtual bool saw_stale_value() const = 0;

  // Whether threads run at the same time, so that the harness's own records need a lock.
  virtual bool parallel() const = 0;
  // Whether threads really exit, running their thread-local destructors.
  virtual bool threads_exit() const = 0;

  // Null unless the search follows every step.
  StepWatcher* watcher() const { return watcher_; }
  // The harness decides what this thread does by records that other threads change too.
  void consult_shared_records() const {
    if (watcher_ != nullptr) watcher_->used(Facility::Records);
  }

 protected:
  StepWatcher* watcher_ = nullptr;
};

}  // namespace refrace
