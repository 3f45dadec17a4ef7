// Depth-first search of all schedules within a bound on preemptions (Musuvathi and Qadeer, PLDI
// 2007). It keeps no state of the target: each execution repeats a prefix of the one before.
#pragma once

#include <vector>

#include "sched/choice_path.hpp"
#include "sched/strategy.hpp"

namespace refrace {

// Serves one execution: follows the path, and extends it with defaults.
class Exhaustive final : public Strategy {
 public:
  Exhaustive(Bounds bounds, ChoicePath& path) : left_(bounds), path_(path) {}

  Choice choose_thread(const Offer& offer) override;
  std::uint32_t choose_value(const Position& at, Decision::Kind kind,
                             std::uint32_t options) override;

  // The rest is for after the execution.

  // Whether the target offered along the path what it had offered before.
  bool repeated_prefix() const { return !strayed_ && depth_ == path_.size; }
  // Of all that was offered and chosen.
  std::uint64_t digest() const { return digest_; }
  // Turns the path into that of the next schedule. Returns false if there is none.
  bool advance();
  // The same, for a path whose execution ended with its process.
  static bool advance(ChoicePath& path);

 private:
  struct Option {
    Choice choice;
    bool preempts;
  };

  void note(const Position& at, std::uint64_t detail);
  void track_yields(const Offer& offer);
  void list_options(const Offer& offer);
  std::uint32_t pick(std::size_t options);

  Bounds left_;
  ChoicePath& path_;
  std::uint32_t depth_ = 0;
  std::uint64_t digest_ = 0;
  bool strayed_ = false;
  ThreadSet yielded_;  // since any thread last stopped, or began an operation
  std::array<std::uint16_t, kThreadSlots> op_of_{};
  std::vector<Option> options_;
};

}  // namespace refrace
