// A std::shared_ptr whose last owner hands the object to a Boost.Asio pool, so that its destructor
// runs on one of the pool's threads.
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>
#include <memory>
#include <refrace/target.hpp>

namespace {

boost::asio::thread_pool* pool = nullptr;

void destroy_on_worker(refrace::Payload* payload) {
  boost::asio::post(*pool, [payload] { delete payload; });
}

}  // namespace

struct AsioPool {
  struct Process {
    Process() { pool = &workers; }
    boost::asio::thread_pool workers{2};
  };

  using Strong = std::shared_ptr<refrace::Payload>;

  static Strong make(refrace::Token token) {
    return {new refrace::Payload(token), destroy_on_worker};
  }
};
REFRACE_TARGET(AsioPool, "asio-pool");
