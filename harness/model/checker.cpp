#include "model/checker.hpp"

#include <algorithm>
#include <utility>

namespace refrace {
namespace {

constexpr Table kStepped("atomic step taken");

}  // namespace

void Checker::index_history() {
  open_.clear();
  moments_.resize(history_->event_count);
  Moment* moment = moments_.data();
  std::uint32_t first_open = 0;
  std::uint32_t open_count = 0;
  std::uint32_t in_flight = 0;
  std::uint32_t alone = 0;
  for (const Event& event : history_->recorded_events()) {
    const bool begins = event.kind == Event::Kind::Begin;
    const bool ends = event.kind == Event::Kind::End;
    // Any call in flight but the one that began alone was marked as it began.
    if (begins && in_flight > 0) {
      model_.set_overlapped(alone);
      model_.set_overlapped(event.subject);
    }
    if (begins && in_flight == 0) alone = event.subject;
    in_flight += (begins ? 1 : 0) - (ends ? 1 : 0);
    *moment++ = {first_open, open_count, in_flight == 0};
    if ((!begins && !ends) || steps_of(history_->calls[event.subject]).atomic == nullptr) {
      continue;
    }
    const std::uint32_t before = std::exchange(first_open, open_.size());
    for (std::uint32_t i = before; i < before + open_count; ++i) {
      if (const std::uint32_t call = open_[i]; call != event.subject) open_.push_back(call);
    }
    if (begins) open_.push_back(event.subject);
    open_count = open_.size() - first_open;
  }
}

std::span<const std::uint32_t> Checker::open_calls(std::uint32_t event) const {
  return {open_.data() + moments_[event].first_open, moments_[event].open_count};
}

bool Checker::stepped(std::uint32_t call) const { return model_.state.get(kStepped(call)) != 0; }

bool Checker::object_to(std::uint32_t event, const Verdict& verdict) {
  if (!furthest_ || event > *furthest_) {
    furthest_ = event;
    verdict_ = verdict;
  }
  return false;
}

bool Checker::passes(Step step, const Call& call, std::uint32_t event) {
  const Objection objection = step != nullptr ? step(model_, call) : nullptr;
  return objection == nullptr || object_to(event, {FindingKind::WrongResult, objection, call.id});
}

// With nothing in flight, no hidden reference is left to excuse a missing death.
bool Checker::check_rest(std::uint32_t event) {
  if (model_.may_lag()) return true;
  for (const auto& [born, object] : births_) {
    if (born > event) break;
    if (model_.owners(object) > 0 || model_.destroyed(object) || model_.linked(object)) continue;
    if (model_.traits().weak_keeps_payload && model_.weak_references(object) > 0 &&
        model_.kill(object)) {
      continue;
    }
    return object_to(event, {FindingKind::WrongResult,
                             "{object} had no owner left when {call} returned, but died only later",
                             history_->events[event].subject, object});
  }
  return true;
}

bool Checker::apply(std::uint32_t index) {
  const Event& event = history_->events[index];
  if (event.kind == Event::Kind::Dying) {
    return model_.destroy(event.subject) ||
           object_to(index, {FindingKind::UseAfterFree,
                             "{object} was destroyed while it still had an owner", std::nullopt,
                             event.subject});
  }
  if (event.kind != Event::Kind::Begin && event.kind != Event::Kind::End) return true;

  const Call& call = history_->calls[event.subject];
  const Steps& steps = steps_of(call);
  if (event.kind == Event::Kind::End) {
    return (steps.atomic == nullptr || stepped(call.id)) && passes(steps.at_end, call, index) &&
           (!moments_[index].rests_after || check_rest(index));
  }
  if (const OpInfo& info = op_info(call.code); info.has_result()) {
    const Hold hold = kind_info(info.operands[0].kind).hold;
    if (hold == Hold::Strong) model_.release(call.arguments[0]);
    if (hold == Hold::Weak) model_.add_weak(call.arguments[0], -1);
  }
  return passes(steps.at_begin, call, index);
}

bool Checker::take_atomic_step(std::uint32_t id, std::uint32_t event) {
  const Call& call = history_->calls[id];
  const Event& next = history_->events[event];
  model_.state.set(kStepped(id), 1);
  if (excused_call_ == id) return true;
  const std::size_t mark = model_.state.mark();
  const Objection objection = steps_of(call.code).atomic(model_, call);
  if (objection == nullptr) return true;
  // A call is to blame only at its end: until then it may just be too early for its step.
  if (next.kind != Event::Kind::End || next.subject != id) return false;
  const Verdict verdict{FindingKind::WrongResult, objection, id};
  if (!op_info(call.code).has_result() && model_.state.mark() == mark &&
      std::ranges::count(doubted_answers_, verdict.call, &Verdict::call) == 0) {
    doubted_answers_.push_back(verdict);
  }
  return object_to(event, verdict);
}

bool Checker::choose_at(std::uint32_t event) {
  const auto situation = [&] { return mix(model_.state.hash(), event); };
  if (budget_ == 0 || (!dead_ends_.empty() && dead_ends_.contains(situation()))) return false;
  const std::size_t mark = model_.state.mark();
  const auto tries = [&](bool progressed, std::uint32_t next) {
    if (progressed && explain_from(next)) return true;
    model_.state.undo_to(mark);
    return false;
  };
  if (tries(apply(event), event + 1)) return true;

  const Event& next = history_->events[event];
  for (const bool ending : {true, false}) {
    for (const std::uint32_t call : open_calls(event)) {
      const bool ends_here = next.kind == Event::Kind::End && next.subject == call;
      if (ends_here == ending && !stepped(call) && tries(take_atomic_step(call, event), event)) {
        return true;
      }
    }
  }
  dead_ends_.insert(situation());
  budget_ -= budget_ > 0 ? 1 : 0;
  return false;
}

bool Checker::explain_from(std::uint32_t event) {
  for (; event < history_->event_count; ++event) {
    // A step that could come just before a call begins can as well come just after.
    const Event::Kind kind = history_->events[event].kind;
    const bool constrains = kind == Event::Kind::End || kind == Event::Kind::Dying;
    if (constrains && !std::ranges::all_of(open_calls(event),
                                           [&](std::uint32_t call) { return stepped(call); })) {
      return choose_at(event);
    }
    if (!apply(event)) return false;
  }
  return true;
}

bool Checker::explain(const Traits& traits, std::uint64_t budget) {
  ObjectId last_object = 0;
  for (const auto& [born, object] : births_) last_object = std::max(last_object, object);
  model_.reset(traits, history_->call_count, last_object);
  index_history();
  if (!dead_ends_.empty()) dead_ends_ = {};
  budget_ = budget;
  furthest_.reset();
  return explain_from(0);
}

// An order that bends the writes to fit a wrong answer can get further than the true one, and then
// fails at a death that was in order.
void Checker::blame_an_answer(const Traits& traits, std::uint64_t budget) {
  Verdict blame = verdict_;
  for (const Verdict& answer : std::exchange(doubted_answers_, {})) {
    excused_call_ = answer.call;
    if (explain(traits, budget)) {
      blame = answer;
      break;
    }
  }
  excused_call_.reset();
  verdict_ = blame;
}

Checker::Result Checker::check(const History& history, const Traits& traits, std::uint64_t budget) {
  if (history.overflowed) return Result::Unchecked;
  history_ = &history;
  births_.clear();
  for (std::uint32_t index = 0; index < history.event_count; ++index) {
    const Event& event = history.events[index];
    if (event.kind == Event::Kind::Born) births_.emplace_back(index, event.subject);
  }
  doubted_answers_.clear();
  if (explain(traits, budget)) return Result::Explained;
  if (budget_ == 0) return Result::Unchecked;
  if (verdict_.kind == FindingKind::UseAfterFree) blame_an_answer(traits, budget);
  return Result::Unexplained;
}

}  // namespace refrace
