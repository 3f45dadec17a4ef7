#include "cli/nightly/minimise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <iterator>
#include <sstream>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

// libFuzzer reads its whole list at each start, so a short list keeps failures cheap.
constexpr std::size_t kEntriesPerJob = 256;

// Indexes into the corpus, shortest first.
std::vector<std::size_t> runnable_entries(NightTarget& night_target, const OpSet& without) {
  const std::vector<Corpus::Entry>& entries = night_target.corpus().entries();
  const OpSet missing = ~night_target.built().supported() | without;
  std::vector<std::size_t> order;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    try {
      if ((parse_ops(entries[i].text).program.ops_used() & missing).none()) order.push_back(i);
    } catch (const ParseError&) {
      // A later refrace wrote it, with an operation that this one lacks.
      continue;
    }
  }
  std::ranges::sort(order, {}, [&](std::size_t i) {
    return std::pair(entries[i].text.size(), std::string_view(entries[i].text));
  });
  return order;
}

// One corpus in one profile.
class Merge {
 public:
  Merge(NightTarget& night_target, Profile profile, std::vector<std::size_t> order,
        const Folder& folder, const fs::path& control_file)
      : night_target_(night_target),
        worker_(night_target.built().new_worker(profile)),
        order_(std::move(order)),
        folder_(folder),
        control_file_(control_file),
        redundant_(night_target.corpus().entries().size()) {}

  NightTarget& night_target() const { return night_target_; }
  Worker& worker() { return *worker_; }
  std::size_t left() const { return order_.size() - next_; }
  const std::vector<bool>& redundant() const { return redundant_; }

  void start_job(const SearchOptions& options) {
    const Corpus& corpus = night_target_.corpus();
    const fs::path from = fs::absolute(corpus.path());
    const std::size_t count = std::min(left(), kEntriesPerJob);
    // How many files there are, how many of them are kept whatever they reach, and their names.
    std::string list = fmt::format("{}\n0\n", count);
    for (const std::size_t index : std::span(order_).subspan(next_, count)) {
      list += (from / corpus.entries()[index].name).string() + "\n";
    }
    folder_.write(control_file_, list, Outlasts::OurEnd);
    list_size_ = list.size();
    JobRequest request;
    request.job.assign("merge");
    request.liberties = options.liberties;
    executions_before_ = worker_->record().statistics.executions;
    worker_->start(request, "-merge_inner=1\n-merge_control_file=" + control_file_.string());
  }

  void job_ended(bool was_stopped) {
    const std::size_t done = read_features();
    night_target_.add_effort(worker_->profile(), 0,
                             worker_->record().statistics.executions - executions_before_);
    if (night_target_.tracker().follow_up(*worker_) != nullptr) {
      next_ = std::min(next_ + 1, order_.size());
    } else if (done == 0 && !was_stopped) {
      // On a full disk libFuzzer lists nothing, and says nothing.
      folder_.write(control_file_, std::string(2 * list_size_ + kLongestInput, '\n'),
                    Outlasts::OurEnd);
      throw NoVerdict("libFuzzer's merge ran nothing:\n" + clipped(worker_->log(), 1000));
    }
  }

 private:
  // For each file that it has run, libFuzzer adds "FT INDEX FEATURE..." and then a line "COV".
  std::size_t read_features() {
    std::istringstream lines(read_file(control_file_).substr(list_size_));
    std::vector<std::uint32_t> features;
    std::size_t done = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("FT ")) {
        std::istringstream numbers(line.substr(std::min(line.find(' ', 3), line.size())));
        features.assign(std::istream_iterator<std::uint32_t>(numbers), {});
      } else if (line.starts_with("COV ")) {
        const std::size_t before = reached_.size();
        reached_.insert(features.begin(), features.end());
        redundant_[order_.at(next_++)] = reached_.size() == before;
        night_target_.add_features(worker_->profile(), features);
        ++done;
      }
    }
    return done;
  }

  NightTarget& night_target_;
  std::unique_ptr<Worker> worker_;
  std::vector<std::size_t> order_;
  const Folder& folder_;
  fs::path control_file_;
  std::vector<bool> redundant_;
  std::set<std::uint32_t> reached_;
  std::size_t next_ = 0;
  std::size_t list_size_ = 0;
  std::uint64_t executions_before_ = 0;
};

void run_by_turns(std::list<Merge>& merges, const SearchOptions& options, const Budget& budget) {
  const Stopwatch clock;
  std::deque<Merge*> waiting;
  for (Merge& merge : merges) waiting.push_back(&merge);
  std::vector<Merge*> under_way;
  while (!interrupted()) {
    const bool stopping = budget.is_spent(clock.seconds());
    for (; !stopping && !waiting.empty() && under_way.size() < options.jobs; waiting.pop_front()) {
      Merge& merge = *waiting.front();
      if (merge.left() == 0 || merge.night_target().is_out()) continue;
      merge.start_job(options);
      under_way.push_back(&merge);
    }
    if (under_way.empty()) return;
    std::vector<std::pair<NightTarget*, Worker*>> running;
    for (Merge* merge : under_way) {
      if (stopping) merge->worker().ask_to_stop();
      running.emplace_back(&merge->night_target(), &merge->worker());
    }
    attend(running);
    for (Merge*& merge : under_way) {
      if (!merge->night_target().is_out() && merge->worker().state() != Worker::State::Idle)
        continue;
      merge->night_target().attempt([&] { merge->job_ended(stopping); });
      waiting.push_back(std::exchange(merge, nullptr));
    }
    std::erase(under_way, nullptr);
    show_progress(fmt::format("minimising: {:.0f} s", clock.seconds()));
  }
}

void remove_redundant(NightTarget& night_target, const std::list<Merge>& merges) {
  std::vector<bool> unwanted(night_target.corpus().entries().size(), true);
  std::size_t left = 0;
  for (const Merge& merge : merges) {
    if (&merge.night_target() != &night_target) continue;
    for (std::size_t i = 0; i < unwanted.size(); ++i)
      unwanted[i] = unwanted[i] && merge.redundant()[i];
    left = std::max(left, merge.left());
  }
  night_target.corpus().remove(unwanted);
  if (left != 0 && !interrupted()) {
    night_target.record().notes.push_back(fmt::format(
        "time ran out while the corpus was minimised, and its {} longest entries stay untried",
        with_commas(left)));
  }
}

}  // namespace

void minimise_corpora(const NightTargets& night_targets, const Folder& folder,
                      const SearchOptions& options, const Budget& budget) {
  const fs::path scratch = folder.scratch("merge");
  std::list<Merge> merges;
  for (const auto& night_target : night_targets) {
    night_target->attempt([&] {
      const std::vector<std::size_t> order = runnable_entries(*night_target, options.excluded());
      for (const Profile profile : night_target->built().profiles()) {
        merges.emplace_back(*night_target, profile, order, folder,
                            scratch / std::to_string(merges.size()));
      }
    });
  }
  run_by_turns(merges, options, budget);
  for (const auto& night_target : night_targets) {
    night_target->attempt([&] { remove_redundant(*night_target, merges); });
  }
}

}  // namespace refrace
