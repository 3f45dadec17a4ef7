// A pointer whose objects die on threads of its own. MODE chooses which, and BUG plants one.
#include <threads.h>

#include <atomic>
#include <condition_variable>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

#include "../adapters/intrusive.hpp"

namespace {

struct Node : refrace::Payload {
  using Payload::Payload;
  std::atomic<int> owners = 1;
};

bool has_bug(const char* name) {
  const char* chosen = std::getenv("BUG");
  return chosen != nullptr && std::strcmp(chosen, name) == 0;
}

// Its thread lasts as long as the process does.
class Reclaimer {
 public:
  Reclaimer() {
    std::thread([this] {
      for (;;) {
        for (const Node* node : take()) {
          for (int i = 0; i < 150'000 && mode("toils"); ++i) ++toil_;
          delete node;
        }
      }
    }).detach();
  }

  void retire(Node* node) {
    const std::lock_guard lock(mutex_);
    retired_.push_back(node);
    if (!has_bug("wakes-for-first") || !is_busy_) ready_.notify_one();
  }

 private:
  std::vector<Node*> take() {
    if (mode("polls")) std::this_thread::sleep_for(std::chrono::milliseconds(50));
    std::unique_lock lock(mutex_);
    if (has_bug("wakes-for-first") && std::exchange(is_busy_, false)) {
      ready_.wait(lock);
    } else if (!mode("polls")) {
      ready_.wait(lock, [&] { return !retired_.empty(); });
    }
    is_busy_ = true;
    return std::exchange(retired_, {});
  }

  std::mutex mutex_;
  std::condition_variable ready_;
  std::vector<Node*> retired_;
  bool is_busy_ = false;
  std::atomic<int> toil_ = 0;
};

Reclaimer& reclaimer() {
  static auto* const only = new Reclaimer;
  return *only;
}

void destroy(Node* node) {
  if (mode("joins")) return std::thread([=] { delete node; }).join();
  if (mode("detaches")) return std::thread([=] { delete node; }).detach();
  if (mode("async")) return std::async(std::launch::async, [=] { delete node; }).get();
  if (!mode("c11")) return reclaimer().retire(node);
  thrd_t thread{};
  thrd_create(&thread, [](void* dead) { return delete static_cast<Node*>(dead), 0; }, node);
  thrd_join(thread, nullptr);
}

void retain(Node* node) { ++node->owners; }
void release(Node* node) {
  if (--node->owners != 0) return;
  destroy(node);
  if (has_bug("looks-again")) std::ignore = node->owners.load();
}

}  // namespace

struct OwnThreads {
  struct Process {
    Process() {
      if (mode("in-process")) reclaimer();
    }
  };
  struct Thread {
    Thread() {
      if (mode("in-thread")) reclaimer();
    }
  };

  using Strong = refrace::Handle<Node, retain, release>;
  static Strong make(refrace::Token token) { return Strong(new Node(token)); }
};
REFRACE_TARGET(OwnThreads, "own-threads");

[[gnu::constructor]] static void start_before_main() {
  const char* chosen = std::getenv("MODE");
  if (chosen != nullptr && std::strcmp(chosen, "before-main") == 0) reclaimer();
}
