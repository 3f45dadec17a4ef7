#include "result.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace refrace::score {

Result parse_result(int status, const std::string& output) {
  Result result;
  const auto summary = nlohmann::json::parse(output, nullptr, /*allow_exceptions=*/false);
  if (!summary.is_object() || !summary.contains("findings")) return result;
  result.executions = summary.at("executions");
  const auto& findings = summary.at("findings");
  if (status == 0 && findings.empty() && result.executions > 0) {
    result.verdict = Result::Verdict::Clean;
  } else if (status == 1 && !findings.empty()) {
    result.verdict = Result::Verdict::Found;
    result.kind = findings.front().at("kind");
    result.seconds = findings.front().at("found_after_seconds");
    result.ops = findings.front().at("ops");
  }
  return result;
}

std::string describe(const Result& result) {
  if (result.verdict == Result::Verdict::None) return "no verdict";
  if (!result.found()) return fmt::format("clean for {} executions", result.executions);
  return fmt::format("{} after {:.2f} s and {} executions, {} operations", result.kind,
                     result.seconds, result.executions, result.ops);
}

bool Row::passed() const {
  const auto expected = [this](const Result& run) {
    return run.found() && fault.expects(run.kind);
  };
  const auto clean = [](const Result& run) { return run.verdict == Result::Verdict::Clean; };
  return std::ranges::all_of(checks, expected) && std::ranges::all_of(twin, clean);
}

}  // namespace refrace::score
