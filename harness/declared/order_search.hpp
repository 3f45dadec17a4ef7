// Looks for an order of an execution's calls in which the oracle gives each its result (Wing and
// Gong, 1993). Each thread's calls form a lane, and the next call is the first of some lane.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_set>
#include <vector>

#include "declared/call_log.hpp"
#include "declared/oracle.hpp"
#include "exec/ledger.hpp"

namespace refrace {

enum class Duty : std::uint8_t { Required, Optional, LeftOut };

// The calls to put in order.
struct Puzzle {
  const CallLog& log;
  std::span<const Unheld> unheld;
  Ordering ordering;
  std::vector<Duty> duties;  // by place in the log
  // If there is one, this call can be made only where `allows` says so of the states around it.
  const LoggedCall* restricted = nullptr;
  std::function<bool(Oracle::Node before, Oracle::Node after)> allows;

  // Every call that has ended and is checked is required, but an excused failure has this duty.
  Puzzle(const CallLog& calls, std::span<const Unheld> times_unheld, Ordering by, Duty of_excused);
};

class OrderSearch {
 public:
  enum class Result : std::uint8_t { Found, None, OverBudget };

  // Where the order that got furthest had to stop.
  struct Obstacle {
    const LoggedCall* call;
    std::optional<Oracle::Node> answer;  // nothing if the call would have waited
  };

  // The budget is in steps of the oracle's and moves of the search, and is shared by all searches.
  OrderSearch(Oracle& oracle, std::uint64_t budget) : oracle_(oracle), budget_(budget) {}

  // Goes through the orders until `is_wanted` says so of the state in which one ends.
  Result find(const Puzzle& puzzle, const std::function<bool(Oracle::Node)>& is_wanted);
  Result find(const Puzzle& puzzle) {
    return find(puzzle, [](Oracle::Node) { return true; });
  }
  // The same for the state just before this call, which must be required.
  Result find_state_before(const Puzzle& puzzle, const LoggedCall& call, Oracle::Node& state);

  // After None.
  const Obstacle& obstacle() const { return obstacle_; }
  // Whether some order was given up only since the oracle had released an object.
  bool lacked_a_handle() const { return lacked_a_handle_; }

 private:
  struct Lane {
    std::vector<const LoggedCall*> calls;
    std::size_t next = 0;

    const LoggedCall* first() const { return next < calls.size() ? calls[next] : nullptr; }
  };
  struct Move {
    enum class Kind : std::uint8_t { Make, Skip, Release };
    Kind kind;
    std::uint32_t subject;  // a lane, or an object
  };
  struct Frame {
    Oracle::Node state;
    std::uint32_t earliest;  // the time before which the next move cannot be
    std::size_t first_move;  // in `moves_`, where its own go on to the end
    std::size_t next_move;
    std::size_t holdings;  // how many there were
  };
  // A change in whether the oracle has a handle to the object.
  struct Holding {
    ObjectId object;
    std::optional<std::uint32_t> since;
  };

  Duty duty_of(const LoggedCall& call) const {
    return puzzle_->duties[&call - puzzle_->log.data()];
  }
  void form_lanes();
  bool is_new_situation(Oracle::Node state);
  void push_frame(Oracle::Node state, std::uint32_t earliest);
  void add_releases(std::uint32_t earliest, std::uint32_t latest);
  void note_holdings(const LoggedCall& call);
  std::optional<Oracle::Node> make(const LoggedCall& call, Oracle::Node state);
  void undo(const Frame& frame);

  Oracle& oracle_;
  std::uint64_t budget_;
  const Puzzle* puzzle_ = nullptr;
  const LoggedCall* goal_ = nullptr;
  std::vector<Lane> lanes_;
  std::size_t calls_left_ = 0;
  std::vector<Frame> frames_;
  std::vector<Move> moves_;
  std::vector<Holding> holdings_;
  bool has_options_ = false;
  std::unordered_set<std::uint64_t> situations_;
  Obstacle obstacle_{};
  std::size_t left_at_obstacle_ = 0;
  bool lacked_a_handle_ = false;
};

}  // namespace refrace
