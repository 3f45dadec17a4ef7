// Ways to choose the next thread in a test, which may be long and has no operations to aim at.
#pragma once

#include <memory>

#include "sched/strategy.hpp"
#include "testing/knowledge.hpp"

namespace refrace {

class Policy {
 public:
  virtual ~Policy() = default;
  virtual ThreadId pick(const Offer& offer) = 0;
  virtual void thread_started(ThreadId, const ThreadName&) {}
  virtual void observe(ThreadId, const Access&) {}
};

// `points` is about how often it will be asked.
std::unique_ptr<Policy> draw_policy(Random& random, Knowledge& knowledge, std::uint32_t points);

}  // namespace refrace
