// Makes the choices of one execution after another, and learns from each. An execution starts
// afresh, or follows one that showed something new to near where it did.
#pragma once

#include <optional>

#include "testing/policies.hpp"
#include "testing/survey.hpp"
#include "testing/test_run.hpp"

namespace refrace {

class TestSearch final : public Strategy {
 public:
  TestSearch(Record& record, TestRun& run, Knowledge& knowledge);

  // As TestRun::execute.
  bool execute();

  Choice choose_thread(const Offer& offer) override;
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override;
  void thread_started(ThreadId thread, const ThreadName& name) override;
  void observe(ThreadId thread, const Access& access) override;

 private:
  struct Values {
    std::uint32_t odds = 0;  // against departing from the default; 0 is never
    std::uint32_t left = 0;
    std::uint32_t met = 0;
  };

  Conditions draw_conditions();
  Conditions plan();
  void plan_values();
  void learn(const Conditions& conditions);
  bool follows_prefix() const { return prefix_ && offers_ <= prefix_end_; }
  bool may_depart() const;

  Record& record_;
  TestRun& run_;
  Knowledge& knowledge_;
  Survey survey_;
  Random random_;

  // Of one execution.
  std::optional<Guided> prefix_;
  std::uint32_t prefix_end_ = 0;  // the last offer of the prefix
  std::unique_ptr<Policy> policy_;
  std::uint32_t first_point_ = 0;  // for the policy
  bool switches_after_writes_ = false;
  bool only_where_contended_ = false;
  std::array<Values, Knowledge::kKinds> values_;
  std::uint32_t offers_ = 0;
  std::uint32_t points_ = 0;
  std::uint32_t contended_points_ = 0;
  std::optional<std::uint32_t> novelty_at_;
};

}  // namespace refrace
