#include "cli/search/older_reproducer.hpp"

#include <fmt/format.h>

#include "cli/base/errors.hpp"
#include "cli/base/terminal.hpp"
#include "cli/search/second_opinion.hpp"
#include "cli/search/triage.hpp"
#include "cli/workers/examine.hpp"
#include "report/older_signatures.hpp"

namespace refrace {

bool is_older_reproducer(const OpsFile& file) {
  return file.version < kOpsFormatVersion && (!file.schedule.empty() || !file.finding.empty());
}

std::optional<Finding> replay_stored(BuiltTarget& built, const OpsFile& file, Profile profile) {
  // Most are short, since a bug may need a fresh process, and another finding ends a job early.
  constexpr std::uint64_t kJobs = 100;
  constexpr std::uint64_t kJobsPerLongOne = 10;
  const auto is_wanted = [&](const Finding& finding) {
    return file.finding.empty() || kind_means(file.finding, finding.kind);
  };
  std::optional<Finding> other = replay(built, file, profile);
  if (other && is_false_alarm(built, *other)) other.reset();
  if (!is_older_reproducer(file)) return other;
  if (other && is_wanted(*other)) return other;

  Worker& worker = built.replay_worker(profile);
  for (std::uint64_t job = 1; job <= kJobs; ++job) {
    if (interrupted()) throw Interrupted();
    show_progress("searching the program's schedules");
    const bool is_long = job % kJobsPerLongOne == 1;
    JobRequest request{.seed = job,
                       .trace = true,
                       .shifted_runs = is_long ? 200U : 4U,
                       .random_runs = is_long ? 1000U : 8U,
                       .keeps_conditions = job % 4 != 3};
    request.job.assign("replay");
    worker.run(request, print_ops(file));
    std::optional<Finding> found = examine(worker);
    if (!found || (other && !is_wanted(*found))) continue;
    add_source_lines(*found, worker);
    if (is_false_alarm(built, *found)) continue;
    found->note = fmt::format(
        "this file is of format {}, whose schedules count other steps. Its schedule did not give "
        "this finding; a search of its program did. {}",
        file.version, found->note);
    if (is_wanted(*found)) return found;
    other = std::move(found);
    if (other->hung) break;
  }
  return other;
}

}  // namespace refrace
