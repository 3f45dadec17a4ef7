// The job that fuzzes. Where a corpus is to be kept in files, libFuzzer does that. The job's own
// input is then more arguments for libFuzzer, one on each line.
#include <sanitizer/common_interface_defs.h>

#include <cstdlib>

#include "fuzz/fuzzer.hpp"
#include "worker/job.hpp"

extern "C" int LLVMFuzzerRunDriver(int* argc, char*** argv,
                                   int (*test)(const std::uint8_t* data, std::size_t size));

namespace refrace {
namespace {

constinit Fuzzer* fuzzer = nullptr;

void fuzz(Record& record) {
  fuzzer = new Fuzzer(record, given_programs());
  if (record.input.view().empty()) fuzzer->run_alone();
  // The driver does all the watching, and what the target dies of must reach it undisturbed.
  std::vector<std::string> flags = {"refrace-worker",
                                    "-seed=" + std::to_string(record.request.seed % 0x7fffffff + 1),
                                    "-max_len=" + std::to_string(Fuzzer::kLongestInput),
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
  for (std::string_view more = record.input.view(); !more.empty();) {
    flags.emplace_back(more.substr(0, more.find('\n')));
    more.remove_prefix(std::min(flags.back().size() + 1, more.size()));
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

// The inner step of libFuzzer's merge, which lists the features of each file and then calls exit().
// If the target calls that, libFuzzer's own handler ends the process first.
void merge(Record& record) {
  static Record* const current = &record;
  std::atexit([] { end_job(*current, JobEnd::Clean); });
  fuzz(record);
}

const Job kFuzz("fuzz", fuzz);
const Job kMerge("merge", merge);

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t most, unsigned seed) {
  return fuzzer->mutate_in_place(data, size, most, seed);
}

}  // namespace refrace
