// What libFuzzer calls on. An input is the text of an .ops file, whose `seed` stands for the few
// schedules that it is run under.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "fuzz/bulk_budget.hpp"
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
  // The same generator with no feedback, for comparison.
  [[noreturn]] void run_blind();

 private:
  std::string_view mutate(std::string_view text, std::size_t most, std::uint64_t seed);
  bool remember(std::string_view text);
  void seal(Random& random);
  void note_results();

  Record& record_;
  Session session_;
  std::vector<std::string> seeds_;
  BulkBudget bulk_;
  OpsFile blank_;
  OpsFile file_;
  std::string text_;
};

}  // namespace refrace
