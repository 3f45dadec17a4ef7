// Looks for an order of the calls' atomic steps that agrees with real time and explains every
// result and every death: linearizability (Herlihy and Wing, 1990). A step is taken as late as it
// can be, and states that led nowhere are remembered (Lowe, "Testing for linearizability", 2017).
#pragma once

#include <unordered_set>
#include <vector>

#include "model/model.hpp"
#include "model/verdict.hpp"

namespace refrace {

class Checker {
 public:
  enum class Result : std::uint8_t { Explained, Unexplained, Unchecked };

  static constexpr std::uint64_t kDefaultBudget = 200'000;

  // The history must be complete. `budget` caps the dead ends; past it the result is Unchecked.
  Result check(const History& history, const Traits& traits, std::uint64_t budget = kDefaultBudget);
  // After Unexplained: what stopped the order that got furthest, or else the one answer without
  // which all is explained.
  const Verdict& verdict() const { return verdict_; }

 private:
  struct Moment {
    // The calls with an atomic step that are in flight, as a run of `open_`.
    std::uint32_t first_open;
    std::uint32_t open_count;
    bool rests_after;  // nothing is in flight once the event has happened
  };

  void index_history();
  bool explain(const Traits& traits, std::uint64_t budget);
  void blame_an_answer(const Traits& traits, std::uint64_t budget);
  bool explain_from(std::uint32_t event);
  bool choose_at(std::uint32_t event);
  bool take_atomic_step(std::uint32_t call, std::uint32_t event);
  bool apply(std::uint32_t event);
  bool passes(Step step, const Call& call, std::uint32_t event);
  bool check_rest(std::uint32_t event);
  bool object_to(std::uint32_t event, const Verdict& verdict);
  bool stepped(std::uint32_t call) const;
  std::span<const std::uint32_t> open_calls(std::uint32_t event) const;

  const History* history_ = nullptr;
  Model model_;
  std::vector<Moment> moments_;  // by event
  std::vector<std::uint32_t> open_;
  std::vector<std::pair<std::uint32_t, ObjectId>> births_;  // by event
  std::unordered_set<std::uint64_t> dead_ends_;
  std::uint64_t budget_ = 0;
  std::optional<std::uint32_t> furthest_;
  Verdict verdict_{};
  // Calls that only answer a question, and that some order found no moment for.
  std::vector<Verdict> doubted_answers_;
  std::optional<std::uint32_t> excused_call_;
};

}  // namespace refrace
