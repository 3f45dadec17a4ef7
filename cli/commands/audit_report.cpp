#include "cli/commands/audit_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

#include "report/text_report.hpp"
#include "text/layout.hpp"

namespace refrace {
namespace {

constexpr std::string_view kNeeded = "needed";
constexpr std::string_view kPartlyNeeded = "partly-needed";
constexpr std::string_view kNoneFound = "none-found";

std::string_view verdict_of(const AuditedSite& audited) {
  const auto failed = std::ranges::count_if(
      audited.attempts, [](const Attempt& attempt) { return attempt.finding.has_value(); });
  if (failed == 0) return kNoneFound;
  return failed == std::ssize(audited.attempts) ? kNeeded : kPartlyNeeded;
}

// Empty if the file is not there.
std::string source_text(const AuditedSite& audited) {
  std::ifstream file(audited.path);
  std::string text;
  for (std::uint32_t line = 0; line < audited.site.line; ++line) {
    if (!std::getline(file, text)) return "";
  }
  text.erase(0, text.find_first_not_of(" \t"));
  return text.substr(0, text.find_last_not_of(" \t\r") + 1);
}

std::string print_attempt(const Attempt& attempt) {
  const std::string label = fmt::format("  as {}: ", name_of(attempt.order));
  if (!attempt.finding) {
    return wrapped(fmt::format("nothing found in {} executions{}", with_commas(attempt.executions),
                               attempt.reached ? "" : ", none of which reached it"),
                   label);
  }
  const Finding& finding = *attempt.finding;
  std::string text = wrapped(fmt::format("{}{}: {}", finding.confirmed ? "" : "unconfirmed ",
                                         name_of(finding.kind), finding.cause),
                             label);
  const std::string table = print_program_table(listings_of(finding.observed));
  for (std::size_t start = 0, end = 0; (end = table.find('\n', start)) != std::string::npos;
       start = end + 1) {
    text += clipped("  " + table.substr(start, end - start), kColumns) + "\n";
  }
  if (finding.reproducer.empty()) return text;
  return text + fmt::format("    refrace replay {}\n", shell_word(finding.reproducer));
}

}  // namespace

std::string print_audited_site(const AuditedSite& audited) {
  const SourceSite& site = audited.site;
  std::string text =
      wrapped(fmt::format("{}:{}  {} {}: {}", site.file, site.line, name_of(site.order),
                          name_of(site.use), verdict_of(audited)));
  if (const std::string source = source_text(audited); !source.empty()) {
    text += clipped("  | " + source, kColumns) + "\n";
  }
  for (const Attempt& attempt : audited.attempts) text += print_attempt(attempt);
  return text + "\n";
}

std::string print_audit_totals(const std::vector<AuditedSite>& sites, const Summary& whole) {
  const auto count = [&](std::string_view verdict) {
    return std::ranges::count(sites, verdict, verdict_of);
  };
  std::string text = wrapped(fmt::format(
      "{}: {} site{} audited{} in {} executions (seed {}): {} needed, {} partly needed, {} with "
      "no program found",
      clipped(whole.target, kColumns), sites.size(), sites.size() == 1 ? "" : "s",
      whole.interrupted ? ", when interrupted," : "", with_commas(whole.statistics.executions),
      whole.seed, count(kNeeded), count(kPartlyNeeded), count(kNoneFound)));
  if (count(kNeeded) != std::ssize(sites)) {
    text += wrapped("that nothing was found is no proof that a weaker order is right", "  note  ");
  }
  for (const std::string& gap : print_unchecked(whole)) text += wrapped(gap, "  note  ");
  for (const std::string& note : all_notes(whole)) text += wrapped(note, "  note  ");
  text += wrapped(fmt::format("limits: {}", fmt::join(limits_of(whole), "; ")), "  note  ");
  return text;
}

std::string audit_json(const std::vector<AuditedSite>& sites, const Summary& whole) {
  using Json = nlohmann::ordered_json;
  Json json = Json::parse(summary_json(whole));
  json["sites"] = Json::array();
  for (const AuditedSite& audited : sites) {
    Json attempts = Json::array();
    for (const Attempt& attempt : audited.attempts) {
      Json found = nullptr;
      if (const auto& finding = attempt.finding) {
        found = {{"kind", name_of(finding->kind)},
                 {"threads", finding->observed.file.program.threads},
                 {"ops", finding->observed.file.program.size()},
                 {"confirmed", finding->confirmed},
                 {"reproducer", finding->reproducer}};
      }
      attempts.push_back({{"order", name_of(attempt.order)},
                          {"executions", attempt.executions},
                          {"reached", attempt.reached},
                          {"finding", found}});
    }
    json["sites"].push_back({{"file", audited.path},
                             {"line", audited.site.line},
                             {"source", source_text(audited)},
                             {"use", name_of(audited.site.use)},
                             {"order", name_of(audited.site.order)},
                             {"verdict", verdict_of(audited)},
                             {"weakened", attempts}});
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace refrace
