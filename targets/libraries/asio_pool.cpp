// A counted pointer whose references are dropped on the threads of a Boost.Asio pool, as a server
// does to keep destructors off its callers' threads.
#include <atomic>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <refrace/target.hpp>

namespace {

struct Node : refrace::Payload {
  using Payload::Payload;
  std::atomic<int> owners = 1;
};

boost::asio::thread_pool* pool = nullptr;

// Relaxed: a new owner is made by an old one.
void retain(Node* node) { node->owners.fetch_add(1, std::memory_order_relaxed); }

void release(Node* node) {
  boost::asio::post(*pool, [node] {
    // Acquire and release: pairs with itself on the pool's other thread.
    if (node->owners.fetch_sub(1, std::memory_order_acq_rel) == 1) delete node;
  });
}

}  // namespace

struct AsioPool {
  struct Process {
    Process() { pool = &workers; }
    boost::asio::thread_pool workers{2};
  };

  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
REFRACE_TARGET(AsioPool, "asio-pool");
