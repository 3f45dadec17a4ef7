// A type whose every instance has a thread, the oracle's too. With BUG it answers too soon.
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <refrace/target.hpp>
#include <thread>

struct ServedCounter {
  class Shared {
   public:
    void add() {
      std::unique_lock lock(mutex_);
      const int ticket = ++asked_;
      changed_.notify_all();
      if (std::getenv("BUG") == nullptr) changed_.wait(lock, [&] { return served_ >= ticket; });
    }

    int count() {
      const std::lock_guard lock(mutex_);
      return served_;
    }

   private:
    void serve(const std::stop_token& stop) {
      std::unique_lock lock(mutex_);
      while (changed_.wait(lock, stop, [&] { return served_ != asked_; })) {
        ++served_;
        changed_.notify_all();
      }
    }

    std::mutex mutex_;
    std::condition_variable_any changed_;
    int asked_ = 0;
    int served_ = 0;
    std::jthread server_{[this](const std::stop_token& stop) { serve(stop); }};
  };

  static void operations(refrace::Operations<ServedCounter>& op) {
    op("add", [](Shared& counter) { counter.add(); });
    op("count", [](Shared& counter) { return counter.count(); });
  }
};
REFRACE_TARGET(ServedCounter, "served-counter");
