// moodycamel's ReaderWriterQueue promises a lock-free queue for one producer and one consumer.
// try_enqueue fails where enqueue would allocate, which depends on how the blocks are filled.
#include <readerwriterqueue/readerwriterqueue.h>

#include "common.hpp"

struct MoodycamelReaderWriterQueue {
  struct Shared : moodycamel::ReaderWriterQueue<Item, /*MAX_BLOCK_SIZE=*/4> {
    Shared() : ReaderWriterQueue(1) {}
  };
  using Reference = references::Sequence<Item>;

  static bool enqueue(Shared& q, Item item) { return q.enqueue(std::move(item)); }
  static bool try_enqueue(Shared& q, Item item) { return q.try_enqueue(std::move(item)); }
  static std::optional<Item> try_dequeue(Shared& q) {
    return filled_by<Item>([&](Item& item) { return q.try_dequeue(item); });
  }

  static void operations(refrace::Operations<MoodycamelReaderWriterQueue>& op) {
    op("enqueue", enqueue, &Reference::try_push).one_thread("producer").lock_free();
    op("try_enqueue", try_enqueue, &Reference::try_push)
        .may_fail(refrace::always)
        .one_thread("producer")
        .lock_free();
    op("try_dequeue", try_dequeue, &Reference::pop_oldest).one_thread("consumer").lock_free();
  }
};
REFRACE_TARGET(MoodycamelReaderWriterQueue, "moodycamel-reader-writer-queue");
