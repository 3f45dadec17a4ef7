// The jobs that run given programs: one, for a replay or a step of shrinking, or a whole list.
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

// Where a release counts more steps than the one that saved the schedule, a decision belongs later.
Schedule shifted(Schedule schedule, Random& random) {
  const std::uint32_t spread = 2U << random.below(3);
  for (Decision& decision : schedule) {
    if (decision.at.step == 0 || random.percent(30)) continue;
    decision.at.step += random.below(spread + decision.at.step / 4 + 1);
    decision.at.step -= random.percent(20) ? 1 : 0;
  }
  return schedule;
}

// Repeats of a schedule differ in what TSan remembers, and in that the target's caches are warm.
// It has diverged only if it could not be followed in any of them.
void replay(Record& record) {
  constexpr std::uint64_t kStepsPerRun = 2000;
  const JobRequest& request = record.request;
  const OpsFile file = parse_ops(record.input.view());
  Session session(record);
  session.load(file.program, record.input.view());
  bool followed = request.guided_runs == 0;
  for (std::uint32_t run = 0; run < request.guided_runs; ++run) {
    Guided guided(file.schedule);
    session.execute(guided, session.permitted(file.conditions), run);
    followed |= !guided.diverged_at();
    if (run == 0) record.diverged_at = guided.diverged_at().value_or(0);
  }
  Random random(request.seed);
  std::uint64_t steps = 0;
  for (std::uint32_t run = 0; run < request.shifted_runs && !file.schedule.empty() &&
                              steps < request.shifted_runs * kStepsPerRun;
       ++run) {
    Guided guided(shifted(file.schedule, random));
    session.execute(guided, session.permitted(file.conditions), run);
    steps += session.scheduler().steps();
  }
  if (request.keeps_conditions) session.keep_conditions(file.conditions);
  if (request.random_runs != 0) {
    session.search(request.seed, {request.random_runs, request.random_runs * kStepsPerRun},
                   file.seed != 0 ? &file : nullptr);
  }
  if (request.trace || request.seeks_leak) session.settle();
  if (!followed) end_job(record, JobEnd::Diverged);
}

void search_given_programs(Record& record) {
  constexpr std::uint32_t kRunsPerTurn = 48;
  constexpr std::uint64_t kStepsPerTurn = 20'000;
  const std::vector<std::string> texts = given_programs();
  std::vector<OpsFile> files;
  files.reserve(texts.size());
  for (const std::string& text : texts) files.push_back(parse_ops(text));
  Session session(record);
  Random random(record.request.seed);
  // First every program once by its own schedule, so that a small budget still reaches them all.
  for (std::size_t i = 0; i < files.size(); ++i) {
    session.load(files[i].program, texts[i]);
    Guided guided(files[i].schedule);
    session.execute(guided, session.permitted(files[i].conditions), 0);
  }
  for (std::size_t i = 0;; i = (i + 1) % files.size()) {
    session.load(files[i].program, texts[i]);
    session.search(random.next(), {kRunsPerTurn, kStepsPerTurn});
  }
}

const Job kReplay("replay", replay);
const Job kPrograms("programs", search_given_programs);

}  // namespace
}  // namespace refrace
