#include "declared/oracle.hpp"

#include <ranges>

#include "declared/oracle_instance.hpp"
#include "declared/results.hpp"
#include "memory/sanitizer.hpp"
#include "program/result_value.hpp"
#include "sched/offstage.hpp"

namespace refrace {
namespace {

std::string describe_change(const Request& request, const Words& once, const Words& again) {
  const Operation& operation = *request.operation;
  const std::string name = "`" + std::string(operation.name) + "`";
  if (once.empty() || again.empty() || operation.accepts.call != nullptr) {
    return name + " went one way, and then another,";
  }
  constexpr std::size_t kLongest = 24;
  const auto text = [&](const Words& words) {
    return print_value(value_of_result(operation, words)).substr(0, kLongest);
  };
  return name + " gave " + text(once) + ", and then " + text(again) + ",";
}

}  // namespace

NotRepeatable::NotRepeatable(const Request& request, const Words& once, const Words& again)
    : std::runtime_error(
          std::string("the results of `") + (has_reference() ? "Reference" : "Shared") +
          "` are not repeatable: " + describe_change(request, once, again) +
          " after the same calls on one thread. " +
          (has_reference()
               ? "Keep all of its state inside it."
               : "Add a `Reference` with `.accepts(...)`, or mark it `.unchecked()`.")) {}

// Other threads may have run the instance before, in an order that only the engine knows of.
class Oracle::Running {
 public:
  explicit Running(Oracle& oracle) : signs_(oracle.signs_) {
    this_thread.in_oracle = signs_.running = true;
    ++signs_.heartbeat;
  }
  Running(const Running&) = delete;
  Running& operator=(const Running&) = delete;
  ~Running() { this_thread.in_oracle = signs_.running = false; }

 private:
  Signs signs_;
  Offstage offstage_;
  sanitizer::Ignoring ignoring_{true};
};

Oracle::Oracle(Execution& execution, Signs signs)
    : execution_(execution), signs_(signs), nodes_(1) {}

Oracle::~Oracle() = default;

void Oracle::rest() {
  if (instance_ == nullptr) return;
  const Running running(*this);
  instance_.reset();
}

void Oracle::forget() {
  rest();
  nodes_.assign(1, {});
}

std::optional<Words> Oracle::take(const Step& step) {
  const Running running(*this);
  ++work_;
  if (step.kind == Kind::Call) return instance_->call(step.request, step.claimed);
  if (step.kind == Kind::Question) return Words{instance_->is_ready(step.request) ? 1 : 0};
  instance_->release(static_cast<ObjectId>(step.claimed[0]));
  return Words{};
}

void Oracle::move_to(Node node) {
  if (instance_ != nullptr && instance_at_ == node) return;
  std::vector<Node> path;
  for (Node on = node; instance_ == nullptr || on != instance_at_; on = nodes_[on].parent) {
    if (on == kStart) {
      rest();
      const Running running(*this);
      instance_ = std::make_unique<Instance>(execution_, ++instances_);
      break;
    }
    path.push_back(on);
  }
  for (const Node on : path | std::views::reverse) {
    const Entry& entry = nodes_[on];
    const Words result = take(entry.step).value_or(Words{});
    if (result != entry.result) throw NotRepeatable(entry.step.request, entry.result, result);
  }
  instance_at_ = node;
}

void Oracle::repeat(Node node) {
  rest();
  move_to(node);
}

Oracle::Node Oracle::follow(Node at, const Step& step) {
  for (Node child = nodes_[at].first_child; child != kStart; child = nodes_[child].next_sibling) {
    if (nodes_[child].step == step) return child;
  }
  move_to(at);
  const std::optional<Words> result = take(step);
  const auto child = static_cast<Node>(nodes_.size());
  nodes_.push_back({.step = step,
                    .result = result.value_or(Words{}),
                    .lacks_handle = !result,
                    .parent = at,
                    .next_sibling = std::exchange(nodes_[at].first_child, child)});
  if (step.kind != Kind::Question) instance_at_ = child;
  return child;
}

Oracle::Answer Oracle::ask(Node at, const Request& request, const Words& claimed) {
  const bool judges = request.operation->accepts.call != nullptr;
  const Node next = follow(at, {Kind::Call, request, judges ? claimed : Words{}});
  const Entry& entry = nodes_[next];
  if (entry.lacks_handle) return {next, false, true};
  return {next, judges ? entry.result[0] != 0 : entry.result == claimed, false};
}

bool Oracle::is_ready(Node at, const Request& request) {
  return !request.operation->waits() ||
         nodes_[follow(at, {Kind::Question, request, {}})].result[0] != 0;
}

Oracle::Node Oracle::release(Node at, ObjectId object) {
  return follow(at, {Kind::Release, {}, {object}});
}

}  // namespace refrace
