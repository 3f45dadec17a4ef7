#include "result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/base/errors.hpp"

namespace refrace::score {

Result parse_result(const Finished& run) {
  if (run.status == kNoVerdict && run.err.find("the replay diverged") != std::string::npos) {
    return {.verdict = Result::Verdict::Diverged};
  }
  Result result;
  const auto summary = nlohmann::json::parse(run.out, nullptr, /*allow_exceptions=*/false);
  if (!summary.is_object() || !summary.contains("findings")) return result;
  result.executions = summary.at("executions");
  const auto& findings = summary.at("findings");
  if (run.status == 0 && findings.empty() && result.executions > 0) {
    result.verdict = Result::Verdict::Clean;
  } else if (run.status == 1 && !findings.empty()) {
    result.verdict = Result::Verdict::Found;
    result.kind = findings.front().at("kind");
    result.seconds = findings.front().at("found_after_seconds");
    result.ops = findings.front().at("ops");
    result.threads = findings.front().at("threads");
    result.reproducer = findings.front().at("reproducer");
  }
  return result;
}

std::string describe(const Result& result) {
  if (result.verdict == Result::Verdict::None) return "no verdict";
  if (result.verdict == Result::Verdict::Diverged) return "diverged";
  if (!result.found()) return fmt::format("clean for {} executions", result.executions);
  return fmt::format("{} after {:.2f} s and {} executions, {} operations", result.kind,
                     result.seconds, result.executions, result.ops);
}

bool CrossCheck::clean() const {
  if (!search) return replay.clean();
  return (replay.clean() || replay.verdict == Result::Verdict::Diverged) && search->clean();
}

bool Row::passed() const {
  const auto expected = [this](const Result& run) {
    return run.found() && fault.expects(run.kind);
  };
  return std::ranges::all_of(checks, expected) && twin.clean() &&
         std::ranges::all_of(cross_checks, &CrossCheck::clean);
}

}  // namespace refrace::score
