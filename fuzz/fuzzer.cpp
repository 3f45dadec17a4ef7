#include "fuzz/fuzzer.hpp"

#include <algorithm>
#include <array>
#include <ranges>

#include "generate/bulk.hpp"
#include "generate/call_programs.hpp"
#include "generate/generate.hpp"
#include "program/calls.hpp"
#include "program/result_value.hpp"

namespace refrace {
namespace {

constexpr std::uint32_t kRunsPerInput = 12;
constexpr std::uint32_t kRepeatsInARow = 4;
constexpr std::uint64_t kStepsPerInput = 3000;
// A container's calls are longer, and a fill comes before each schedule.
constexpr std::uint64_t kStepsPerInputWithCalls = 20'000;

// libFuzzer finds these by their section, and treats them as it does edge counters.
[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<std::uint8_t, 16384> interleaving_counters;

}  // namespace

Fuzzer::Fuzzer(Record& record, std::vector<std::string> seeds, OpsFile blank)
    : record_(record), session_(record), seeds_(std::move(seeds)), blank_(std::move(blank)) {
  session_.scheduler().coverage().count_into(interleaving_counters);
  // A job that takes over from another has no need to begin so again.
  if (record.statistics.executions != 0 || (session_.allowed() & declared_ops()).none()) return;
  Random random(record.request.seed);
  std::vector<Program> opening = opening_programs(random, session_.allowed());
  for (Program& program : opening | std::views::reverse) {
    file_.program = std::move(program);
    seal(random);
    seeds_.push_back(text_);
  }
}

bool Fuzzer::run(std::string_view text) {
  if (!remember(text)) return false;
  session_.load(file_.program, text_);
  const std::uint64_t steps = session_.search(
      file_.seed, {.runs = kRunsPerInput,
                   .steps = has_calls(file_.program) ? kStepsPerInputWithCalls : kStepsPerInput,
                   .repeats_in_a_row = kRepeatsInARow});
  bulk_.charge(bulk_repeats(file_.program), steps);
  note_results();
  return true;
}

std::size_t Fuzzer::mutate_in_place(std::uint8_t* data, std::size_t size, std::size_t most,
                                    std::uint64_t seed) {
  const std::string_view text = mutate(as_text(data, size), most, seed);
  return text.copy(reinterpret_cast<char*>(data), most);
}

void Fuzzer::run_blind() {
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
  if (random.percent(50) || !remember(text)) {
    file_.program = generate(random, session_.allowed());
  } else if (random.percent(85)) {
    refrace::mutate(file_.program, random, session_.allowed());
  }
  if (!bulk_.affords(bulk_repeats(file_.program))) shorten_bulk(file_.program, random);
  seal(random);
  // libFuzzer asks for ever less room as it minimises a crash.
  constexpr int kMostTries = 20;
  for (int tries = 0; text_.size() > most; ++tries) {
    if (tries == kMostTries) return {};
    file_.program = generate(random, session_.allowed());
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

void Fuzzer::seal(Random& random) {
  Program program = std::move(file_.program);
  file_ = blank_;
  file_.program = std::move(program);
  file_.seed = random.between(1, 999'999'999);
  text_ = print_ops(file_);
}

// A result, or an operation inside a destructor, can be new where no branch of the target is.
void Fuzzer::note_results() {
  for (const Call& call : record_.history.recorded_calls()) {
    const bool in_script = file_.program.is_script(call.block);
    const bool is_value = op_info(call.code).yields == Yields::Value;
    const auto result = !is_value ? std::clamp<std::int64_t>(call.result, -8, 1)
                        : kind_of_value(call.result) == ResultKind::Boolean
                            ? call.result
                            : make_value(kind_of_value(call.result));
    session_.scheduler().coverage().hit(mix(call.code * 2 + (in_script ? 1 : 0), result));
  }
}

}  // namespace refrace
