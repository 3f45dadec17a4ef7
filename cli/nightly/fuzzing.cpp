#include "cli/nightly/fuzzing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/terminal.hpp"
#include "cli/nightly/fuzz_worker.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

// One target in one profile.
struct ProfileSearch {
  NightTarget* night_target;
  Profile profile;
  std::vector<std::unique_ptr<FuzzWorker>> resting = {};
};

struct TurnUnderWay {
  std::size_t search;
  std::unique_ptr<FuzzWorker> fuzzer;
  double began;
};

std::vector<ProfileSearch> searches_of(const NightTargets& night_targets) {
  std::vector<ProfileSearch> searches;
  for (const auto& night_target : night_targets) {
    for (const Profile profile : night_target->built().profiles()) {
      searches.push_back({night_target.get(), profile});
    }
  }
  return searches;
}

class Fuzzing {
 public:
  Fuzzing(const NightTargets& night_targets, const Folder& folder, const SearchOptions& options,
          const Budget& budget)
      : night_targets_(night_targets),
        folder_(folder),
        options_(options),
        budget_(budget),
        searches_(searches_of(night_targets)),
        share_(searches_.size(), options.jobs),
        on_findings_before_(seconds_on_findings()) {}

  // Returns false once it is over.
  bool step() {
    retire_those_out();
    begin_turns();
    if (under_way_.empty() || interrupted()) return false;
    std::vector<std::pair<NightTarget*, Worker*>> running;
    for (const TurnUnderWay& turn : under_way_) {
      if (is_out_of_time() && share_.has_had_turn(turn.search)) turn.fuzzer->worker().ask_to_stop();
      running.emplace_back(&turn.fuzzer->night_target(), &turn.fuzzer->worker());
    }
    attend(running);
    for (TurnUnderWay& turn : under_way_) {
      if (turn.fuzzer->night_target().is_out() ||
          turn.fuzzer->worker().state() != Worker::State::Running) {
        end_turn(turn);
      }
    }
    std::erase_if(under_way_, [](const TurnUnderWay& turn) { return turn.fuzzer == nullptr; });
    show_progress(
        fmt::format("fuzzing: {:.0f} s, {} executions", seconds(), with_commas(executions_)));
    return true;
  }

 private:
  double seconds_on_findings() const {
    double total = 0;
    for (const auto& night_target : night_targets_)
      total += night_target->tracker().seconds_spent();
    return total;
  }

  double seconds() const {
    return clock_.seconds() - (seconds_on_findings() - on_findings_before_);
  }

  // Shrinking is no part of the search, but a night must still end by morning.
  bool is_out_of_time() const {
    constexpr double kLeastGrace = 60;
    const double grace = std::max(kLeastGrace, budget_.seconds.value_or(0) / 20);
    return budget_.is_spent(std::max(seconds(), clock_.seconds() - grace));
  }

  std::uint64_t executions_per_turn() const {
    constexpr std::uint64_t kUsual = 1000;
    constexpr std::uint64_t kFewestTurns = 4;
    if (budget_.executions == 0) return kUsual;
    return std::min(kUsual, 1 + budget_.executions / searches_.size() / kFewestTurns);
  }

  void retire_those_out() {
    for (std::size_t i = 0; i < searches_.size(); ++i) {
      if (!searches_[i].night_target->is_out()) continue;
      share_.retire(i);
      searches_[i].resting.clear();
    }
  }

  void begin_turns() {
    while (under_way_.size() < options_.jobs) {
      if (share_.all_have_begun() && (is_out_of_time() || budget_.is_spent(0, executions_))) return;
      const std::optional<std::size_t> next = share_.begin_turn();
      if (!next) return;
      searches_[*next].night_target->attempt([&] {
        std::unique_ptr<FuzzWorker> fuzzer = take_fuzzer(searches_[*next]);
        fuzzer->begin_turn(executions_per_turn());
        under_way_.push_back({*next, std::move(fuzzer), seconds()});
      });
      retire_those_out();
    }
  }

  std::unique_ptr<FuzzWorker> take_fuzzer(ProfileSearch& search) {
    if (search.resting.empty()) {
      ++fuzzers_made_;
      return std::make_unique<FuzzWorker>(*search.night_target, search.profile, options_,
                                          folder_.scratch(fmt::format("worker-{}", fuzzers_made_)),
                                          mix(options_.seed, fuzzers_made_));
    }
    std::unique_ptr<FuzzWorker> fuzzer = std::move(search.resting.back());
    search.resting.pop_back();
    return fuzzer;
  }

  void end_turn(TurnUnderWay& turn) {
    ProfileSearch& search = searches_[turn.search];
    FuzzWorker::Turn done;
    search.night_target->attempt([&] { done = turn.fuzzer->end_turn(); });
    const double took = seconds() - turn.began;
    executions_ += done.executions;
    search.night_target->add_effort(search.profile, took, done.executions);
    // Counted in executions, one seed gives one result.
    share_.end_turn(turn.search, budget_.seconds ? took : static_cast<double>(done.executions + 1),
                    done.growth);
    search.resting.push_back(std::move(turn.fuzzer));
  }

  const NightTargets& night_targets_;
  const Folder& folder_;
  const SearchOptions& options_;
  Budget budget_;
  std::vector<ProfileSearch> searches_;
  TimeShare share_;
  double on_findings_before_;
  std::vector<TurnUnderWay> under_way_;
  Stopwatch clock_;
  std::uint64_t executions_ = 0;
  std::size_t fuzzers_made_ = 0;
};

}  // namespace

void fuzz_by_turns(const NightTargets& night_targets, const Folder& folder,
                   const SearchOptions& options, const Budget& budget,
                   const std::function<void()>& checkpoint) {
  constexpr double kSecondsBetweenCheckpoints = 30;
  Stopwatch since_checkpoint;
  for (Fuzzing fuzzing(night_targets, folder, options, budget); fuzzing.step();) {
    if (since_checkpoint.seconds() < kSecondsBetweenCheckpoints) continue;
    checkpoint();
    since_checkpoint = {};
  }
}

}  // namespace refrace
