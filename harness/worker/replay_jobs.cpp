// The jobs that run given programs: one, for a replay or a step of shrinking, or a whole list.
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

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
  if (request.random_runs != 0)
    session.search(request.seed, request.random_runs, request.random_runs * kStepsPerRun);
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
    session.search(random.next(), kRunsPerTurn, kStepsPerTurn);
  }
}

const Job kReplay("replay", replay);
const Job kPrograms("programs", search_given_programs);

}  // namespace
}  // namespace refrace
