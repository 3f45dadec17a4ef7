// The job that searches its part of all programs of one size, each completely.
#include "declared/operations.hpp"
#include "proof/call_shapes.hpp"
#include "worker/complete_search.hpp"
#include "worker/job.hpp"
#include "worker/session.hpp"

namespace refrace {
namespace {

// Registration follows the threads' numbers, and a call may be told its own.
bool threads_are_alike(const OpSet& allowed) {
  for (std::size_t code = 0; code < op_count(); ++code) {
    if (!allowed[code] || op_info(code).declaration == nullptr) continue;
    const Operation& operation = operation_of(code);
    if (std::ranges::count(std::span(operation.parameters, operation.parameter_count),
                           detail::ParameterKind::ThreadId, &detail::ParameterType::kind) != 0) {
      return false;
    }
  }
  return binding::type("Thread") == nullptr;
}

class Prover {
 public:
  explicit Prover(Record& record)
      : record_(record),
        request_(record.request),
        progress_(record.proof),
        session_(record),
        vocabulary_(binding::supported_ops(), session_.allowed()),
        enumerator_(vocabulary_, request_.scope,
                    progress_.threads_are_alike = threads_are_alike(session_.allowed()),
                    [this] { look_up(); }),
        reduction_(make_reduction()),
        search_(record, *reduction_, OnStray::TryAgain) {}

  void run() {
    std::uint64_t number = 0;
    enumerator_.for_each_program([&](const Draft& draft, const SetUp& set_up) {
      // Neighbours cost much the same, and differ in a pattern that a plain remainder would follow.
      const bool is_own = mix(number) % request_.workers == request_.worker;
      if (number++ < progress_.next_program || !is_own) return;
      search(draft, set_up);
      progress_.next_program = number;
    });
    session_.settle();
    record_.complete.job_is_done = true;
  }

 private:
  bool learns() const { return request_.scope.ops == kOpsToLearnFrom; }

  // Many programs in a row may be left out, or be another worker's.
  void look_up() {
    ++record_.log.heartbeat;
    // Relaxed: see Record::stop.
    if (record_.stop.load(std::memory_order_relaxed)) end_job(record_, JobEnd::Clean);
  }

  std::unique_ptr<Reduction> make_reduction() {
    // The same calls are made on the threads of other programs.
    const Reduction::Rules rules{
        .disturbs_set_up = false,
        .tracks_plain_accesses = binding::trait("speculative_reads").has_value()};
    if (!learns()) return std::make_unique<Reduction>(record_.complete.reduction, rules);
    return std::make_unique<ShapeRecorder>(
        record_.complete.reduction, rules,
        [this](ThreadId thread, std::uint16_t op, const CallShape& shape) {
          const FormId form = draft_->lines[thread - 1].form;
          if (op == 0 && is_of_handles_alone(op_info(code_of(form))))
            progress_.shapes.add(form, shape);
        });
  }

  void search(const Draft& draft, const SetUp& set_up) {
    draft_ = &draft;
    file_.program = build_program(draft, set_up, vocabulary_);
    text_ = print_ops(file_);
    session_.load(file_.program, text_);
    progress_.fraction = enumerator_.progress();
    if (!std::exchange(progress_.is_within_program, true)) search_.begin();
    search_.run([&](Reduction& strategy, bool reuses_heap) {
      session_.execute(strategy,
                       session_.permitted({.weak_memory = true, .reuses_heap = reuses_heap}), 0);
      return true;
    });
    progress_.strangers_met |=
        learns() && record_.complete.met_threads && !is_connected(draft, set_up, {});
    progress_.is_within_program = false;
    ++progress_.programs;
  }

  Record& record_;
  const JobRequest& request_;
  ProofProgress& progress_;
  Session session_;
  Vocabulary vocabulary_;
  Enumerator enumerator_;
  std::unique_ptr<Reduction> reduction_;
  CompleteSearch search_;
  const Draft* draft_ = nullptr;
  OpsFile file_;
  std::string text_;
};

const Job kProve("prove", [](Record& record) { Prover(record).run(); });

}  // namespace
}  // namespace refrace
