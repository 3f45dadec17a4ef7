#include "cli/search/compare_targets.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/stress_triage.hpp"
#include "cli/search/triage.hpp"
#include "generate/generate.hpp"
#include "shrink/shrink.hpp"
#include "workload/answers.hpp"

namespace refrace {
namespace {

using Clock = std::chrono::steady_clock;
using Workers = std::array<Worker*, 2>;

// Returns whether both got to the end.
bool ask_both(const Workers& workers, std::span<const Program> programs) {
  std::string input;
  for (const Program& program : programs) input += print_ops({.program = program}) + '\0';
  JobRequest request;
  request.job.assign("answers");
  for (Worker* worker : workers) worker->start(request, input);
  while (std::ranges::count(workers, Worker::State::Idle, &Worker::state) != 2) {
    Worker::attend(workers);
  }
  return std::ranges::all_of(
      workers, [](const Worker* worker) { return worker->record().job_end == JobEnd::Clean; });
}

std::span<const Answer> answers_of(const Worker& worker, std::size_t program) {
  const FreeRunLog& log = worker.record().free_run;
  return std::span(log.answers)
      .subspan(log.transcripts[program].first, log.transcripts[program].count);
}

struct Disagreement {
  Program program;
  std::array<Answer, 2> answers;

  Op& op() { return program.blocks[answers[0].block][answers[0].index]; }
  // The side that the model rejects; if it cannot tell, the second is the reference.
  std::size_t culprit() const { return answers[1].rejected && !answers[0].rejected ? 1 : 0; }
};

// Runs the same sequential programs on two targets: those of the plan that have at most one thread,
// and generated ones unless its job runs only those given. The first disagreement is shrunk and
// saved.
class Comparer {
 public:
  Comparer(const std::array<BuiltTarget*, 2>& built_targets, const SearchOptions& options,
           const SearchPlan& plan)
      : built_targets_(built_targets),
        options_(options),
        generates_(!plan.request.job.view().ends_with("programs")),
        random_(options.seed) {
    for (const std::string& text : plan.programs) {
      if (Program program = parse_ops(text).program; program.threads <= 1) {
        given_.push_back(std::move(program));
      }
    }
    for (const BuiltTarget* built : built_targets) {
      deaths_are_timed_ &= !built->has("delays_releases") && !built->has("weak_keeps_payload");
    }
  }

  Summary run() && {
    summary_ = {.target = built_targets_[0]->name(),
                .seed = options_.seed,
                .capabilities = built_targets_[0]->capabilities(),
                .comparison = Comparison{
                    .sides = {{{built_targets_[0]->name()}, {built_targets_[1]->name()}}}}};
    try {
      for (std::size_t turn = 0; summary_.findings.empty() && !interrupted(); ++turn) {
        const std::vector<Program> batch = next_batch();
        if (batch.empty()) break;
        compare({&worker(0, turn), &worker(1, turn)}, batch);
        if (options_.seconds && summary_.seconds >= *options_.seconds) break;
      }
    } catch (const NoVerdict& error) {
      summary_.no_verdict = error.what();
    }
    for (const auto& [key, worker] : workers_) {
      summary_.add(name_of(key.second), worker->record().statistics);
    }
    summary_.interrupted = interrupted();
    return std::move(summary_);
  }

 private:
  // Batches go through a target's profiles in turn.
  Worker& worker(std::size_t side, std::size_t turn) {
    const std::vector<Profile>& profiles = built_targets_[side]->profiles();
    const Profile profile = profiles[turn % profiles.size()];
    std::unique_ptr<Worker>& worker = workers_[{side, profile}];
    if (worker == nullptr) worker = built_targets_[side]->new_worker(profile);
    return *worker;
  }

  std::vector<Program> next_batch() {
    // Generated programs are short enough for this many to fit the input and the log.
    constexpr std::uint64_t kBatch = 32;
    const std::uint64_t left =
        options_.executions == 0 ? kBatch : (options_.executions + 1) / 2 - asked_;
    std::vector<Program> batch;
    if (left > 0 && asked_ < given_.size()) {
      batch.push_back(given_[asked_]);
    } else if (generates_) {
      const OpSet allowed = built_targets_[0]->supported() & ~options_.excluded();
      while (batch.size() < std::min(left, kBatch)) batch.push_back(generate(random_, allowed, 1));
    }
    asked_ += batch.size();
    return batch;
  }

  void compare(const Workers& workers, const std::vector<Program>& batch) {
    const bool answered = ask_both(workers, batch);
    summary_.seconds = std::chrono::duration<double>(Clock::now() - started_).count();
    for (std::size_t side = 0; side < 2 && !answered; ++side) {
      StressTriage stress_triage(options_.excluded(), options_.liberties);
      if (std::optional<Finding> found =
              stress_triage.examine(*built_targets_[side], *workers[side])) {
        add_source_lines(*found, *workers[side]);
        return report(stress_triage.confirm(*built_targets_[side], std::move(*found)), side);
      }
    }
    for (std::size_t index = 0; answered && index < batch.size(); ++index) {
      Comparison& tally = *summary_.comparison;
      ++tally.sequential_programs;
      if (auto found = disagreement(workers, batch[index], index, tally.equal_results)) {
        return follow_up(workers, std::move(*found));
      }
      for (std::size_t side = 0; side < 2; ++side) {
        if (workers[side]->record().free_run.transcripts[index].rejected) {
          return follow_up_rejection(side, workers[side]->profile(), batch[index]);
        }
      }
    }
    show_progress(fmt::format("{} against {}: {} sequential programs", built_targets_[0]->name(),
                              built_targets_[1]->name(), asked_));
  }

