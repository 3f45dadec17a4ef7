// An adapter tells refrace how to use a queue, a map or any other concurrent type. This one runs as
// it is:
//
//   refrace check THIS_FILE.cpp
//
// Replace LockedStack with your own type. Whatever its code needs goes after `--`:
//
//   refrace check THIS_FILE.cpp -- -Iinclude src/my_queue.cpp
#include <mutex>
#include <optional>
#include <refrace/target.hpp>
#include <vector>

template <class T>
class LockedStack {
 public:
  void push(T value) {
    const std::lock_guard<std::mutex> lock(mutex_);
    values_.push_back(std::move(value));
  }
  std::optional<T> try_pop() {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (values_.empty()) return std::nullopt;
    T value = std::move(values_.back());
    values_.pop_back();
    return value;
  }

 private:
  std::mutex mutex_;
  std::vector<T> values_;
};

struct MyContainer {
  // Required: the object that the threads share. To give its constructor arguments, derive:
  //   struct Shared : Ring<refrace::Item> { Shared() : Ring(2) {} };
  using Shared = LockedStack<refrace::Item>;

  // Required: what the threads may call. Some order of the calls, on one thread, must explain
  // their results. refrace supplies the arguments:
  //   refrace::Item     an element whose copies and lifetime are checked
  //   refrace::Number   an int that differs each time
  //   refrace::Key<N>   an int from 0 to N-1, which repeats
  static void operations(refrace::Operations<MyContainer>& op) {
    op("push", [](Shared& stack, refrace::Item item) { stack.push(std::move(item)); });
    op("pop", [](Shared& stack) { return stack.try_pop(); });

    // Say where your type promises less, or more:
    //   op(...).may_fail();               may give false or empty while another call is under way
    //   op(...).one_thread("consumer");   only one thread calls it
    //   op(...).lock_free();              finishes though another thread is suspended
  }
};

// The name appears in reports, and is the folder that reproducers go to.
REFRACE_TARGET(MyContainer, "my-container");
