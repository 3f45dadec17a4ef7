#include "fuzz/fuzzer.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "fuzz/features.hpp"
#include "generate/bulk.hpp"
#include "generate/call_programs.hpp"
#include "generate/generate.hpp"
#include "memory/sanitizer.hpp"
#include "program/calls.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kRunsPerInput = 12;
// Its first run, by its parent's schedule, tells the most.
constexpr std::uint32_t kRunsPerMutant = 4;
constexpr std::uint32_t kRepeatsInARow = 4;
constexpr std::uint64_t kStepsPerInput = 1500;
// A container's calls are longer, and a fill comes before each schedule.
constexpr std::uint64_t kStepsPerInputWithCalls = 20'000;

// Lets another thread in, just before or after the point.
Decision switch_near(Position point, std::uint32_t threads, Random& random) {
  point.step -= std::min(point.step, random.below(3));
  const std::uint32_t other = (point.thread + random.below(threads - 1)) % threads + 1;
  return {.at = point, .kind = Decision::Kind::Run, .value = other};
}

}  // namespace

Fuzzer::Fuzzer(Record& record, std::vector<std::string> seeds, OpsFile blank)
    : record_(record),
      session_(record),
      seeds_(std::move(seeds)),
      corpus_(session_.scheduler().coverage(), record.request.seed),
      blank_(std::move(blank)),
      runs_(kRunsPerInput) {
  if (record.request.coverage) {
    session_.scheduler().coverage().gather_features();
    session_.on_execution([this] { note_execution(); });
  }
  // A job that takes over from another has no need to begin so again.
  if (record.statistics.executions != 0 || (session_.allowed() & declared_ops()).none()) return;
  Random random(record.request.seed);
  std::vector<Program> opening = opening_programs(random, session_.allowed());
  for (Program& program : opening | std::views::reverse) {
    file_ = blank_;
    file_.program = std::move(program);
    seal(random);
    seeds_.push_back(text_);
  }
}

bool Fuzzer::run(std::string_view text) {
  if (!remember(text)) return false;
  session_.load(file_.program, text_);
  step_limit_ = has_calls(file_.program) ? kStepsPerInputWithCalls : kStepsPerInput;
  is_first_run_ = true;
  if (record_.request.coverage) clear_edge_counts();
  const std::uint64_t steps = session_.search(
      file_.seed, {std::exchange(runs_, kRunsPerInput), step_limit_, kRepeatsInARow}, &file_);
  if (!is_child_) bulk_.charge(bulk_repeats(file_.program), steps);
  corpus_.end_input(steps);
  return true;
}

std::size_t Fuzzer::mutate_in_place(std::uint8_t* data, std::size_t size, std::size_t most,
                                    std::uint64_t seed) {
  const std::string_view text = mutate(as_text(data, size), most, seed);
  return text.copy(reinterpret_cast<char*>(data), most);
}

void Fuzzer::run_alone() {
  for (Random random(record_.request.seed);;) run(mutate({}, kLongestInput, random.next()));
}

std::string_view Fuzzer::mutate(std::string_view text, std::size_t most, std::uint64_t seed) {
  while (!seeds_.empty()) {
    const std::string given = std::move(seeds_.back());
    seeds_.pop_back();
    if (given.size() <= most && remember(given)) return text_;
    run(given);
  }
  Random random(seed);
  const FeatureCorpus::Entry* parent = corpus_.pick();
  if (parent != nullptr) {
    derive(*parent, random);
  } else if (random.percent(30) && !text.empty() && remember(text)) {
    // libFuzzer's choice, which may be a crash that it is minimising.
    derive({std::make_shared<const Program>(file_.program), file_.schedule, file_.conditions},
           random);
  } else {
    generate(random);
  }
  // Children have a budget of their own, which only the longest could overdraw.
  constexpr std::uint64_t kMostInheritedRepeats = 600;
  const std::uint64_t repeats = bulk_repeats(file_.program);
  is_child_ = parent != nullptr && repeats <= kMostInheritedRepeats;
  if (!is_child_ && !bulk_.affords(repeats)) shorten_bulk(file_.program, random);
  seal(random);
  // libFuzzer asks for ever less room as it minimises a crash.
  constexpr int kMostTries = 20;
  for (int tries = 0; text_.size() > most; ++tries) {
    if (tries == kMostTries) return {};
    generate(random);
    seal(random);
  }
  return text_;
}

// libFuzzer mostly hands back what we just gave it, which need not be parsed again.
bool Fuzzer::remember(std::string_view text) {
  if (!text.empty() && text == text_) return true;
  try {
    OpsFile file = parse_ops(text);
    if ((file.program.ops_used() & ~session_.allowed()).any()) return false;
    file_ = std::move(file);
  } catch (const ParseError&) {
    return false;
  }
  text_ = text;
  return true;
}

void Fuzzer::generate(Random& random) {
  file_ = blank_;
  file_.program = refrace::generate(random, session_.allowed());
}

void Fuzzer::derive(const FeatureCorpus::Entry& parent, Random& random) {
  file_ = blank_;
  file_.program = *parent.program;
  file_.schedule = parent.schedule;
  if (parent.program->threads > 1 && parent.program->is_thread(parent.point.thread) &&
      random.percent(35)) {
    file_.schedule.push_back(switch_near(parent.point, parent.program->threads, random));
  }
  if (parent.program->threads < 2 || random.percent(85)) {
    runs_ = kRunsPerMutant;
    refrace::mutate(file_.program, random, session_.allowed());
    carry_over(file_.schedule, *parent.program, file_.program);
  }
  if (file_.schedule.empty()) return;
  file_.version = kOpsFormatVersion;
  file_.conditions = parent.conditions;
  file_.conditions.weak_memory |= random.percent(20);
  file_.conditions.reuses_heap ^= random.percent(20) && sanitizer::detects_bad_memory();
}

void Fuzzer::seal(Random& random) {
  file_.seed = random.between(1, 999'999'999);
  text_ = print_ops(file_);
}

void Fuzzer::note_execution() {
  // Edges take long to read, so an input's first run stands for about this many.
  constexpr std::uint32_t kEdgeWeight = 4;
  InterleavingCoverage& coverage = session_.scheduler().coverage();
  const std::uint32_t decisions = record_.log.decision_count;
  const FeatureCorpus::Run run{file_.program, file_.program.size(),
                               std::span(record_.log.decisions).first(decisions),
                               record_.conditions, session_.scheduler().steps() < 2 * step_limit_};
  add_results(coverage, file_.program, record_.history, {decisions});
  corpus_.add(run);
  show_to_libfuzzer(coverage.features());
  if (!std::exchange(is_first_run_, false)) return;
  const std::size_t before = coverage.features().size();
  add_edges(coverage, {decisions});
  corpus_.add_sampled(run, coverage.features().subspan(before), kEdgeWeight);
}

}  // namespace refrace