  std::optional<Disagreement> disagreement(const Workers& workers, const Program& program,
                                           std::size_t index, std::uint64_t& equal) const {
    const auto left = answers_of(*workers[0], index);
    const auto right = answers_of(*workers[1], index);
    const Agreement agreement = compare_answers(program, left, right, deaths_are_timed_);
    equal += agreement.equal;
    if (!agreement.broken_at) return std::nullopt;
    return Disagreement{program, {left[*agreement.broken_at], right[*agreement.broken_at]}};
  }

  void follow_up(const Workers& found_by, Disagreement smallest) {
    const Workers workers = {&built_targets_[0]->replay_worker(found_by[0]->profile()),
                             &built_targets_[1]->replay_worker(found_by[1]->profile())};
    shrink({.program = smallest.program},
           [&](const OpsFile& file, Effort) -> std::optional<OpsFile> {
             if (interrupted() || !ask_both(workers, {&file.program, 1})) return std::nullopt;
             show_progress(
                 fmt::format("shrinking a disagreement: {} operations", file.program.size()));
             std::uint64_t equal = 0;
             auto found = disagreement(workers, file.program, 0, equal);
             // Match the operation and the side, or it could shrink into another bug.
             if (!found || found->op().code != smallest.op().code ||
                 found->culprit() != smallest.culprit()) {
               return std::nullopt;
             }
             smallest = std::move(*found);
             return file;
           });

    const std::size_t side = smallest.culprit();
    const auto told_by = [&](std::size_t one) {
      const std::string result = print_result(smallest.op().info(), smallest.answers[one].result);
      return fmt::format("{} on {}", result.empty() ? "ok" : result, built_targets_[one]->name());
    };
    // The text form has no negative numbers, and the model objects to those by itself.
    const std::int64_t expected = smallest.answers[1 - side].result;
    if (expected >= -std::ssize(smallest.op().info().result_words))
      smallest.op().expected = expected;
    Finding finding = replayed(side, workers[side]->profile(), smallest.program);
    finding.cause = fmt::format("`{}` gave {}, but {}", print_op(smallest.program, smallest.op()),
                                told_by(side), told_by(1 - side));
    report(std::move(finding), side);
  }

  // The two agree, or may differ, but the model has no explanation of one.
  void follow_up_rejection(std::size_t side, Profile profile, const Program& program) {
    Finding finding = replayed(side, profile, program);
    report(confirm_and_shrink(*built_targets_[side], std::move(finding), options_.liberties), side);
  }

  // A wrong result as a fresh process shows it, or else unconfirmed.
  Finding replayed(std::size_t side, Profile profile, const Program& program) {
    const OpsFile file{.profile = name_of(profile), .program = program};
    std::optional<Finding> finding = replay(*built_targets_[side], file, profile);
    if (finding) return std::move(*finding);
    return {.kind = FindingKind::WrongResult,
            .cause = "the model has no explanation of this program's results",
            .observed = {.file = file},
            .confirmed = false};
  }

  void report(Finding finding, std::size_t side) {
    if (is_unconfirmed_hang(finding)) return summary_.note(note_on_unconfirmed_hang(finding));
    finding.found_after_seconds = summary_.seconds;
    finding.found_after_executions = 2 * asked_;
    attribute(finding, *built_targets_[side]);
    save_reproducer(finding, *built_targets_[side], options_.out);
    summary_.findings.push_back(std::move(finding));
  }

  std::array<BuiltTarget*, 2> built_targets_;
  const SearchOptions& options_;
  bool generates_;
  Random random_;
  std::vector<Program> given_;
  bool deaths_are_timed_ = true;
  std::map<std::pair<std::size_t, Profile>, std::unique_ptr<Worker>> workers_;  // by side
  std::uint64_t asked_ = 0;
  Clock::time_point started_ = Clock::now();
  Summary summary_;
};

}  // namespace

void SecondTarget::declare(OptionSet& options) {
  options.value("--against", "TARGET", "Run the same programs on this target too, and compare",
                [this](const std::string& text) { name_ = text; });
}

void SecondTarget::build(const BuiltTarget& built, const Arguments& compiler_arguments,
                         SearchOptions& options) {
  if (!name_) return;
  other_.emplace(find_target(*name_, compiler_arguments, "."), options.profiles);
  options.also_excluded |= built.supported() ^ other_->supported();
}

Summary SecondTarget::search(BuiltTarget& built, const SearchOptions& options, SearchPlan plan) {
  if (!other_) return refrace::search(built, options, plan);
  built.require(options.required);
  constexpr int kStages = 3;
  SearchOptions share = options;
  if (const auto limit = options.time_limit()) share.seconds = *limit / kStages;
  share.executions = (options.executions + kStages - 1) / kStages;
  // Feedback would lead the two targets to different programs.
  plan.request.coverage = false;

  const std::array<BuiltTarget*, 2> built_targets = {&built, &*other_};
  Summary summary = Comparer(built_targets, share, plan).run();
  for (std::size_t i = 0; i < built_targets.size(); ++i) {
    const bool found = !summary.findings.empty() && !plan.keep_going;
    if (found || summary.interrupted || !summary.no_verdict.empty()) break;
    Summary stage = refrace::search(*built_targets[i], share, plan);
    summary.comparison->sides[i] = {stage.target, stage.statistics.executions, stage.operations(),
                                    stage.seconds};
    summary.add(std::move(stage));
  }
  return summary;
}

}  // namespace refrace
