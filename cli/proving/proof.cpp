#include "cli/proving/proof.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/base/terminal.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/search.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

constexpr const char* kKeepsState =
    "the target keeps state from one execution to the next, so each execution needs a new process, "
    "which is much slower";

class Prover {
 public:
  Prover(BuiltTarget& built, const SearchOptions& options, std::uint32_t ops, std::uint32_t threads)
      : built_(built), options_(options), proof_{.ops = ops, .threads = threads} {
    proof_.summary.target = built.name();
    proof_.summary.seed = options.seed;
    proof_.summary.capabilities = built.capabilities();
  }

  Proof run() && {
    search_each_size();
    // That was no proof, but it has been the quick way to any finding.
    if (keeps_state_ && !must_stop()) {
      remark(kKeepsState);
      proof_.summary.note(kKeepsState);
      proof_.summary.completeness.reset();
      proof_.has_new_processes = true;
      in_one_process_ = std::exchange(proof_.sizes, {});
      proof_.learnt = {};
      search_each_size();
    }
    conclude();
    return std::move(proof_);
  }

 private:
  bool must_stop() const {
    const Summary& summary = proof_.summary;
    return !summary.findings.empty() || !summary.no_verdict.empty() || summary.interrupted ||
           is_out_of_budget_;
  }

  std::optional<double> seconds_left() const {
    const std::optional<double> limit = options_.time_limit();
    return limit ? std::optional(*limit - proof_.summary.seconds) : std::nullopt;
  }

  // A search in new processes finds little that the first did not, so it is begun only if it can
  // end.
  bool may_fit_budget() const {
    const std::uint64_t executions = proof_.summary.statistics.executions;
    if (seconds_left().value_or(1) <= 0 ||
        (options_.executions != 0 && executions >= options_.executions))
      return false;
    if (!proof_.has_new_processes || proof_.sizes.empty() || !seconds_left()) return true;
    const Proof::Size& last = proof_.sizes.back();
    return last.seconds * static_cast<double>(in_one_process_[proof_.sizes.size()].executions) <
           *seconds_left() * static_cast<double>(last.executions);
  }

  void search_each_size() {
    while (proof_.sizes.size() < proof_.ops && !must_stop()) {
      is_out_of_budget_ = !may_fit_budget();
      if (!is_out_of_budget_) search_next_size();
      if (proof_.sizes.size() == kOpsToLearnFrom && built_.has("Strong") &&
          !proof_.has_new_processes)
        scout();
    }
  }

  // Later sizes are taken to grow as this one did.
  std::string estimate(std::span<Worker* const> workers, double seconds) const {
    constexpr double kTellingSeconds = 0.05;
    double done = 1;
    for (const Worker* worker : workers) {
      if (!worker->record().complete.job_is_done)
        done = std::min(done, worker->record().proof.fraction);
    }
    std::string percent = fmt::format("{:.0f}% done", 100 * done);
    if (done == 0 || proof_.sizes.empty()) return percent;
    double whole = seconds / done;
    const double growth =
        std::max(whole / std::max(proof_.sizes.back().seconds, kTellingSeconds), 1.0);
    double left = whole - seconds;
    for (std::size_t ops = proof_.sizes.size() + 1; ops < proof_.ops; ++ops)
      left += whole *= growth;
    return fmt::format("{}, about {} left in all", percent, print_duration(left));
  }

  SearchPlan plan_for(std::uint32_t ops) const {
    SearchPlan plan{
        .label = fmt::format("{}, {} of {}", built_.name(), ops, counted(proof_.ops, "operation"))};
    plan.request.job.assign("prove");
    plan.request.complete = true;
    plan.request.fresh_processes = proof_.has_new_processes;
    plan.request.scope = {ops, proof_.threads, proof_.learnt.likenesses};
    return plan;
  }

  // With this share of the budget that is left. A gap is no reason not to look on for findings, so
  // the stage that it returns has the claim, and only another cause is left as no verdict.
  Summary search_stage(const SearchPlan& plan, double share) {
    SearchOptions options = options_;
    Summary& summary = proof_.summary;
    if (const auto seconds = seconds_left()) options.seconds = *seconds * share;
    if (options_.executions != 0) {
      const auto left = static_cast<double>(options_.executions - summary.statistics.executions);
      options.executions = std::max<std::uint64_t>(std::llround(left * share), 1);
      options.jobs = std::min<std::uint64_t>(options.jobs, options.executions);
    }
    Summary stage = search(built_, options, plan);
    if (!stage.no_verdict.ends_with(stage.completeness->why_not))
      summary.no_verdict = stage.no_verdict;
    stage.no_verdict.clear();
    for (Finding& finding : stage.findings) {
      finding.found_after_seconds += summary.seconds;
      finding.found_after_executions += summary.statistics.executions;
    }
    return stage;
  }

