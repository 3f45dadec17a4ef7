// A mutation of a schedule. It follows one that reached something rare, and leaves it at some point
// for a random walk, or for a short detour.
#pragma once

#include "sched/strategy.hpp"

namespace refrace {

class Variation final : public Strategy {
 public:
  // Every decision of `schedule` should apply to the program.
  Variation(std::uint64_t seed, const Schedule& schedule);
  Choice choose_thread(const Offer& offer) override;
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override;
  void thread_started(ThreadId thread, const ThreadName& name) override {
    guided_.thread_started(thread, name);
  }

 private:
  bool has_left() const { return decisions_to_follow_ == 0 && offers_to_wait_ == 0; }
  Choice detour(const Offer& offer);

  Random random_;
  Guided guided_;
  RandomWalk walk_;
  std::size_t decisions_to_follow_;
  std::uint32_t offers_to_wait_;  // after those
  bool comes_back_;               // after a detour
  std::uint32_t detour_offers_;
  std::optional<ThreadId> interrupted_;
};

}  // namespace refrace
