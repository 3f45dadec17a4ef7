// From a race that the memory model has met to the end of the job.
#pragma once

#include "hooks/annotations.hpp"
#include "hooks/runtimes/statics.hpp"
#include "hooks/unseen_code.hpp"
#include "sched/call_stack.hpp"
#include "worker/job.hpp"

namespace refrace {

// Returns if it is no finding.
inline void report_race(Record& record, const Race& race) {
  // What the C++ library frees by itself may be under a count of its own, which we cannot see.
  if (is_declared_benign(race) || (race.later.frees && is_called_by_runtime())) return;
  if (is_in_cxx_librarys_statics(race.later.address)) return;
  record.fault.race = race;
  record.fault.stack = stack_from(race.later.pc);
  end_job(record,
          {FindingKind::DataRace,
           race.splits_an_update
               ? "a write lands between another thread's volatile load and its store, and is lost"
               : "two threads touch the same memory, and nothing orders them"});
}

}  // namespace refrace
