#include "report/sanitizer_log.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "program/lines.hpp"
#include "report/ubsan_checks.hpp"
#include "sched/switcher.hpp"

namespace refrace {
namespace {

using Lines = std::vector<std::string_view>;
constexpr auto kNone = std::string_view::npos;
constexpr const char* kUbsanMarker = ": runtime error: ";

Lines trimmed_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    lines.push_back(line);
  }
  return lines;
}

std::optional<std::string_view> after(std::string_view line, std::string_view marker) {
  const std::size_t at = line.find(marker);
  return at == kNone ? std::nullopt : std::optional(line.substr(at + marker.size()));
}

std::uint64_t leading_number(std::string_view text, int base = 10) {
  std::uint64_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value, base);
  return value;
}

std::optional<std::string_view> title_of(std::string_view line) {
  for (const char* marker : {"WARNING: ThreadSanitizer: ", "ERROR: ThreadSanitizer: ",
                             "ERROR: AddressSanitizer: ", kUbsanMarker}) {
    if (const auto title = after(line, marker)) return title;
  }
  return std::nullopt;
}

std::string without_addresses(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; (at = text.find("0x")) != kNone;) {
    plain.append(text.substr(0, at)).append("0x...");
    text.remove_prefix(std::min(text.size(), text.find_first_not_of("0123456789abcdef", at + 2)));
  }
  return plain.append(text);
}

SanitizerReport classify(std::string_view title) {
  constexpr struct {
    std::string_view title;
    FindingKind kind;
    std::string_view cause;
    bool deliberate = false;
  } kKnown[] = {
      {"data race", FindingKind::DataRace,
       "two threads touch the same memory, and nothing orders them"},
      {"heap-use-after-free", FindingKind::UseAfterFree, "freed memory is used"},
      {"use-after-poison", FindingKind::UseAfterFree,
       "a destroyed handle or cell, or freed memory, is used"},
      {"stack-use-after", FindingKind::UseAfterFree, "a local variable is used after its end"},
      {"attempting double-free", FindingKind::DoubleFree, "one block of memory is freed twice"},
      {"SEGV", FindingKind::Crash, "the target touched an invalid address"},
      {"ABRT", FindingKind::Crash, "the target aborted", true},
      {"ILL", FindingKind::Crash, "the target ran a trap or an illegal instruction", true},
      {"TRAP", FindingKind::Crash, "the target ran a trap or an illegal instruction", true},
      {"FPE", FindingKind::Crash, "the target divided by zero"},
      {"stack-overflow", FindingKind::Crash, "the target overflowed its stack"},
  };
  for (const auto& known : kKnown) {
    if (title.starts_with(known.title))
      return {known.kind, std::string(known.cause), {}, known.deliberate};
  }
  for (const char* tail : {" on address", " on 0x", " (pid="})
    title = title.substr(0, title.find(tail));
  return {FindingKind::Crash, without_addresses(title), {}};
}

// The summary line says which check it was, given the option report_error_type.
SanitizerReport classify_report(const Lines& lines, std::string_view title) {
  const auto summary =
      std::ranges::find_if(lines, [](auto line) { return line.starts_with("SUMMARY: "); });
  const auto error =
      summary == lines.end() ? std::nullopt : after(*summary, "UndefinedBehaviorSanitizer: ");
  if (!error) return classify(title);
  const std::string check = ubsan_check_of(error->substr(0, error->find(' ')), title);
  return {FindingKind::UndefinedBehaviour,
          without_addresses(title) + "; -fno-sanitize=" + check + " turns this check off",
          {}};
}

// Nothing for a stack that only says where a thread, a lock or a block came from.
std::optional<std::string> what_of(std::string_view heading) {
  const std::string lowered = lower_case(heading);
  if (lowered.starts_with("freed by")) return "freed";
  if (const auto size = after(lowered, " of size "); size && !lowered.starts_with("location")) {
    std::string what = lowered.substr(0, lowered.find(" of size "));
    if (what.starts_with("previous ")) what.replace(0, 8, "earlier");
    const std::uint64_t bytes = leading_number(*size);
    return what + " of " + std::to_string(bytes) + (bytes == 1 ? " byte" : " bytes");
  }
  return std::nullopt;
}

MemoryRange memory_of(const Lines& lines) {
  for (const std::string_view line : lines) {
    if (const auto block = after(line, "-byte region [0x")) {
      const std::uint64_t begin = leading_number(*block, 16);
      return {begin, leading_number(after(*block, ",0x").value_or(""), 16) - begin};
    }
  }
  for (const std::string_view line : lines) {
    const auto size = after(line, " of size ");
    if (const auto address = size ? after(*size, " at 0x") : std::nullopt; size && address) {
      return {leading_number(*address, 16), leading_number(*size)};
    }
  }
  return {};
}

// The sanitizers number threads in their own way, but repeat the names that we gave them.
std::map<std::uint64_t, Carrier> thread_names(const Lines& lines) {
  std::map<std::uint64_t, Carrier> names;
  for (const std::string_view line : lines) {
    const auto thread = after(line, "hread T");
    if (!thread) continue;
    const std::string_view rest = thread->substr(std::min(thread->size(), thread->find(' ')));
    if (rest.starts_with(" 'thread ") || rest.starts_with(" (thread ")) {
      names[leading_number(*thread)] = static_cast<Carrier>(leading_number(rest.substr(9)));
    }
  }
  return names;
}

}  // namespace

std::optional<SanitizerReport> read_sanitizer_report(std::string_view log) {
  Lines lines = trimmed_lines(log);
  lines.erase(lines.begin(),
              std::ranges::find_if(lines, [](auto line) { return title_of(line).has_value(); }));
  if (lines.empty()) return std::nullopt;
  SanitizerReport report = classify_report(lines, *title_of(lines[0]));
  const auto names = thread_names(lines);

  std::string_view heading;
  bool in_stack = false;
  bool keep = false;
  for (const std::string_view line : lines) {
    if (line.starts_with("SUMMARY: ")) break;
    const auto frame = after(line, "refrace-frame 0x");
    if (!frame) {
      heading = line;
      in_stack = false;
      continue;
    }
    if (!std::exchange(in_stack, true)) {
      const auto what = what_of(heading);
      keep = what || report.stacks.empty();
      if (keep) report.stacks.push_back({what.value_or("here"), std::nullopt, {}, {}});
      const auto thread = after(heading, "hread T");
      if (const auto name = thread ? names.find(leading_number(*thread)) : names.end();
          keep && name != names.end()) {
        if (name->second < kFirstPooled) {
          report.stacks.back().thread = name->second;
        } else {
          report.stacks.back().carrier = name->second;
        }
      }
    }
    if (keep) {
      report.stacks.back().addresses.push_back(
          {std::string(after(*frame, " ").value_or("")), leading_number(*frame, 16)});
    }
  }
  if (!report.stacks.empty()) report.stacks[0].memory = memory_of(lines);
  return report;
}

std::vector<std::string> last_words(std::string_view log) {
  constexpr std::size_t kMost = 4;
  std::vector<std::string> words;
  for (const std::string_view line : trimmed_lines(log)) {
    if (title_of(line) || line.ends_with("DEADLYSIGNAL")) break;
    // A sanitizer's rule, or a banner of the target's.
    if (line.starts_with("==")) continue;
    if (!line.empty() && !line.starts_with("INFO: ")) words.emplace_back(line);
    if (words.size() > kMost) words.erase(words.begin());
  }
  return words;
}

}  // namespace refrace
