#include "declared/call_log.hpp"

#include <algorithm>

#include "declared/results.hpp"

namespace refrace {

bool precedes(const LoggedCall& a, const LoggedCall& b, Ordering ordering) {
  if (a.end >= b.begin) return false;
  if (ordering == Ordering::RealTime || a.request.thread == b.request.thread ||
      a.phase != Phase::Threads || b.phase != Phase::Threads) {
    return true;
  }
  return a.ended_at != 0 && a.ended_at <= b.seen[a.request.thread];
}

bool is_excused(const LoggedCall& call, const CallLog& log, Ordering ordering) {
  const Operation& operation = *call.request.operation;
  if (operation.may_fail == detail::MayFail::Never || !is_failure(operation, call.result)) {
    return false;
  }
  if (operation.may_fail == detail::MayFail::Always || call.met_others) return true;
  return call.phase == Phase::Threads && std::ranges::any_of(log, [&](const LoggedCall& other) {
           return &other != &call && !precedes(other, call, ordering) &&
                  !precedes(call, other, ordering);
         });
}

}  // namespace refrace
