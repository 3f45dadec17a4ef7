// The job that fuzzes. libFuzzer keeps the corpus and picks from it; an input is the text of an
// .ops file, whose `seed` stands for the few schedules that it is run under.
#include <sanitizer/common_interface_defs.h>

#include <array>
#include <cstring>
#include <memory>

#include "fuzz/job.hpp"
#include "fuzz/session.hpp"
#include "program/generate.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test)(const std::uint8_t* data, std::size_t size));

namespace refrace {
namespace {

constexpr std::uint32_t kRunsPerInput = 12;
constexpr std::uint64_t kStepsPerInput = 3000;
constexpr std::size_t kLongestInput = 16384;

// libFuzzer finds these by their section, and treats them as it does edge counters.
[[gnu::section("__libfuzzer_extra_counters"),
  gnu::used]] alignas(64) std::array<std::uint8_t, 16384> interleaving_counters;

class Fuzzer {
 public:
  explicit Fuzzer(Record& record) : record_(record), session_(record), seeds_(given_programs()) {
    session_.scheduler().coverage().count_into(interleaving_counters);
  }

  // Returns false for text that is no program of this target.
  bool run(std::string_view text) {
    if (!remember(text)) return false;
    session_.load(file_.program, text_);
    session_.search(file_.seed, kRunsPerInput, kStepsPerInput);
    note_results();
    return true;
  }

  std::string_view mutate(std::string_view text, std::size_t most, std::uint64_t seed) {
    while (!seeds_.empty()) {
      const std::string given = std::move(seeds_.back());
      seeds_.pop_back();
      if (given.size() <= most && remember(given)) return text_;
      run(given);
    }
    Random random(seed);
    if (random.percent(35) || !remember(text)) {
      start_afresh(random);
    } else if (random.percent(85)) {
      refrace::mutate(file_.program, random, session_.allowed());
    }
    for (seal(random); text_.size() > most; seal(random)) start_afresh(random);
    return text_;
  }

  // The same generator with no feedback, for comparison.
  [[noreturn]] void run_blind() {
    for (Random random(record_.orders.seed);;) run(mutate({}, kLongestInput, random.next()));
  }

 private:
  // libFuzzer mostly hands back what we just gave it, which need not be parsed again.
  bool remember(std::string_view text) {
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

  void start_afresh(Random& random) { file_.program = generate(random, session_.allowed()); }

  void seal(Random& random) {
    Program program = std::move(file_.program);
    file_ = {};
    file_.program = std::move(program);
    file_.seed = random.between(1, 999'999'999);
    text_ = print_ops(file_);
  }

  // A result, or an operation inside a destructor, can be new where no branch of the target is.
  void note_results() {
    for (const Call& call : record_.history.recorded_calls()) {
      const bool in_script = file_.program.is_script(call.block);
      const auto result = std::clamp<std::int64_t>(call.result, -8, 1);
      session_.scheduler().coverage().hit(mix(call.code * 2 + (in_script ? 1 : 0), result));
    }
  }

  Record& record_;
  Session session_;
  std::vector<std::string> seeds_;
  OpsFile file_;
  std::string text_;
};

constinit Fuzzer* fuzzer = nullptr;

std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

void fuzz(Record& record) {
  fuzzer = new Fuzzer(record);
  if (!record.orders.coverage) fuzzer->run_blind();
  // The driver does all the watching, and what the target dies of must reach it undisturbed.
  std::vector<std::string> flags = {"refrace-worker",
                                    "-seed=" + std::to_string(record.orders.seed % 0x7fffffff + 1),
                                    "-max_len=" + std::to_string(kLongestInput),
                                    "-use_counters=0",
                                    "-verbosity=0",
                                    "-print_funcs=0",
                                    "-reload=0",
                                    "-timeout=0",
                                    "-report_slow_units=1000000",
                                    "-rss_limit_mb=0",
                                    "-detect_leaks=0",
                                    "-purge_allocator_interval=-1",
                                    "-exact_artifact_path=/dev/null"};
  for (const char* signal :
       {"segv", "bus", "abrt", "ill", "fpe", "int", "term", "xfsz", "usr1", "usr2"}) {
    flags.push_back("-handle_" + std::string(signal) + "=0");
  }
  std::vector<char*> pointers;
  pointers.reserve(flags.size() + 1);
  for (std::string& flag : flags) pointers.push_back(flag.data());
  int count = static_cast<int>(pointers.size());
  pointers.push_back(nullptr);
  char** arguments = pointers.data();
  LLVMFuzzerRunDriver(&count, &arguments, [](const std::uint8_t* data, std::size_t size) {
    // libFuzzer's would run inside a TSan report, where it can deadlock, to save what we have
    // saved.
    __sanitizer_set_death_callback(nullptr);
    return fuzzer->run(as_text(data, size)) ? 0 : -1;
  });
}

const Job kFuzz("fuzz", fuzz);

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  const std::string_view text = fuzzer->mutate(as_text(data, size), most, seed);
  std::memcpy(data, text.data(), text.size());
  return text.size();
}

}  // namespace refrace