  // The plainest programs are few, and have most bugs. All of one size may take very long.
  void scout() {
    constexpr double kShare = 0.25;
    for (std::uint32_t ops = kOpsToLearnFrom + 1;
         ops <= proof_.ops && !must_stop() && may_fit_budget(); ++ops) {
      SearchPlan plan = plan_for(ops);
      plan.label += ", the plainest first";
      plan.request.scope.only_plain = true;
      bool has_ended = true;
      plan.at_end = [&](const Worker& worker) {
        has_ended &= worker.record().complete.job_is_done;
      };
      Summary stage = search_stage(plan, kShare);
      stage.completeness.reset();
      proof_.summary.add(std::move(stage));
      if (!has_ended) return;
    }
  }

  void search_next_size() {
    const auto ops = static_cast<std::uint32_t>(proof_.sizes.size() + 1);
    Proof::Size size;
    ShapesByForm shapes;
    bool objects_are_apart = proof_.threads > 1 && built_.has("Strong");
    bool has_all_shapes = true;
    bool has_ended = true;
    SearchPlan plan = plan_for(ops);
    plan.progress = [&](std::span<Worker* const> workers, double seconds) {
      return estimate(workers, seconds);
    };
    plan.at_end = [&](const Worker& worker) {
      const Record& record = worker.record();
      size.programs += record.proof.programs;
      proof_.threads_are_alike = record.proof.threads_are_alike;
      has_ended &= record.complete.job_is_done;
      keeps_state_ |= record.complete.keeps_state;
      objects_are_apart &= !record.proof.strangers_met;
      has_all_shapes &= !record.proof.shapes.is_full();
      if (ops != kOpsToLearnFrom) return;
      for (const auto& [shape, form] : record.proof.shapes.entries()) {
        if (shape.weight != 0) shapes[form].insert(shape);
      }
    };
    Summary stage = search_stage(plan, 1);
    is_out_of_budget_ = !has_ended;
    size.executions = stage.statistics.executions;
    size.seconds = stage.seconds;
    size.is_complete =
        stage.completeness->is_complete() && (proof_.has_new_processes || !keeps_state_);
    proof_.sizes.push_back(size);
    proof_.summary.add(std::move(stage));
    if (ops == kOpsToLearnFrom && ops < proof_.ops && has_ended && has_all_shapes &&
        !built_.has("confined")) {
      proof_.learnt = find_likenesses(shapes, objects_are_apart);
    }
  }

  void conclude() {
    Summary& summary = proof_.summary;
    if (!summary.completeness) summary.completeness.emplace();
    Completeness& claim = *summary.completeness;
    if (!summary.findings.empty()) {
      claim.why_not = "it stopped at a finding";
      return;
    }
    if (summary.no_verdict.empty())
      summary.no_verdict = why_threads_could_not_switch(summary.statistics.counts);
    if (!summary.no_verdict.empty()) claim.why_not = "there is no verdict";
    if (summary.interrupted) claim.why_not = "it was interrupted";
    if (claim.is_complete() && proof_.ops_reached() < proof_.ops) {
      claim.why_not = proof_.has_new_processes
                          ? "the time would not do for a new process for each execution"
                          : "the budget ran out";
    }
    if (!claim.is_complete() && summary.no_verdict.empty() && !summary.interrupted) {
      summary.no_verdict = "the search is incomplete: " + claim.why_not;
    }
  }

  BuiltTarget& built_;
  const SearchOptions& options_;
  Proof proof_;
  std::vector<Proof::Size> in_one_process_;
  bool keeps_state_ = false;
  bool is_out_of_budget_ = false;
};

}  // namespace

std::uint64_t Proof::programs() const {
  std::uint64_t total = 0;
  for (const Size& size : sizes) total += size.programs;
  return total;
}

std::uint32_t Proof::ops_reached() const {
  return std::ranges::find(sizes, false, &Size::is_complete) - sizes.begin();
}

Proof prove(BuiltTarget& built, const SearchOptions& options, std::uint32_t ops,
            std::uint32_t threads) {
  return Prover(built, options, ops, threads).run();
}

}  // namespace refrace
