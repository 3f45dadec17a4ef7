#include <refrace/target.hpp>

#include "queue.hpp"

struct QueueAdapter {
  using Shared = Queue;
  static void operations(refrace::Operations<QueueAdapter>& op) {
    op("push", [](Queue& q, refrace::Number n) { return q.push(n); }).may_fail();
    op("pop", [](Queue& q) { return q.pop(); });
  }
};
REFRACE_TARGET(QueueAdapter, "aba-queue");
