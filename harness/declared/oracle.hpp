// What each call gives after each sequence of others, on one thread. The answers form a tree, which
// one live `Reference` or `Shared` extends: to get to another branch it starts afresh and replays.
// So the state needs neither a copy nor an `==`.
#pragma once

#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "declared/request.hpp"

namespace refrace {

class Execution;

// The same calls on one thread gave other results than before.
struct NotRepeatable : std::runtime_error {
  NotRepeatable(const Request& request, const Words& once, const Words& again);
};

class Oracle {
 public:
  // A sequence of steps from the start.
  using Node = std::uint32_t;
  static constexpr Node kStart = 0;

  struct Answer {
    Node next;
    bool is_right;
    bool lacks_handle;  // it has given up an object that the call needs, and so did not make it
  };

  // For the driver: the flag is set while the target's code runs, and the count moves on.
  struct Signs {
    bool& running;
    std::uint64_t& heartbeat;
  };

  Oracle(Execution& execution, Signs signs);
  ~Oracle();

  // It must be ready, if it waits.
  Answer ask(Node at, const Request& request, const Words& claimed);
  bool is_ready(Node at, const Request& request);
  // The program has no handle to the object left.
  Node release(Node at, ObjectId object);
  // Of the call that led here. For one that `accepts`, whether it did.
  const Words& result_at(Node node) const { return nodes_[node].result; }
  // Runs the steps to here anew, which throws NotRepeatable if they give anything else.
  void repeat(Node node);

  // How many steps the target has been made to take.
  std::uint64_t work() const { return work_; }
  std::size_t size() const { return nodes_.size(); }
  // Destroys the live state, which must not outlast an execution or a check.
  void rest();
  // No Node stays good.
  void forget();

 private:
  enum class Kind : std::uint8_t { Call, Question, Release };
  struct Step {
    Kind kind;
    Request request;
    Words claimed;  // for one that `accepts`, or the object to release

    bool operator==(const Step&) const = default;
  };
  struct Entry {
    Step step;
    Words result;
    bool lacks_handle = false;
    Node parent = kStart;
    Node first_child = kStart;
    Node next_sibling = kStart;
  };
  class Running;
  class Instance;

  Node follow(Node at, const Step& step);
  void move_to(Node node);
  std::optional<Words> take(const Step& step);

  Execution& execution_;
  Signs signs_;
  std::vector<Entry> nodes_;
  std::unique_ptr<Instance> instance_;
  Node instance_at_ = kStart;
  std::uint64_t instances_ = 0;
  std::uint64_t work_ = 0;
};

}  // namespace refrace
