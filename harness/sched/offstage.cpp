#include "sched/offstage.hpp"

#include "sched/scheduler.hpp"

namespace refrace {

Offstage::Offstage() {
  if (this_thread.offstage != nullptr) return;
  this_thread.offstage = this;
  unscheduled_.emplace();
  if (Scheduler::instance() != nullptr && Scheduler::instance()->has_own_threads()) come_on();
}

Offstage::~Offstage() {
  if (has_own_run_) Scheduler::instance()->end_aside();
  if (this_thread.offstage == this) this_thread.offstage = nullptr;
}

Scheduler* Offstage::come_on() {
  Scheduler* const scheduler = Scheduler::instance();
  if (scheduler == nullptr) return nullptr;
  unscheduled_.reset();
  has_own_run_ = this_thread.scheduled == nullptr;
  if (has_own_run_) scheduler->begin_aside();
  return scheduler;
}

}  // namespace refrace
