#include "declared/order_search.hpp"

#include <algorithm>

#include "declared/results.hpp"
#include "program/random.hpp"

namespace refrace {

Puzzle::Puzzle(const CallLog& calls, std::span<const Unheld> times_unheld, Ordering by,
               Duty of_excused)
    : log(calls), unheld(times_unheld), ordering(by) {
  duties.reserve(log.size());
  for (const LoggedCall& call : log) {
    duties.push_back(!call.counts()                    ? Duty::LeftOut
                     : is_excused(call, log, ordering) ? of_excused
                                                       : Duty::Required);
  }
}

void OrderSearch::form_lanes() {
  for (Lane& lane : lanes_) {
    lane.calls.clear();
    lane.next = 0;
  }
  calls_left_ = 0;
  for (const LoggedCall& call : puzzle_->log) {
    if (duty_of(call) == Duty::LeftOut) continue;
    if (call.request.thread >= lanes_.size()) lanes_.resize(call.request.thread + 1);
    lanes_[call.request.thread].calls.push_back(&call);
    ++calls_left_;
  }
}

// The oracle has one handle where the program has any number, and may drop it at any moment at
// which the program can have had none. With stale loads, no moment is known to be too early.
void OrderSearch::add_releases(std::uint32_t earliest, std::uint32_t latest) {
  for (auto holding = holdings_.begin(); holding != holdings_.end(); ++holding) {
    const ObjectId object = holding->object;
    if (!holding->since || std::ranges::find(holding + 1, holdings_.end(), object,
                                             &Holding::object) != holdings_.end()) {
      continue;
    }
    const std::uint32_t from = std::max(earliest, *holding->since);
    const auto fits = [&](const Unheld& time) {
      return time.object == object && std::max(from, time.from) <= std::min(latest, time.to);
    };
    if (puzzle_->ordering == Ordering::HappensBefore ||
        std::ranges::any_of(puzzle_->unheld, fits)) {
      moves_.push_back({Move::Kind::Release, object});
    }
  }
}

void OrderSearch::note_holdings(const LoggedCall& call) {
  const Request& request = call.request;
  if (!request.operation->declaration().involves_pointers()) return;
  Words objects = parts_of_result(*request.operation, call.result, detail::kStrongShape);
  for (std::size_t i = 0; i < request.parameters().size(); ++i) {
    if (request.parameters()[i].kind == detail::ParameterKind::Strong) {
      objects.push_back(request.arguments[i]);
    }
  }
  for (const std::int64_t object : objects) {
    std::uint32_t since = call.end;
    for (const Holding& earlier : holdings_) {
      if (earlier.object == object) since = std::max(since, earlier.since.value_or(0));
    }
    holdings_.push_back({static_cast<ObjectId>(object), since});
  }
}

// A state stands for the calls that were made, so only those that were skipped lead to one twice.
bool OrderSearch::is_new_situation(Oracle::Node state) {
  std::uint64_t situation = state;
  for (const Lane& lane : lanes_) situation = mix(situation, lane.next);
  return situations_.insert(situation).second;
}

void OrderSearch::push_frame(Oracle::Node state, std::uint32_t earliest) {
  const std::size_t first_move = moves_.size();
  frames_.push_back({state, earliest, first_move, first_move, holdings_.size()});
  if (has_options_ && !is_new_situation(state)) return;
  std::uint32_t latest = 0;
  for (std::uint32_t index = 0; index < lanes_.size(); ++index) {
    const LoggedCall* call = lanes_[index].first();
    if (call == nullptr || std::ranges::any_of(lanes_, [&](const Lane& other) {
          return other.first() != nullptr && precedes(*other.first(), *call, puzzle_->ordering);
        })) {
      continue;
    }
    latest = moves_.size() == first_move ? call->end : std::min(latest, call->end);
    moves_.push_back({Move::Kind::Make, index});
  }
  // Calls mostly take effect in the order in which they end.
  std::ranges::sort(std::span(moves_).subspan(first_move), {},
                    [&](const Move& move) { return lanes_[move.subject].first()->end; });
  for (std::size_t i = first_move, end = moves_.size(); i < end; ++i) {
    const std::uint32_t lane = moves_[i].subject;
    if (duty_of(*lanes_[lane].first()) == Duty::Optional)
      moves_.push_back({Move::Kind::Skip, lane});
  }
  if (!holdings_.empty()) add_releases(earliest, latest);
}

std::optional<Oracle::Node> OrderSearch::make(const LoggedCall& call, Oracle::Node state) {
  std::optional<Oracle::Node> answered;
  if (oracle_.is_ready(state, call.request)) {
    const Oracle::Answer answer = oracle_.ask(state, call.request, call.result);
    if (answer.is_right) return answer.next;
    lacked_a_handle_ |= answer.lacks_handle;
    if (answer.lacks_handle) return std::nullopt;
    answered = answer.next;
  }
  if (calls_left_ < left_at_obstacle_ && duty_of(call) == Duty::Required) {
    left_at_obstacle_ = calls_left_;
    obstacle_ = {&call, answered};
  }
  return std::nullopt;
}

void OrderSearch::undo(const Frame& frame) {
  holdings_.resize(frame.holdings);
  const Move& move = moves_[frame.next_move - 1];
  if (move.kind == Move::Kind::Release) return;
  --lanes_[move.subject].next;
  ++calls_left_;
}

OrderSearch::Result OrderSearch::find(const Puzzle& puzzle,
                                      const std::function<bool(Oracle::Node)>& is_wanted) {
  puzzle_ = &puzzle;
  form_lanes();
  if (calls_left_ == 0) return is_wanted(Oracle::kStart) ? Result::Found : Result::None;
  frames_.clear();
  moves_.clear();
  holdings_.clear();
  has_options_ = std::ranges::count(puzzle.duties, Duty::Optional) != 0;
  if (has_options_) situations_.clear();
  left_at_obstacle_ = SIZE_MAX;
  // One pass through the calls is free.
  budget_ += 2 * calls_left_;
  push_frame(Oracle::kStart, 0);
  for (std::uint64_t work = oracle_.work();;) {
    const std::uint64_t cost = 1 + oracle_.work() - std::exchange(work, oracle_.work());
    if (cost > budget_) return Result::OverBudget;
    budget_ -= cost;
    Frame& frame = frames_.back();
    if (frame.next_move == moves_.size()) {
      moves_.resize(frame.first_move);
      frames_.pop_back();
      if (frames_.empty()) return Result::None;
      undo(frames_.back());
      continue;
    }
    const Move move = moves_[frame.next_move++];
    if (move.kind == Move::Kind::Release) {
      holdings_.push_back({move.subject, std::nullopt});
      push_frame(oracle_.release(frame.state, move.subject), frame.earliest);
      continue;
    }
    const LoggedCall& call = *lanes_[move.subject].first();
    const bool skips = move.kind == Move::Kind::Skip;
    const std::optional<Oracle::Node> next = skips ? frame.state : make(call, frame.state);
    if (!next) continue;
    if (&call == goal_ && is_wanted(frame.state)) return Result::Found;
    if (!skips) note_holdings(call);
    ++lanes_[move.subject].next;
    if (--calls_left_ != 0) {
      push_frame(*next, skips ? frame.earliest : std::max(frame.earliest, call.begin));
    } else if (is_wanted(*next)) {
      return Result::Found;
    } else {
      undo(frame);
    }
  }
}

OrderSearch::Result OrderSearch::find_state_before(const Puzzle& puzzle, const LoggedCall& call,
                                                   Oracle::Node& state) {
  goal_ = &call;
  const Result result = find(puzzle, [&](Oracle::Node before) {
    state = before;
    return true;
  });
  goal_ = nullptr;
  return result;
}

}  // namespace refrace
