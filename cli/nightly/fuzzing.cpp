#include "cli/nightly/fuzzing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/nightly/lane.hpp"
#include "cli/nightly/time_share.hpp"
#include "cli/terminal.hpp"
#include "report/layout.hpp"

namespace refrace {
namespace {

// One target in one profile.
struct Search {
  Contender* contender;
  Profile profile;
  std::vector<std::unique_ptr<Lane>> resting = {};
};

struct TurnUnderWay {
  std::size_t search;
  std::unique_ptr<Lane> lane;
  double began;
};

std::vector<Search> searches_of(const Contenders& contenders) {
  std::vector<Search> searches;
  for (const auto& contender : contenders) {
    for (const Profile profile : contender->subject().profiles()) {
      searches.push_back({contender.get(), profile});
    }
  }
  return searches;
}

class Fuzzing {
 public:
  Fuzzing(const Contenders& contenders, const Folder& folder, const SearchOptions& options,
          const Budget& budget)
      : contenders_(contenders),
        folder_(folder),
        options_(options),
        budget_(budget),
        searches_(searches_of(contenders)),
        share_(searches_.size(), options.jobs),
        on_findings_before_(seconds_on_findings()) {}

  // Returns false once it is over.
  bool step() {
    retire_those_out();
    begin_turns();
    if (under_way_.empty() || interrupted()) return false;
    std::vector<std::pair<Contender*, Worker*>> running;
    for (const TurnUnderWay& turn : under_way_) {
      if (is_out_of_time() && share_.has_had_turn(turn.search)) turn.lane->worker().ask_to_stop();
      running.emplace_back(&turn.lane->contender(), &turn.lane->worker());
    }
    attend(running);
    for (TurnUnderWay& turn : under_way_) {
      if (turn.lane->contender().is_out() ||
          turn.lane->worker().state() != Worker::State::Running) {
        end_turn(turn);
      }
    }
    std::erase_if(under_way_, [](const TurnUnderWay& turn) { return turn.lane == nullptr; });
    show_progress(
        fmt::format("fuzzing: {:.0f} s, {} executions", seconds(), with_commas(executions_)));
    return true;
  }

 private:
  double seconds_on_findings() const {
    double total = 0;
    for (const auto& contender : contenders_) total += contender->casebook().seconds_spent();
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
      if (!searches_[i].contender->is_out()) continue;
      share_.retire(i);
      searches_[i].resting.clear();
    }
  }

  void begin_turns() {
    while (under_way_.size() < options_.jobs) {
      if (share_.all_have_begun() && (is_out_of_time() || budget_.is_spent(0, executions_))) return;
      const std::optional<std::size_t> next = share_.begin_turn();
      if (!next) return;
      searches_[*next].contender->attempt([&] {
        std::unique_ptr<Lane> lane = take_lane(searches_[*next]);
        lane->begin_turn(executions_per_turn());
        under_way_.push_back({*next, std::move(lane), seconds()});
      });
      retire_those_out();
    }
  }

  std::unique_ptr<Lane> take_lane(Search& search) {
    if (search.resting.empty()) {
      ++lanes_made_;
      return std::make_unique<Lane>(*search.contender, search.profile, options_,
                                    folder_.scratch(fmt::format("lane-{}", lanes_made_)),
                                    mix(options_.seed, lanes_made_));
    }
    std::unique_ptr<Lane> lane = std::move(search.resting.back());
    search.resting.pop_back();
    return lane;
  }

  void end_turn(TurnUnderWay& turn) {
    Search& search = searches_[turn.search];
    Lane::Turn done;
    search.contender->attempt([&] { done = turn.lane->end_turn(); });
    const double took = seconds() - turn.began;
    executions_ += done.executions;
    search.contender->add_effort(search.profile, took, done.executions);
    // Counted in executions, one seed gives one result.
    share_.end_turn(turn.search, budget_.seconds ? took : static_cast<double>(done.executions + 1),
                    done.growth);
    search.resting.push_back(std::move(turn.lane));
  }

  const Contenders& contenders_;
  const Folder& folder_;
  const SearchOptions& options_;
  Budget budget_;
  std::vector<Search> searches_;
  TimeShare share_;
  double on_findings_before_;
  std::vector<TurnUnderWay> under_way_;
  Stopwatch clock_;
  std::uint64_t executions_ = 0;
  std::size_t lanes_made_ = 0;
};

}  // namespace

void fuzz_by_turns(const Contenders& contenders, const Folder& folder, const SearchOptions& options,
                   const Budget& budget, const std::function<void()>& checkpoint) {
  constexpr double kSecondsBetweenCheckpoints = 30;
  Stopwatch since_checkpoint;
  for (Fuzzing fuzzing(contenders, folder, options, budget); fuzzing.step();) {
    if (since_checkpoint.seconds() < kSecondsBetweenCheckpoints) continue;
    checkpoint();
    since_checkpoint = {};
  }
}

}  // namespace refrace
