#include <algorithm>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/commands/audit_report.hpp"
#include "cli/search/enough.hpp"
#include "cli/search/reproducer.hpp"
#include "cli/search/search.hpp"
#include "text/numbers.hpp"

namespace refrace {
namespace {

// The first search must meet the sites, and any fault that the target has of its own.
constexpr std::uint32_t kBudgetsForFirstSearch = 4;

class Auditor {
 public:
  Auditor(BuiltTarget& built, const SearchOptions& options, std::vector<std::string> corpus)
      : built_(built), options_(options), corpus_(std::move(corpus)) {}

  int run() {
    SearchOptions longer = options_;
    longer.executions *= kBudgetsForFirstSearch;
    if (const auto limit = options_.time_limit()) longer.seconds = *limit * kBudgetsForFirstSearch;
    built_.weaken(std::nullopt);
    whole_ = search(built_, longer, plan("fuzz", corpus_));
    require_enough(whole_, longer);
    // A weakened search may meet sites that no earlier one did.
    while (!stopped() && audit_next_site()) {
    }
    if (const std::size_t count = built_.sites().place_all().without_a_line; count != 0) {
      whole_.notes.push_back("left out: " + counted(count, "atomic instruction") +
                             " with no line in the target's source");
    }
    if (options_.json) {
      print_result_text(audit_json(audited_, whole_));
    } else if (!whole_.findings.empty()) {
      remark("the target fails with no order weakened");
      return conclude(whole_, options_);
    } else if (whole_.no_verdict.empty()) {
      print_result_text(print_audit_totals(audited_, whole_));
    }
    return exit_status(whole_);
  }

 private:
  static SearchPlan plan(std::string_view job, std::vector<std::string> programs) {
    SearchPlan plan{.programs = std::move(programs)};
    plan.request.job.assign(job);
    return plan;
  }

  bool stopped() const {
    return !whole_.findings.empty() || !whole_.no_verdict.empty() || whole_.interrupted;
  }

  Summary search_more(const SearchOptions& options, const SearchPlan& plan) {
    Summary summary = search(built_, options, plan);
    require_enough(summary, options);
    whole_.statistics.executions += summary.statistics.executions;
    for (const auto& [profile, count] : summary.executions_by_profile) {
      whole_.executions_by_profile[profile] += count;
    }
    whole_.seconds += summary.seconds;
    for (const std::string& note : summary.notes) whole_.note(note);
    whole_.interrupted = summary.interrupted;
    whole_.no_verdict = summary.no_verdict;
    return summary;
  }

  bool audit_next_site() {
    for (const auto& [site, path] : built_.sites().place_all().paths) {
      if (std::ranges::count(audited_, site, &AuditedSite::site) != 0) continue;
      AuditedSite audited{site, path, {}};
      for (const Order order : weaker_orders(site.use, site.order)) {
        audited.attempts.push_back(attempt({site, order}));
        if (stopped()) return false;
        // Whatever a stronger order allows, relaxed allows too.
        if (!audited.attempts.front().finding) break;
      }
      if (!options_.json) print_result_text(print_audited_site(audited));
      audited_.push_back(std::move(audited));
      return true;
    }
    return false;
  }

  Attempt attempt(const Weakening& weakening) {
    built_.weaken(weakening);
    SearchOptions options = options_;
    options.out /= "audit";
    Summary summary = search_more(options, plan("fuzz", corpus_));
    Attempt attempt{weakening.to, summary.statistics.executions, built_.sites().reached(), {}};
    built_.weaken(std::nullopt);
    if (summary.findings.empty()) return attempt;
    attempt.finding = std::move(summary.findings.front());
    OpsFile file = attempt.finding->observed.file;
    file.weakening.reset();
    // A program that needs one order is a good start towards one that needs the next.
    corpus_.push_back(print_ops(file));
    search_unweakened(corpus_.back());
    return attempt;
  }

  // A rare fault of the target's own must not pass for the need of an order.
  void search_unweakened(const std::string& program) {
    constexpr std::uint64_t kExecutions = 1000;
    SearchOptions options = options_;
    options.seconds.reset();
    options.executions = kExecutions;
    whole_.findings = search_more(options, plan("programs", {program})).findings;
  }

  BuiltTarget& built_;
  const SearchOptions& options_;
  std::vector<std::string> corpus_;
  Summary whole_;
  std::vector<AuditedSite> audited_;
};

class Audit final : public Command {
 public:
  About about() const override {
    return {"audit", "Weaken each memory order in turn, with a search for each; show which matter",
            "refrace audit my_ptr.cpp --time 5s -- -Iinclude"};
  }

  void declare(OptionSet& options) override {
    using Text = const std::string&;
    options.value("TARGET", "", "A built-in target's name, or an adapter's source file",
                  [this](Text text) { target_ = text; });
    options_.default_seconds = 2;
    options_.declare(options);
    options.values("--corpus", "PATH", "Start each search from these .ops files or folders",
                   [this](Text text) { corpus_.emplace_back(text); });
  }

  int run(const Arguments& compiler_arguments) override {
    if (!options_.liberties.weak_memory && options_.profiles == std::vector{Profile::Memory}) {
      throw UsageError("with --profile memory and --no-weak-memory, no order makes a difference");
    }
    const std::vector<NamedProgram> given = load_programs(corpus_);
    BuiltTarget built(find_target(target_, compiler_arguments, "."), options_.profiles);
    if (built.has("prebuilt")) {
      throw UsageError(built.name() + " is marked `prebuilt`, so its orders cannot be audited");
    }
    return Auditor(built, options_, runnable_texts(given, built, options_.excluded())).run();
  }

 private:
  std::string target_;
  SearchOptions options_;
  std::vector<fs::path> corpus_;
};

const Registered<Audit> kAudit;

}  // namespace
}  // namespace refrace
