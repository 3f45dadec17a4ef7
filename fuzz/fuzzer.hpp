// Makes inputs and runs them, alone or for libFuzzer. An input is the text of an .ops file, whose
// `seed` stands for the few schedules that it is run under. If it has a schedule, they vary that.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fuzz/bulk_budget.hpp"
#include "fuzz/feature_corpus.hpp"
#include "worker/session.hpp"

namespace refrace {

inline std::string_view as_text(const std::uint8_t* data, std::size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

class Fuzzer {
 public:
  static constexpr std::size_t kLongestInput = refrace::kLongestInput;

  // `seeds` are its first mutations. Every later one has the header lines of `blank`.
  Fuzzer(Record& record, std::vector<std::string> seeds,
         OpsFile blank = {.version = kCorpusEntryVersion});

  // Returns false for text that is no program of this target.
  bool run(std::string_view text);
  // Returns the new size, which is 0 if no program fits.
  std::size_t mutate_in_place(std::uint8_t* data, std::size_t size, std::size_t most,
                              std::uint64_t seed);
  // Without libFuzzer.
  [[noreturn]] void run_alone();

 private:
  std::string_view mutate(std::string_view text, std::size_t most, std::uint64_t seed);
  bool remember(std::string_view text);
  void seal(Random& random);
  void generate(Random& random);
  void derive(const FeatureCorpus::Entry& parent, Random& random);
  void note_execution();

  Record& record_;
  Session session_;
  std::vector<std::string> seeds_;
  FeatureCorpus corpus_;
  BulkBudget bulk_;
  OpsFile blank_;
  OpsFile file_;
  std::string text_;
  std::uint32_t runs_;            // at most, of the next input
  std::uint64_t step_limit_ = 0;  // of this input
  bool is_child_ = false;         // and so not charged to `bulk_`
  bool is_first_run_ = false;
};

}  // namespace refrace
