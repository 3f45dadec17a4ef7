// Bug: a flusher's destructor frees the sink once it has asked its thread to stop, but that thread
// may already be past its check.
#include <memory>
#include <semaphore>
#include <stop_token>
#include <thread>

#include "twin.h"

namespace {

struct Sink {
  int flushes = 0;
};

class Flusher {
 public:
  Flusher()
      : thread_([this, sink = sink_.get()](const std::stop_token& stop) { run(*sink, stop); }) {}

  ~Flusher() {
    thread_.request_stop();
    requests_.release();
    if (fixed()) thread_.join();
    sink_.reset();
  }

  void flush_soon() { requests_.release(); }

 private:
  void run(Sink& sink, const std::stop_token& stop) {
    for (requests_.acquire(); !stop.stop_requested(); requests_.acquire()) ++sink.flushes;
  }

  std::unique_ptr<Sink> sink_ = std::make_unique<Sink>();
  std::counting_semaphore<> requests_{0};
  std::jthread thread_;
};

}  // namespace

int main() {
  Flusher flusher;
  flusher.flush_soon();
}
