// moodycamel's ConcurrentQueue promises to be lock-free, and to keep the order of each producer but
// none between them. A thread is one producer with its token, and another without. A dequeue fails
// if each producer's queue looked empty in its turn.
#include <concurrentqueue/concurrentqueue.h>

#include <map>

#include "common.hpp"

using refrace::ThreadId;

struct SmallBlocks : moodycamel::ConcurrentQueueDefaultTraits {
  static constexpr std::size_t BLOCK_SIZE = 2;
  static constexpr std::size_t EXPLICIT_INITIAL_INDEX_SIZE = 2;
  static constexpr std::size_t IMPLICIT_INITIAL_INDEX_SIZE = 2;
};

struct ByProducer {
  bool enqueue(ThreadId thread, Item item) {
    return queues[{thread, false}].try_push(std::move(item));
  }
  bool enqueue_bulk(ThreadId thread, const std::vector<Item>& items) {
    for (const Item& item : items) queues[{thread, true}].push(item);
    return true;
  }
  bool dequeued(const std::optional<Item>& item) {
    for (auto& [producer, queue] : queues) {
      if (queue.values.empty()) continue;
      if (!item) return false;
      if (queue.values.front() == *item) return queue.pop_oldest().has_value();
    }
    return !item;
  }

  // By thread, and whether it used its token.
  std::map<std::pair<int, bool>, references::Sequence<Item>> queues;
};

struct MoodycamelQueue {
  struct Shared : moodycamel::ConcurrentQueue<Item, SmallBlocks> {
    Shared() : ConcurrentQueue(SmallBlocks::BLOCK_SIZE) {}
  };
  struct Local : moodycamel::ProducerToken {
    explicit Local(Shared& q) : ProducerToken(static_cast<Shared::ConcurrentQueue&>(q)) {}
  };
  using Reference = ByProducer;

  static bool enqueue(Shared& q, ThreadId, Item item) { return q.enqueue(std::move(item)); }
  static bool enqueue_bulk(Shared& q, Local& token, ThreadId, const std::vector<Item>& items) {
    return items.empty() || q.enqueue_bulk(token, items.begin(), items.size());
  }
  static std::optional<Item> try_dequeue(Shared& q) {
    return filled_by<Item>([&](Item& item) { return q.try_dequeue(item); });
  }

  static void operations(refrace::Operations<MoodycamelQueue>& op) {
    op("enqueue", enqueue, &Reference::enqueue).lock_free();
    op("enqueue_bulk", enqueue_bulk, &Reference::enqueue_bulk).lock_free();
    op("try_dequeue", try_dequeue).accepts(&Reference::dequeued).may_fail().lock_free();
    op("size_approx", [](const Shared& q) { return q.size_approx(); }).unchecked();
  }
};
REFRACE_TARGET(MoodycamelQueue, "moodycamel-concurrent-queue");
