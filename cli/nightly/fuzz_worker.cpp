#include "cli/nightly/fuzz_worker.hpp"

#include <algorithm>
#include <cstring>

#include "cli/nightly/diagnosis.hpp"
#include "cli/workers/unseen_notes.hpp"

namespace refrace {
namespace {

// A job that meets a finding within so many programs is being held back by it.
constexpr std::uint64_t kShortLife = 1000;
// Starting a job, in executions.
constexpr double kCostOfAStart = 200;

std::vector<std::uint32_t> read_features(const fs::path& file) {
  const std::string bytes = read_file(file);
  std::vector<std::uint32_t> features(bytes.size() / sizeof(std::uint32_t));
  std::memcpy(features.data(), bytes.data(), features.size() * sizeof(std::uint32_t));
  return features;
}

// libFuzzer takes no notice of a failed write.
bool is_whole_entry(const std::string& text) {
  try {
    return as_entry(parse_ops(text)) == text;
  } catch (const ParseError&) {
    return false;
  }
}

// Those that every adapter has come last: without them, most of a target goes unchecked.
std::vector<OpCode> best_to_avoid(const OpSet& ops) {
  std::vector<OpCode> optional;
  std::vector<OpCode> basic;
  for (std::size_t code = 0; code < op_count(); ++code) {
    const OpInfo& info = op_info(static_cast<OpCode>(code));
    if (!ops[code] || info.creates_object) continue;
    (capabilities_of(info).empty() ? basic : optional).push_back(static_cast<OpCode>(code));
  }
  return optional.empty() ? basic : optional;
}

}  // namespace

FuzzWorker::FuzzWorker(NightTarget& night_target, Profile profile, const SearchOptions& options,
                       fs::path scratch, std::uint64_t seed)
    : night_target_(night_target),
      options_(options),
      scratch_(std::move(scratch)),
      worker_(night_target.built().new_worker(profile)),
      random_(seed),
      next_entry_(random_.next() >> 32) {
  fs::create_directory(scratch_ / "programs");
  fs::create_directory(scratch_ / "features");
}

std::uint64_t FuzzWorker::programs_of_job() const {
  return worker_->record().statistics.programs - programs_before_job_;
}

void FuzzWorker::begin_turn(std::uint64_t executions) {
  executions_before_turn_ = worker_->record().statistics.executions;
  if (has_job_ && should_restart()) {
    worker_->abandon();
    job_ended(nullptr);
  }
  if (has_job_) return worker_->resume();
  start_job(executions);
}

// To avoid other operations, or to take in what other jobs have added to the corpus. Either is
// worth the loading of the corpus only after a much longer run.
bool FuzzWorker::should_restart() const {
  if (avoids_) return programs_of_job() > kShortLife + 4 * given_;
  return programs_of_job() > kShortLife + 16 * given_ &&
         night_target_.corpus().entries().size() > given_ + given_ / 4;
}

void FuzzWorker::start_job(std::uint64_t executions_per_turn) {
  avoids_ = avoided_.any() && owed_to_all_ops_ <= 0;
  JobRequest request;
  request.job.assign("fuzz");
  request.seed = random_.next();
  request.slice = executions_per_turn;
  request.excluded = avoids_ ? options_.excluded() | avoided_ : options_.excluded();
  request.liberties = options_.liberties;
  const Statistics& statistics = worker_->record().statistics;
  programs_before_job_ = statistics.programs;
  executions_before_job_ = statistics.executions;
  worker_->give(next_programs());
  worker_->start(request, "-features_dir=" + (scratch_ / "features").string() + "\n" +
                              (scratch_ / "programs").string());
  has_job_ = true;
}

std::vector<std::string> FuzzWorker::next_programs() {
  const std::vector<Corpus::Entry>& entries = night_target_.corpus().entries();
  given_ = std::min(to_give_, entries.size());
  std::vector<std::string> programs;
  programs.reserve(given_);
  // A job runs them last to first.
  for (std::size_t i = given_; i > 0; --i) {
    programs.push_back(entries[(next_entry_ + i - 1) % entries.size()].text);
  }
  return programs;
}

FuzzWorker::Turn FuzzWorker::end_turn() {
  const Turn turn{worker_->record().statistics.executions - executions_before_turn_, harvest()};
  Summary unseen;
  add_work(unseen, *worker_);
  night_target_.add_notes(unseen);
  if (worker_->state() == Worker::State::Idle)
    job_ended(night_target_.tracker().follow_up(*worker_));
  return turn;
}

// libFuzzer writes each program that it keeps, and under the same name the features that were new
// to its process. A job starts from nothing, so most of those are not new to us.
std::size_t FuzzWorker::harvest() {
  Corpus& corpus = night_target_.corpus();
  std::vector<std::pair<std::string, std::vector<std::uint32_t>>> kept;
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch_ / "programs")) {
    const fs::path features = scratch_ / "features" / entry.path().filename();
    if (fs::exists(features)) kept.emplace_back(read_file(entry), read_features(features));
    fs::remove(entry);
    fs::remove(features);
  }
  std::ranges::sort(kept);
  std::size_t growth = 0;
  for (auto& [text, features] : kept) {
    const std::size_t added = night_target_.add_features(worker_->profile(), features);
    if (added == 0 || corpus.has(text) || !is_whole_entry(text)) continue;
    growth += added;
    if (!corpus.is_full()) corpus.add(std::move(text));
  }
  return growth;
}

// While a finding keeps ending jobs early, two thirds of the time go to programs that lack an
// operation which it needs. The rest has them all, for bugs that need the same ones.
void FuzzWorker::job_ended(const FindingRecord* found) {
  constexpr std::size_t kFewestGiven = 8;
  has_job_ = false;
  const std::uint64_t life = programs_of_job();
  next_entry_ += std::min<std::size_t>(life, given_);
  to_give_ = std::max<std::size_t>(kFewestGiven, found != nullptr ? life / 4 : life);

  const double cost = kCostOfAStart + static_cast<double>(worker_->record().statistics.executions -
                                                          executions_before_job_);
  const bool held_back = found != nullptr && life < kShortLife;
  if (avoids_ || held_back) owed_to_all_ops_ += avoids_ ? cost / 2 : -cost;
  if (!held_back) {
    avoided_.reset();
  } else if (avoids_ || avoided_.none()) {
    avoid_one_more(parse_ops(found->reproducer).program.ops_used());
  }
}

void FuzzWorker::avoid_one_more(const OpSet& in_finding) {
  const OpSet in_program =
      parse_ops(worker_->record().program.view()).program.ops_used() & ~avoided_;
  // A program that lacks an operation of the reproducer has reached the bug by another way.
  const bool same_way = (in_finding & ~in_program).none();
  const std::vector<OpCode> choices = best_to_avoid(same_way ? in_finding : in_program);
  if (choices.empty()) {
    avoided_.reset();
  } else {
    avoided_.set(random_.pick(choices));
  }
}

}  // namespace refrace
