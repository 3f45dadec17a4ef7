// The job that runs sequential programs once each, for the driver to compare with another target's
// answers. Its input is their texts, each ended by a NUL, and no more than the log has room for.
#include "stress/free_session.hpp"
#include "worker/job.hpp"
#include "workload/answers.hpp"

namespace refrace {
namespace {

void answer(Record& record) {
  FreeSession session(record);
  FreeRunLog& log = record.free_run;
  std::uint32_t answered = 0;
  std::string_view rest = record.input.view();
  for (std::size_t index = 0; !rest.empty(); ++index) {
    const std::string_view text = rest.substr(0, rest.find('\0'));
    rest.remove_prefix(text.size() + 1);
    const Program program = parse_ops(text).program;
    session.load(program, program);
    session.execute({}, 0);
    const std::optional<Verdict> objection = session.objection();
    Transcript& transcript = log.transcripts.at(index);
    transcript = {.first = answered, .count = 0, .rejected = objection.has_value()};
    for (const Answer& one :
         answers_in(record.history, objection ? objection->call : std::nullopt)) {
      log.answers.at(answered++) = one;
      ++transcript.count;
    }
  }
}

const Job kAnswers("answers", answer);

}  // namespace
}  // namespace refrace
