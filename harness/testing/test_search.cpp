#include "testing/test_search.hpp"

#include <algorithm>

namespace refrace {
namespace {

void move_towards(std::uint32_t& average, std::uint32_t latest) {
  average = average == 0 ? latest : (3 * std::uint64_t{average} + latest + 3) / 4;
}

}  // namespace

TestSearch::TestSearch(Record& record, TestRun& run, Knowledge& knowledge)
    : record_(record),
      run_(run),
      knowledge_(knowledge),
      survey_(knowledge),
      random_(record.request.seed) {}

Conditions TestSearch::draw_conditions() {
  Conditions conditions{.patience = run_.file().conditions.patience};
  conditions.weak_memory = run_.offers_weak_memory() && random_.percent(35);
  conditions.reuses_heap = sanitizer::detects_bad_memory() && random_.percent(25);
  conditions.layout = random_.percent(50) ? random_.between(1, 999) : 0;
  // Past a race that goes unreported, the order of plain accesses matters too.
  conditions.plain_steps =
      !record_.request.checks_races && !sanitizer::detects_races() && random_.percent(50);
  return conditions;
}

void TestSearch::plan_values() {
  using enum Decision::Kind;
  for (std::size_t index = 0; index < values_.size(); ++index) {
    const auto kind = static_cast<Decision::Kind>(index);
    const std::uint32_t chance = kind == Stale || kind == Waiter ? 90
                                 : kind == Timeout               ? 50
                                 : kind == Leap                  ? 5
                                                                 : 20;
    const std::uint32_t spread = std::max(2U, knowledge_.choices[index] >> random_.below(3));
    values_[index] = {.odds = !random_.percent(chance) ? 0
                              : random_.percent(35)    ? 2
                                                       : spread,
                      .left = kind == Waiter ? 64 : 1U << random_.below(4)};
  }
}

Conditions TestSearch::plan() {
  // More would use a schedule's lines up before its end.
  constexpr std::uint32_t kManyPoints = 400;
  prefix_.reset();
  policy_.reset();
  values_ = {};
  first_point_ = 0;
  if (knowledge_.executions++ == 0) return run_.file().conditions;

  Conditions conditions = draw_conditions();
  // With a race check, the plain accesses behind a write need no other order.
  switches_after_writes_ = random_.percent(record_.request.checks_races ? 10 : 50);
  only_where_contended_ = !switches_after_writes_ && random_.percent(50);
  std::uint32_t points = only_where_contended_ ? knowledge_.contended_points : knowledge_.points;
  if (switches_after_writes_) points *= 2;
  if (knowledge_.novelty_count != 0 && random_.percent(40)) {
    const std::uint32_t kept =
        std::min<std::uint32_t>(knowledge_.novelty_count, knowledge_.novelties.size());
    const std::uint32_t back = random_.below(random_.percent(50) ? std::min(kept, 4U) : kept);
    const Novelty& novelty =
        knowledge_.novelties[(knowledge_.novelty_count - 1 - back) % knowledge_.novelties.size()];
    conditions = novelty.conditions;
    prefix_.emplace(
        Schedule(novelty.decisions.begin(), novelty.decisions.begin() + novelty.decision_count));
    prefix_end_ = novelty.shown_at != 0 && random_.percent(70)
                      ? novelty.shown_at - std::min(novelty.shown_at, random_.below(3))
                      : random_.below(novelty.offers + 1);
    points = std::uint64_t{points} * (novelty.offers - prefix_end_) / (novelty.offers + 1);
    if (random_.percent(40)) points = std::min(points, 8U);
  } else if (points > kManyPoints && random_.percent(40)) {
    first_point_ = random_.below(knowledge_.points);
    points = std::min(points, 1U << random_.between(3, 10));
  }
  policy_ = draw_policy(random_, knowledge_, std::max(points, 2U));
  plan_values();
  return conditions;
}

bool TestSearch::execute() {
  const Conditions conditions = plan();
  offers_ = points_ = contended_points_ = 0;
  novelty_at_.reset();
  survey_.begin_execution();
  // An excused failure costs a new process, so a test that has them gets ever fewer chances.
  constexpr std::uint64_t kExecutionsPerExcuse = 200;
  const bool generous = random_.below(1 + kExecutionsPerExcuse * record_.statistics.excused) == 0;
  const bool is_clear = run_.execute(*this, conditions, generous);
  learn(conditions);
  return is_clear;
}

void TestSearch::learn(const Conditions& conditions) {
  if (policy_ == nullptr) knowledge_.plain_steps = run_.scheduler().steps();
  move_towards(knowledge_.points, points_);
  move_towards(knowledge_.contended_points, contended_points_);
  for (std::size_t kind = 0; kind < values_.size(); ++kind) {
    if (values_[kind].met != 0) move_towards(knowledge_.choices[kind], values_[kind].met);
  }
  if (knowledge_.focus.share_count == 0 || random_.percent(20)) survey_.choose_focus(random_);
  if (!survey_.reached_new_code() && !novelty_at_) return;
  Novelty& novelty = knowledge_.novelties[knowledge_.novelty_count++ % knowledge_.novelties.size()];
  const RunLog& log = record_.log;
  novelty.conditions = conditions;
  novelty.offers = offers_;
  novelty.shown_at = novelty_at_.value_or(0);
  novelty.decision_count = log.decision_count;
  std::copy_n(log.decisions.begin(), log.decision_count, novelty.decisions.begin());
}

// The end of a run is fair, or a thread that works until another stops it would never be stopped.
bool TestSearch::may_depart() const {
  constexpr std::uint64_t kLeastOffers = 5000;
  const std::uint32_t most = record_.request.most_decisions.value_or(kMaxDecisions - 1);
  return policy_ != nullptr && record_.log.decision_count < most &&
         offers_ < kLeastOffers + 4 * knowledge_.plain_steps;
}

Choice TestSearch::choose_thread(const Offer& offer) {
  ++offers_;
  const Intent& intent = offer.intents[offer.at.thread];
  const bool is_point = offer.reason != Offer::Reason::Step || intent.synchronises;
  const bool is_contended =
      is_point && (offer.reason != Offer::Reason::Step || intent.address == nullptr ||
                   knowledge_.is_contended(site_of(intent.pc)));
  points_ += is_point ? 1 : 0;
  contended_points_ += is_contended ? 1 : 0;
  if (follows_prefix()) return prefix_->choose_thread(offer);
  const bool asks = switches_after_writes_ || (only_where_contended_ ? is_contended : is_point);
  return {asks && points_ > first_point_ && may_depart() ? policy_->pick(offer) : offer.by_default};
}

std::uint32_t TestSearch::choose_value(const Position& at, Decision::Kind kind,
                                       std::uint32_t options) {
  Values& values = values_[static_cast<std::size_t>(kind)];
  ++values.met;
  if (prefix_ && offers_ < prefix_end_) return prefix_->choose_value(at, kind, options);
  if (values.odds == 0 || values.left == 0 || points_ < first_point_ || !may_depart() ||
      random_.below(values.odds) != 0) {
    return 0;
  }
  --values.left;
  return random_.between(1, options - 1);
}

void TestSearch::thread_started(ThreadId thread, const ThreadName& name) {
  survey_.thread_started(thread, name);
  if (prefix_) prefix_->thread_started(thread, name);
  if (policy_ != nullptr) policy_->thread_started(thread, name);
}

void TestSearch::observe(ThreadId thread, const Access& access) {
  if (survey_.observe(thread, access)) novelty_at_ = offers_;
  if (policy_ != nullptr) policy_->observe(thread, access);
}

}  // namespace refrace
